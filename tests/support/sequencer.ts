import { BaseSequencer } from 'vitest/node';

/** These start first, then the other end-to-end tests, so that no core idles at the end. The first waits for a clock. */
const LONGEST = [
  'e2e/scheduled',
  'e2e/package',
  'e2e/examples',
  'mcp/backends',
  'compat/a163897',
  'compat/225d8bf',
  'e2e/deliver-gate',
  'e2e/upkeep',
  'demo/demo',
  'mcp/sessions',
  'e2e/plugin',
  'e2e/errors',
  'boot/program',
];

function rank({ moduleId }) {
  const index = LONGEST.findIndex((name) => moduleId.endsWith(`/${name}.test.ts`));
  return index === -1 ? LONGEST.length + Number(!moduleId.includes('/e2e/')) : index;
}

export class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((one, other) => rank(one) - rank(other));
  }
}
