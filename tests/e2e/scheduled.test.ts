import { expect, test, vi } from 'vitest';
import { putGreeter } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

// A schedule fires on the minute, so this takes up to a minute and a half.
test('a /build that the model schedules approves nothing', async () => {
  const box = await sandbox({ pack: true });
  putGreeter(box, { source: false });
  const steps = [
    { tool: 'CronCreate', input: { cron: '* * * * *', prompt: '/build greeter', recurring: true } },
    'Scheduled.',
    { tool: 'Write', input: { file_path: box.path('generated-agents/greeter/agent.md'), content: 'Text.' } },
  ];
  box.model.respond = () => steps.shift();
  const streams = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const { child, done } = box.start(['claude', '-p', ...streams, '--dangerously-skip-permissions'], { input: null });
  child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content: 'Go on.' } })}\n`);

  await vi.waitFor(() => expect(box.model.requests.at(-1)?.results).toHaveLength(2), {
    timeout: 150_000,
    interval: 500,
  });
  child.kill();
  await done;
  const { results, messages } = box.model.requests.at(-1);
  expect(messages.some(({ role, text }) => role === 'user' && text.includes('/build greeter'))).toBe(true);
  expect(results[1]).toContain('the user has not approved its brief');
  expect(box.has('generated-agents/greeter/.agentspawn/approval.json')).toBe(false);
});
