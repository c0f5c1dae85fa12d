// Each reason to refuse a delivery, at the hooks and at the command. e2e/deliver-gate.test.ts has the real client obey.
import { expect, test } from 'vitest';
import { definitionOf, putUserAgents, succeed, UNSCORED } from '../support/greeter.ts';
import { fire, tryWrite } from '../support/hooks.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const README = 'generated-agents/greeter/README.md';
const INSTALLED = '../home/.claude/agents/greeter.md';
const VERDICT = '.agentspawn/verdicts/claude.json';

const fail = (lab) => Object.assign(lab, { respond: () => 'Go away.' }).validate();

const STATES = {
  incomplete: (lab) => lab.validate({ cases: ['one'] }),
  'failed its evals': fail,
  async 'not signed'(lab) {
    await fail(lab);
    lab.put(VERDICT, lab.read(VERDICT).replaceAll('no-ship', 'ship'));
  },
  async 'Files changed since the last run'(lab) {
    await lab.validate();
    lab.put('docs/new.md', 'Untested.');
  },
  async 'That is the limit'(lab, box) {
    await lab.validate();
    putUserAgents(box, 10);
  },
};

test.for(Object.keys(STATES))('/deliver, the command and an edit by hand are refused: %s', async (reason) => {
  const box = await sandbox();
  await STATES[reason](openLabIn(box, { suite: UNSCORED }), box);
  const event = { hook_event_name: 'UserPromptExpansion', command_name: 'deliver', command_args: 'greeter' };
  const typed = await fire(box, 'typed-command', event);
  expect(JSON.parse(typed.stdout)).toMatchObject({ decision: 'block', reason: expect.stringContaining(reason) });
  expect(await box.agentspawn('deliver greeter')).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
  expect((await tryWrite(box, README)).refusal).toBeDefined();
  expect([INSTALLED, README].filter(box.has)).toEqual([]);
});

test('at the limit of user-level agents, one that is installed can still be updated', async () => {
  const box = await sandbox();
  const lab = openLabIn(box, { suite: UNSCORED });
  await lab.validate();
  await succeed(box, 'deliver greeter');
  putUserAgents(box, 10);
  lab.put('agent.md', definitionOf('greeter', {}, 'You greet people anew.'));
  await lab.validate();
  await succeed(box, 'deliver greeter');
  expect(box.read(INSTALLED)).toContain('anew');
});
