import { expect, test } from 'vitest';
import { COMMIT_COLUMNS, COMMIT_INPUT } from '../../scripts/dataset/commit-rows.ts';
import { encodeHeldOut, HELD_OUT, PRACTICE, readExamples } from '../../scripts/dataset/examples.ts';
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

  const short = await box.agentspawn(`${MINE} --allow-run --limit 1`);
  expect(short).toMatchObject({
    code: 2,
    json: { rows: 1, tried: 2, error: expect.stringContaining('Raise --limit') },
  });
  expect(box.model.requests).toEqual([]);

  // The older fixes are rows already, since each real proof takes four sandboxes.
  const agent = agentAt(box.workspace, 'greeter');
  const older = rowsOf(history.fixes);
  const newest = older.pop();
  const mined = { lastReadable: history.first, tasksWritten: true };
  const layout = { columns: COMMIT_COLUMNS, input: COMMIT_INPUT, modelWritten: false, practiced: {} };
  box.put(`${agent.dir}/${HELD_OUT}`, encodeHeldOut({ ...layout, heldOut: older, history: mined }));
  box.put(`${agent.dir}/${PRACTICE}`, `${COMMIT_COLUMNS}\n`);
  const task = 'The last fee is wrong.';
  box.model.respond = ({ results }) => (results.length > 0 ? 'Done.' : { tool: 'StructuredOutput', input: { task } });
  const { json, stdout, stderr } = await succeed(box, `${MINE} --allow-run --write-tasks --since ${newest.parent}`);
  expect(json).toMatchObject({
    rows: 20,
    practice: 0,
    heldOut: 20,
    tried: 0,
    lastReadable: history.first,
    skipped: [{ commit: head, why: 'the checks already pass before the fix' }],
  });
  expect(readExamples(agent).value.heldOut).toEqual([...older, { ...newest, task }]);
  const shown = stdout + stderr + short.stdout + short.stderr;
  expect(history.fixes.filter(({ commit }) => shown.includes(commit.slice(0, 7)))).toEqual([]);
  expect(shown).not.toContain('fee');
  expect((await box.agentspawn('examples greeter --write 2')).stderr).toContain('cannot mix commits');
});
