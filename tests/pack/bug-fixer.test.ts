import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { followGuide, openGuide } from '../support/guides.ts';

/** Runs a test on one source file in this process, since 40 proofs in the sandbox take 20 s. */
function passes(testText, source) {
  const load = (name) => {
    if (name.startsWith('node:')) return createRequire(import.meta.url)(name);
    const module = { exports: {} };
    new Function('module', source)(module);
    return module.exports;
  };
  try {
    new Function('require', testText)(load);
    return true;
  } catch {
    return false;
  }
}

test('the guide for a repository, as written, delivers the bug-fixer example, which is clean', async () => {
  const guide = openGuide('bug-fixer');
  guide.command = ({ command }, read) => {
    const [, name] = /test\/(\w+)\.test\.js/.exec(command) ?? [];
    return { code: !name || passes(read(`test/${name}.test.js`), read(`src/${name}.js`)) ? 0 : 1 };
  };
  // Each message names the broken function, and the checkout has it fixed.
  guide.respond = ({ variant, prompt }) => {
    const path = `src/${prompt.split(' ')[1]}.js`;
    const files = { [path]: readFileSync(join(guide.root, 'invented-shop', path), 'utf8') };
    return variant.label === 'agent' ? { reply: 'Fixed.', files } : 'I found no bug.';
  };

  expect(await followGuide('docs/repository.md')).toMatchObject([
    { command: 'examples', practice: 20, heldOut: 20 },
    { command: 'approve', approved: true },
    { command: 'validate', verdict: 'ship', exam: { passed: 20, total: 20, baseline: { passed: 0 } } },
    { command: 'deliver', delivered: true },
  ]);
  expect(lintAgent(guide.agent).findings).toEqual([]);
});
