import { expect, test } from 'vitest';
import { passGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';
import { GIT, IN_PROJECT } from '../support/team.ts';

test('a clone with another home has the agent as delivered, and pays for a changed case alone', async () => {
  const [ada, bo] = [await sandbox(), await sandbox()];
  await passGreeter(ada, { brief: IN_PROJECT, suite: UNSCORED });
  await succeed(ada, 'deliver greeter');
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Deliver'], ['clone', '.', bo.path('../clone')]])
    await ada.run(['git', ...GIT, ...args]);

  const inClone = { cwd: bo.path('../clone') };
  expect((await succeed(bo, 'status --check --json', inClone)).json.agents).toMatchObject([{ phase: 'delivered' }]);
  expect((await succeed(bo, 'verify --json', inClone)).json.agents).toMatchObject([{ ok: true, problems: [] }]);

  const suite = '../clone/generated-agents/greeter/evals/test-cases.md';
  bo.put(suite, bo.read(suite).replace('number two', 'number 2'));
  expect((await bo.agentspawn('verify', inClone)).code).toBe(1);
  expect((await succeed(bo, 'validate greeter --no-baseline --json', inClone)).json.verdict).toBe('ship');
  expect(bo.model.requests.map(({ raw }) => /Greet number \w+/.exec(raw)?.[0])).toEqual(['Greet number 2']);
});
