import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { putGreeter } from '../support/greeter.ts';
import { fire } from '../support/hooks.ts';
import { sandbox } from '../support/scratch.ts';

async function shellCall(box, work = () => undefined) {
  const call = { tool_name: 'Bash', tool_use_id: 'call', tool_input: { command: 'true' } };
  await sleep(30);
  await fire(box, 'before-shell', { hook_event_name: 'PreToolUse', ...call });
  const start = Date.now();
  work();
  return fire(box, 'after-shell', { hook_event_name: 'PostToolUse', duration_ms: Date.now() - start, ...call });
}

test('the stored times of folders hide nothing: not in a deep old folder, nor in one that came between calls', async () => {
  const box = await sandbox();
  const at = (path) => `generated-agents/greeter/${path}`;
  putGreeter(box, { files: { 'skills/a/deep/old.md': 'A person wrote this.' } });
  expect((await shellCall(box)).stdout).toBe('');
  box.put(at('skills/b/deep/old.md'), 'And this.');
  expect((await shellCall(box)).stdout).toBe('');

  const files = ['a', 'b'].flatMap((skill) => ['old', 'new'].map((name) => at(`skills/${skill}/deep/${name}.md`)));
  await shellCall(box, () => {
    for (const file of files.filter((path) => path.endsWith('new.md'))) box.put(file, 'A model wrote this.');
  });
  expect(files.map(box.has)).toEqual([true, false, true, false]);
});
