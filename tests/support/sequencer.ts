import { BaseSequencer } from 'vitest/node';

/** These start first, so that no core idles at the end. The first two mostly wait, for a clock and for npm. */
const LONGEST = [
  'e2e/scheduled',
  'e2e/package',
  'e2e/examples',
  'mcp/backends',
  'e2e/hosts',
  'demo/demo',
  'mcp/sessions',
];

function rank({ moduleId }) {
  const index = LONGEST.findIndex((name) => moduleId.endsWith(`/${name}.test.ts`));
  return index === -1 ? LONGEST.length : index;
}

export class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((one, other) => rank(one) - rank(other));
  }
}
