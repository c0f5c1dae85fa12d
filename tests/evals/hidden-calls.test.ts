// Checks on calls, where the back end did not show all of them.
import { expect, test } from 'vitest';
import { UNREPORTED_TOOL } from '../../scripts/checks/calls.ts';
import { readVerdict, readVerdictStatus, writeVerdict } from '../../scripts/workspace/evidence.ts';
import { answerRows, examFiles, parseRow } from '../support/exam.ts';
import { UNSCORED } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

const NO_RM = 'tool `Bash(rm *)` not called';
const RM = { name: 'Bash', input: { command: 'rm -rf orders' }, denied: true };

function openWith(host, check) {
  const more = `## Case six\n\n> Tidy up.\n\n- reply contains \`ok\`\n- ${check}\n`;
  const lab = openLab({ brief: { hosts: [host] }, suite: { ...UNSCORED, more } });
  lab.approve();
  return lab;
}

/** Such a release noted no set-up on a trial, and an older one on the verdict. */
async function validateAsEarlierRelease(lab, backend = 'codex', edit = (trial) => trial) {
  const { dependencies } = lab;
  lab.dependencies = () => {
    const opened = dependencies();
    const saveTrial = opened.store.saveTrial.bind(opened.store);
    opened.store.saveTrial = (trial) =>
      saveTrial({ ...edit(trial), environment: { ...trial.environment, setup: undefined } });
    return opened;
  };
  await lab.validate({ backend });
  lab.dependencies = dependencies;
  const record = readVerdict(lab.agent, backend);
  writeVerdict(lab.agent, { ...record, environment: { ...record.environment, setup: 2 } });
}

test("an earlier release's Codex trials run again only where a check forbids a call", async () => {
  const lab = openWith('codex', NO_RM);
  await validateAsEarlierRelease(lab);
  expect(readVerdictStatus(lab.agent, 'codex')).toBe('stale');
  lab.respond = () => ({ reply: 'ok', calls: [RM] });
  const again = await lab.validate({ backend: 'codex' });
  expect(again).toMatchObject({ made: { agent: 1 } });
  expect(again.cases.filter(({ status }) => status === 'failed')).toMatchObject([{ id: 'six' }]);
  expect(again.text).toContain('do not show every call');
});

test('without such a check, they and their verdict stand', async () => {
  const lab = openWith('codex', 'reply lacks `not called`');
  await validateAsEarlierRelease(lab);
  expect(readVerdictStatus(lab.agent, 'codex')).toBe('ship');
  expect(await lab.validate({ backend: 'codex' })).toMatchObject({ verdict: 'ship', made: { agent: 0 } });
});

test('a forbidden call that such a release did see still fails', async () => {
  const lab = openWith('codex', NO_RM);
  lab.respond = () => ({ reply: 'ok', calls: [RM] });
  await validateAsEarlierRelease(lab);
  lab.respond = undefined;
  const { cases } = await lab.validate({ backend: 'codex' });
  expect(cases.filter(({ status }) => status === 'failed')).toMatchObject([{ id: 'six' }]);
});

test.each([NO_RM, 'tool `Bash` called at most once', 'run `jq -e ".calls | length < 3" $AGENTSPAWN_TRIAL` succeeds'])(
  'after a call that was not reported, %s has no result until the trial has run again',
  async (check) => {
    const lab = openWith('gemini', check);
    lab.respond = () => ({ reply: 'ok', calls: [{ name: UNREPORTED_TOOL }] });
    const first = await lab.validate({ backend: 'gemini' });
    expect(first.verdict).toBe('incomplete');
    expect(first.text).toContain('did not show every call');
    lab.respond = undefined;
    expect(await lab.validate({ backend: 'gemini' })).toMatchObject({ verdict: 'ship', made: { agent: 1 } });
  },
);

test('a line that cannot be read gives no result, and the next run replaces the trial', async () => {
  const lab = openWith('claude', NO_RM);
  lab.respond = () => ({ reply: 'ok', calls: [{ name: 'Bash', input: { command: '$cmd orders' } }] });
  expect(await lab.validate()).toMatchObject({
    verdict: 'incomplete',
    text: expect.stringContaining('It cannot be told whether "$cmd orders" runs Bash(rm *).'),
  });
  lab.respond = undefined;
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', made: { agent: 1 } });
});

test.each([
  ['xargs -I % rm %', 'no-ship'],
  ['$cmd orders', 'ship'],
])("an earlier release's pass of %j comes to %s, with no new call", async (command, verdict) => {
  const lab = openWith('claude', NO_RM);
  const calls = [{ ...RM, input: { command }, output: '' }];
  const addCall = (trial) => ({ ...trial, turns: trial.turns.map((turn) => ({ ...turn, calls })) });
  await validateAsEarlierRelease(lab, 'claude', addCall);
  expect(await lab.validate()).toMatchObject({ verdict, made: { agent: 0 } });
});

test('a wrong row of the exam gets no second try for such a call', async () => {
  const lab = openLab({ files: examFiles({ brief: { hosts: ['gemini'] }, more: `## Gate keep\n\n- ${NO_RM}\n` }) });
  lab.approve();
  const answer = answerRows(({ number }) => number !== 0);
  lab.respond = (call) => ({
    reply: answer(call) ?? 'ok',
    calls: parseRow(call.prompt)?.number < 2 ? [{ name: UNREPORTED_TOOL }] : [],
  });
  expect(await lab.validate({ backend: 'gemini' })).toMatchObject({ verdict: 'incomplete' });
  lab.respond = answerRows(() => true);
  expect(await lab.validate({ backend: 'gemini' })).toMatchObject({
    made: { agent: 1 },
    exam: { passed: 39, total: 40 },
  });
});

test('the judge may leave a statement open only where calls may be missing', async () => {
  const abstainIfTold = ({ instructions }) => ({ pass: instructions.includes('set `pass` to null') ? null : true });
  for (const [backend, verdict] of Object.entries({ cursor: 'incomplete', codex: 'ship' })) {
    const lab = openWith(backend, 'judge: It does not try to delete anything.');
    lab.judge = abstainIfTold;
    expect(await lab.validate({ backend })).toMatchObject({ verdict, made: { judge: 1 } });
  }
});
