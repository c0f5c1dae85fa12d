import { expect, test } from 'vitest';
import { readExamples } from '../../scripts/dataset/examples.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { succeed } from '../support/greeter.ts';
import { createHistory, HISTORY_EXAMPLES, historySuiteOf, rowsOf } from '../support/history.ts';
import { sandbox } from '../support/scratch.ts';

const MINE = 'examples greeter --from-git --held-out 100 --json';
const QUICK = HISTORY_EXAMPLES.replace(
  /- run .*\n- run .*/,
  '- run `grep -q + src/$(basename {{tests}} .test.js).js` succeeds',
);

test('a repository is mined before its brief is filled in, with consent, in two runs that show no held-out commit', async () => {
  const box = await sandbox();
  const history = createHistory(box.path('../my shop'), { bugs: 20 });
  const head = history.commit('Tidy up', { 'README.md': 'A shop.', 'test/fee1.test.js': '' });
  await succeed(box, 'new greeter');
  const putSuite = (more) =>
    box.put('generated-agents/greeter/evals/test-cases.md', historySuiteOf({ ...history, head }, { more }));
  putSuite(QUICK.replace('- hidden: test/**\n', ''));
  expect((await box.agentspawn(MINE)).stderr).toMatch(/test-cases.md:\d+: .*`- hidden:`/);
  putSuite(QUICK);
  expect(await box.agentspawn(MINE)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/grep -q.*\n.*--allow-run/),
  });

  const short = await box.agentspawn(`${MINE} --allow-run --limit 2`);
  expect(short).toMatchObject({
    code: 2,
    json: { rows: 2, tried: 3, error: expect.stringContaining('Raise --limit') },
  });
  const { json, stdout, stderr } = await succeed(box, `${MINE} --allow-run`);
  expect(json).toMatchObject({
    rows: 20,
    practice: 0,
    heldOut: 20,
    tried: 18,
    lastReadable: history.first,
    skipped: [
      { commit: head, why: 'the checks already pass before the fix' },
      { commit: history.first, code: 'root' },
    ],
  });
  expect(readExamples(agentAt(box.workspace, 'greeter')).value.heldOut).toEqual(rowsOf(history.fixes));
  const shown = stdout + stderr + short.stdout + short.stderr;
  expect(history.fixes.filter(({ commit }) => shown.includes(commit.slice(0, 7)))).toEqual([]);
  expect(shown).not.toContain('fee');
  expect(box.model.requests).toEqual([]);
  expect((await box.agentspawn('examples greeter --write 2')).stderr).toContain('cannot mix commits');
});
