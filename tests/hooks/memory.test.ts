import { readdirSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { putGreeter } from '../support/greeter.ts';
import { fire, startSession, tryWrite } from '../support/hooks.ts';
import { sandbox } from '../support/scratch.ts';

test('SessionStart stays within 2 KB however much there is, and puts the newest first', async () => {
  const box = await sandbox();
  for (let index = 0; index < 200; index++) putGreeter(box, { name: `${'long-name-'.repeat(5)}${index}` });
  putGreeter(box, { name: 'latest' });
  utimesSync(box.path('generated-agents/latest/agent.md'), new Date(), new Date(Date.now() + 5000));
  const lessons = Array.from({ length: 500 }, (_, index) => `- Lesson ${index}: ${'"教訓" '.repeat(20)}`);
  box.put('generated-agents/MEMORY.md', `\uFEFF# Lessons\r\n${lessons.join('\r\n')}`);
  const { stdout, forModel } = await startSession(box);
  expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(2048);
  expect(forModel.split('\n')[1]).toContain('latest (design)');
  expect(forModel).toContain('197 more');
  expect(forModel).toContain('Lesson 499');
});

test('only the last ten conversations are kept', async () => {
  const box = await sandbox();
  const transcript_path = box.put('../record.jsonl', '{}\n');
  for (let index = 0; index < 12; index++) {
    await fire(box, 'before-compact', { hook_event_name: 'PreCompact', session_id: `s${index}`, transcript_path });
  }
  const kept = readdirSync(box.path('generated-agents/.agentspawn/conversations'));
  expect(kept).toHaveLength(10);
  expect(kept).toContain('s11.jsonl');
});

test('on input that they cannot read, gates refuse and helps stay silent', async () => {
  const box = await sandbox({ pack: true });
  const exitOf = async (hook) => (await box.run(['node', `.claude/hooks/${hook}.cjs`], { input: '{' })).code;
  for (const gate of ['before-edit', 'before-shell', 'after-shell', 'typed-command'])
    expect(await exitOf(gate)).toBe(2);
  for (const help of ['session-start', 'before-compact', 'before-research']) expect(await exitOf(help)).toBe(0);
});

test.for([
  'C:\\work\\generated-agents\\x\\agent.md',
  'C:\\work\\Generated-Agents\\x\\notes\\..\\agent.md',
  'D:/w/generated-agents/x/docs/a.md',
])('the Windows path %s is gated', async (path) => {
  const box = await sandbox();
  expect((await tryWrite(box, path)).refusal).toContain('x has no brief');
  expect((await tryWrite(box, 'C:\\work\\generated-agents\\x\\notes\\a.md')).stdout).toBe('');
});
