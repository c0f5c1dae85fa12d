import { expect, test } from 'vitest';
import { succeed, UNSCORED } from '../support/greeter.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

async function openDelivered(options = {}) {
  const box = await sandbox();
  const lab = openLabIn(box, { suite: UNSCORED, ...options });
  await lab.validate();
  await succeed(box, 'deliver greeter');
  return { box, lab };
}

test('a new model is compared by case and cost, and adopting it pays for nothing twice', async () => {
  const { box, lab } = await openDelivered();
  expect((await lab.validate({ model: 'haiku' })).text).toMatch(
    /Since it shipped: no case changed\..*This run on haiku/s,
  );
  lab.put('design-brief.md', lab.read('design-brief.md').replace('tier: 1', 'tier: 1\nmodel: haiku'));
  lab.approve();
  expect((await lab.validate()).text).toMatch(/greeter: ship.*in 0 calls now/s);
  await succeed(box, 'deliver greeter');
  expect(box.read('../home/.claude/agents/greeter.md')).toContain('model: haiku');
});

test('an expired fact is found, renewed, validated and delivered', async () => {
  const { box, lab } = await openDelivered({ files: { 'docs/prices.md': 'Tea is 2. [Review: 2020-01]\n' } });
  expect((await box.agentspawn('status greeter')).stdout).toContain('prices.md:1: a fact expired');
  lab.put('docs/prices.md', 'Tea is 3. [Review: 2999-01]\n');
  await lab.validate();
  await succeed(box, 'deliver greeter');
  expect(box.read('../home/.claude/agent-files/greeter/docs/prices.md')).toContain('Tea is 3.');
  await succeed(box, 'status --check');
});
