import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadDesign } from '../../scripts/agent/load.ts';
import { writeSplit } from '../../scripts/dataset/store.ts';
import { readBlobs } from '../../scripts/formats/git.ts';
import { mineExam } from '../../scripts/history/exam.ts';
import { requireMinable } from '../../scripts/history/template.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { ROOT } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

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

test("each fix of the bug-fixer example's repository is a task, and the example is then clean", async () => {
  const agent = agentAt(join(openLab().root, 'workspace'), 'bug-fixer');
  cpSync(join(ROOT, 'reference/examples/bug-fixer'), agent.dir, { recursive: true });
  execFileSync(process.execPath, [join(ROOT, 'reference/examples/make-shop.cjs'), '../invented-shop'], {
    cwd: agent.workspace,
  });
  const { template, repository } = requireMinable(loadDesign(agent).value, undefined);
  const prove = async ({ commit, parent, tests }) => {
    const source = tests.replace(/^test(.*)\.test/, 'src$1');
    const names = [`${commit}:${tests}`, `${parent}:${source}`, `${commit}:${source}`];
    const [testText, broken, fixed] = readBlobs(repository.dir, names).map(String);
    expect({ tests, before: passes(testText, broken), after: passes(testText, fixed) }).toMatchObject({
      before: false,
      after: true,
    });
    return {};
  };

  const { split } = await mineExam({
    dir: repository.dir,
    ref: repository.commit,
    template,
    practised: new Set(),
    prover: { recall: () => undefined, prove },
    concurrency: 1,
    signal: new AbortController().signal,
  });
  expect(split).toMatchObject({ practice: { length: 20 }, heldOut: { length: 20 } });
  writeSplit(agent, undefined, split);
  expect(lintAgent(agent).findings).toEqual([]);
});
