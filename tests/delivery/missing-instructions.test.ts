// Claude Code does not load a CLAUDE.md that a rule denies reading. e2e/limits.test.ts shows it on the real CLI.
import { expect, test } from 'vitest';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { hidInstructions } from '../../scripts/migrations/format-1-setup.ts';
import { mayHideInstructions } from '../../scripts/render/read-rules.ts';
import { readReceipt, readVerdict, writeVerdict } from '../../scripts/workspace/evidence.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { writeRecord } from '../../scripts/workspace/records.ts';
import { UNSCORED } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

const SETTINGS = '.claude/settings.json';

async function pass(brief) {
  const lab = openLab({ brief: { target: 'standalone', ...brief }, suite: UNSCORED });
  lab.approve();
  await lab.validate();
  return lab;
}

function forgetSetup({ agent }) {
  const record = readVerdict(agent, 'claude');
  writeVerdict(agent, { ...record, environment: { ...record.environment, setup: undefined } });
}

test('the rules that can reach CLAUDE.md are told from those that cannot', () => {
  const scopes = ['*', '*.md', '**/*.md', './**', '/**', 'claude.md', '//**', '~/**', '~/code/**', '../**'];
  const hiding = ['Read', ...scopes.map((scope) => `Read(${scope})`)];
  const harmless = ['Edit', 'Edit(*.md)', 'Read(docs/**)', 'Read(/.agentspawn/**)', 'Read(*.env)', 'Read(~/.ssh/**)'];
  expect([...hiding, ...harmless].filter(mayHideInstructions)).toEqual(hiding);
});

test('a `ship` from trials without the instructions does not deliver until it is earned again', async () => {
  const lab = await pass({ tools: [] });
  forgetSetup(lab);
  expect(hidInstructions(lab.load())).toBe(true);
  expect(() => planDelivery(lab.agent)).toThrow('hid its instructions from its last trials');
  await lab.validate();
  expect(() => planDelivery(lab.agent)).not.toThrow();
});

test.each([{ tools: ['Read'] }, { tools: [], target: 'user' }])(
  'an earlier `ship` of %j still delivers',
  async (brief) => {
    const lab = await pass(brief);
    forgetSetup(lab);
    expect(hidInstructions(lab.load())).toBe(false);
    expect(() => planDelivery(lab.agent)).not.toThrow();
  },
);

test('status names an install that runs without its instructions, and a delivery mends it', async () => {
  const lab = await pass({ tools: [] });
  await deliver(planDelivery(lab.agent));
  const earlier = JSON.stringify({ permissions: { deny: ['Read'] } });
  const receipt = readReceipt(lab.agent);
  receipt.installs[0].files[SETTINGS] = hash(earlier);
  writeRecord(lab.agent, 'receipt', receipt);
  lab.put(SETTINGS, earlier);
  expect(readStatus(lab.agent)).toMatchObject({ phase: 'validate', installed: true, uninstructed: true, installs: [] });
  await deliver(planDelivery(lab.agent));
  expect(readStatus(lab.agent)).toMatchObject({ phase: 'delivered', uninstructed: false });
});
