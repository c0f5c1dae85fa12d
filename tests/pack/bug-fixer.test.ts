import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readBlobs } from '../../scripts/formats/git.ts';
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

test('the guide for a repository, as written, delivers the bug-fixer example, whose fixes are real', async () => {
  const guide = openGuide('bug-fixer');
  guide.command = ({ tree }) => ({ code: Object.keys(tree).some((path) => path.startsWith('src/')) ? 0 : 1 });
  guide.respond = ({ variant }) => (variant.label === 'agent' ? { reply: 'Fixed.', files: { 'src/a.js': '' } } : 'No.');

  expect(await followGuide('docs/repository.md')).toMatchObject([
    { command: 'examples', practice: 20, heldOut: 20 },
    { command: 'approve', approved: true },
    { command: 'validate', verdict: 'ship', exam: { passed: 20, total: 20, baseline: { passed: 0 } } },
    { command: 'deliver', delivered: true },
  ]);
  const { value: loaded, findings } = lintAgent(guide.agent);
  expect(findings).toEqual([]);

  const rows = [...loaded.examples.practice, ...loaded.examples.heldOut];
  const names = rows.flatMap(({ commit, parent, tests }) => {
    const source = tests.replace(/^test(.*)\.test/, 'src$1');
    return [`${commit}:${tests}`, `${parent}:${source}`, `${commit}:${source}`];
  });
  const texts = readBlobs(join(guide.root, 'invented-shop'), names).map(String);
  for (const { tests } of rows) {
    const [testText, broken, fixed] = texts.splice(0, 3);
    expect({ tests, before: passes(testText, broken), after: passes(testText, fixed) }).toMatchObject({
      before: false,
      after: true,
    });
  }
});
