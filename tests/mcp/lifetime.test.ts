import { readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { ACTS, script } from '../support/backends.ts';
import { serveFolder } from '../support/mcp.ts';
import { markedSleep } from '../support/processes.ts';
import { sandbox } from '../support/scratch.ts';

test.concurrent('a time-out is an error, with progress on the way and no process left', async (context) => {
  const box = await sandbox({}, context);
  const sleep = markedSleep();
  script(box, [ACTS.claude.shell(sleep.command)]);
  const { run } = await serveFolder(box, { AGENT_PERMISSION: 'yolo', EXECUTION_TIMEOUT_MS: '7000' });
  const progress = [];
  const call = run('helper', 'Go.', {}, { onprogress: (note) => progress.push(note.progress) });
  await sleep.started();
  expect(await call).toMatchObject({
    isError: true,
    exit_code: 124,
    cause: 'timeout',
    result: expect.stringContaining('7 s'),
  });
  expect(progress.slice(0, 2)).toEqual([2, 4]);
  await sleep.ended();
});

test.concurrent('calls past the cap wait their turn, and one cancelled in the queue never starts', async (context) => {
  const box = await sandbox({}, context);
  box.model.respond = () => ({ text: 'ok', delay: 1500 });
  const { run } = await serveFolder(box, { AGENT_CONCURRENCY: '2' });
  const calls = Array.from({ length: 4 }, () => run('helper', 'Hi.'));
  const controller = new AbortController();
  const cancelled = run('helper', 'Never.', {}, { signal: controller.signal }).catch(() => 'cancelled');
  await vi.waitFor(() => expect(box.model.requests).not.toEqual([]), 30_000);
  controller.abort();
  const replies = await Promise.all([...calls, run('helper', 'Last.')]);
  expect([await cancelled, ...replies.map(({ result }) => result)]).toEqual(['cancelled', ...Array(5).fill('ok')]);
  expect([box.model.mostInFlight, box.model.requests.length]).toEqual([2, 5]);
});

test.for(['closes stdin', 'sends SIGTERM', 'sends SIGKILL'])(
  'when the client %s, the runs end and so does the server',
  async (way) => {
    const box = await sandbox();
    const sleep = markedSleep();
    script(box, [ACTS.claude.shell(sleep.command)]);
    box.put('../agents/helper.md', 'You help.');
    const env = { AGENTS_DIR: '../agents', AGENT_TYPE: 'claude', AGENT_PERMISSION: 'yolo' };
    const { child, done } = box.start([box.bin, 'mcp'], { env, input: null });
    const send = (id, method, params) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    send(1, 'initialize', {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 'test', version: '1' },
    });
    send(2, 'tools/call', { name: 'run_agent', arguments: { agent: 'helper', prompt: 'Go.', cwd: '.' } });
    await sleep.started();
    if (way === 'closes stdin') child.stdin.end();
    else child.kill(way.split(' ')[1]);
    expect((await done).code).toBe(way === 'sends SIGKILL' ? null : 0);
    await sleep.ended();
    await vi.waitFor(() => expect(readdirSync(box.env.TMPDIR).join()).not.toContain('agentspawn-'), 10_000);
  },
);

test('a missing folder and a missing CLI are told apart', async () => {
  const box = await sandbox();
  const { run } = await serveFolder(box, { AGENT_TYPE: 'cursor' });
  expect([await run('helper', 'Hi.', { cwd: 'nowhere' }), await run('helper', 'Hi.')]).toMatchObject([
    { isError: true, exit_code: 127, result: expect.stringContaining('The working folder') },
    { isError: true, exit_code: 127, result: expect.stringContaining('cursor-agent CLI is not on the PATH') },
  ]);
});
