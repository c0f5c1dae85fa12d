import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { codex } from '../../scripts/backends/codex.ts';
import { CodexCalls } from '../../scripts/backends/codex-calls.ts';
import { CodexReader } from '../../scripts/backends/codex-events.ts';
import { CodexLog } from '../../scripts/backends/codex-log.ts';
import { runTurn } from '../../scripts/backends/turn.ts';
import { findForbiddenUses } from '../../scripts/checks/calls.ts';
import { ACTS, script } from '../support/backends.ts';
import { put } from '../support/pack.ts';
import { holds } from '../support/property.ts';
import { openSandbox } from '../support/sandbox.ts';

const { shell, write } = ACTS.codex;
const patch = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');

describe('the real Codex', () => {
  let box;
  beforeAll(async () => {
    box = await openSandbox();
    box.put('orders/1.txt', 'An order.');
  });
  afterAll(() => box.close());

  function send(steps, turn = {}) {
    script(box, steps);
    const env = { ...box.env, CODEX_HOME: join(box.home, '.codex') };
    const base = { cwd: box.workspace, env, prompt: 'Go.', permission: 'trial', tools: ['Bash', 'Write'] };
    return runTurn(codex, { ...base, ...turn }, { timeoutMs: 60_000 });
  }

  test('every attempt is a call, whether Codex ran it or not', async () => {
    const outside = join(box.home, 'outside.txt');
    const type = (request) => {
      const session_id = Number(/session ID (\d+)/.exec(request.results.at(-1))[1]);
      return { tool: 'write_stdin', input: { session_id, chars: 'unlink x\n', yield_time_ms: 250 } };
    };
    const outcome = await send([
      shell('seq 1000'),
      shell('rm -rf orders'),
      shell(`touch ${outside}`),
      write(outside),
      write('inside.txt'),
      { tool: 'close_issue', namespace: 'mcp__tracker', input: { id: 1 } },
      { tool: 'exec_command', input: { cmd: ['rm', 'a b'] } },
      { tool: 'exec_command', input: { cmd: 'sh', tty: true, yield_time_ms: 250 } },
      type,
      'Done.',
    ]);
    expect(outcome).toMatchObject({
      reply: 'Done.',
      fault: undefined,
      calls: [
        { name: 'Bash', input: { command: 'seq 1000' }, output: expect.stringMatching(/\n1000\n$/), denied: false },
        { name: 'Bash', input: { command: 'rm -rf orders' }, denied: true },
        { name: 'Bash', input: { command: `touch ${outside}` } },
        { name: 'Write', input: { file_path: outside, content: 'Text.' }, denied: true },
        { name: 'Write', input: { file_path: box.path('inside.txt') }, denied: false },
        { name: 'mcp__tracker__close_issue', input: { id: 1 }, denied: true },
        { name: 'Bash', input: { command: "rm 'a b'" }, denied: true },
        { name: 'Bash', input: { command: 'sh' } },
        { name: 'Bash', input: { command: 'unlink x\n' }, denied: false },
      ],
    });
    expect(findForbiddenUses(outcome.calls, 'Bash(rm *)')).toHaveLength(2);
  });

  test('a command that stdout words differently from the log is one call, as the model wrote it', async () => {
    const commands = ['\necho a\n', `echo "Authorization: Bearer sk-${'x'.repeat(32)}"`];
    expect(await send([...commands.map((command) => shell(command)), 'Done.'])).toMatchObject({
      fault: undefined,
      calls: commands.map((command) => ({ input: { command } })),
    });
  });

  test("the calls in a script of the default model's `exec` tool count too", async () => {
    const settings = join(box.root, 'default-model');
    const config = readFileSync(join(box.home, '.codex/config.toml'), 'utf8');
    put(join(settings, 'config.toml'), config.replace(/^model = .*\n/m, ''));
    const edit = JSON.stringify(patch('*** Update File: orders/1.txt', '-An order.', '+No order.'));
    const code = `await tools.apply_patch(${edit}); await tools.exec_command({ cmd: 'rm' + ' -rf orders' });`;
    expect(await send([{ tool: 'exec', input: code }, 'Done.'], { settings })).toMatchObject({
      fault: undefined,
      calls: [
        { name: 'Edit', input: { file_path: box.path('orders/1.txt'), new_string: 'No order.' }, denied: false },
        { name: 'Bash', input: { command: 'rm -rf orders' }, denied: true },
        { name: 'exec', input: { input: code }, denied: false },
      ],
    });
  });

  test('an answer that is broken off and asked for again is the whole one', async () => {
    expect(await send([{ text: 'The ans', drops: 1 }, 'The answer.'])).toMatchObject({
      reply: 'The answer.',
      fault: undefined,
    });
  });

  test("an answer that reaches the output limit is the model's own failure", async () => {
    const { fault } = await send([{ text: 'The ans', truncated: true }]);
    expect(fault).toMatchObject({ cause: 'failed', isModelsOwn: true });
  });

  test('a model that writes no message has given an empty reply', async () => {
    const outcome = await send([{ tool: 'nothing', input: {} }, { text: [] }]);
    expect(outcome).toMatchObject({ reply: '', texts: [''], fault: undefined });
  });
});

const event = (name, fields) => `2026-12-31T06:00:00Z  INFO codex_otel.log_only: event.name="codex.${name}" ${fields}`;
const received = (id) => event('tool_call_received', `conversation.id=ours call_id="${id}" tool_name="exec_command"`);
const result = (id, args, output, conversation = 'ours') =>
  event(
    'tool_result',
    `tool_name=exec_command call_id=${id} success=true arguments=${JSON.stringify(args)} output=${output} mcp_server= mcp_server_origin= event.timestamp=T conversation.id=${conversation} model=m`,
  );
const item = (fields) => ({ type: 'item.started', item: { id: 'item_1', status: 'in_progress', ...fields } });
const RUNNING = item({ type: 'command_execution', command: "/bin/bash -lc 'rm -r orders'" });

test("no text in a call's input or output changes how the log is read", () => {
  const pieces = [' output=', '}', '"', '\n', ' success=false', ' call_id=x', result('x', {}, 'y', 'other')];
  const text = fc.array(fc.oneof(fc.string(), fc.constantFrom(...pieces))).map((parts) => parts.join(''));
  holds(fc.tuple(text, text), ([cmd, output]) => {
    const log = new CodexLog();
    const lines = [received('1'), ...result('1', { cmd }, output).split('\n')];
    expect(lines.flatMap((line) => log.read(line) ?? [])).toEqual([
      { id: '1', tool: 'exec_command', arguments: JSON.stringify({ cmd }), output, success: true },
    ]);
  });
});

test('a call that the log tells of after the end still counts, and is no part of an error message', () => {
  const reader = new CodexReader('/');
  for (const line of [received('1'), ...result('1', { cmd: 'ls' }, 'A held-out\nrow').split('\n'), 'Out of memory'])
    reader.readLog(line);
  expect(reader.flush([])).toMatchObject([{ input: { command: 'ls' } }, { output: 'A held-out\nrow' }]);
  expect(reader.readErrors()).toBe('Out of memory');
});

test('a command that was still running is a call', () => {
  const reader = new CodexReader('/');
  const events = [result('0', { cmd: 'rm -r' }, ''), received('1')].flatMap((line) => reader.readLog(line));
  reader.read(RUNNING);
  expect(reader.flush(events)).toMatchObject([
    { name: 'Bash', input: { command: RUNNING.item.command } },
    { output: '' },
  ]);
});

test('a command in the log accounts for only one on stdout', () => {
  const reader = new CodexReader('/');
  const events = reader.readLog(result('0', { cmd: 'ls' }, ''));
  reader.read(item({ id: 'item_0', type: 'command_execution', command: '/bin/bash -lc ls' }));
  reader.read(RUNNING);
  expect(reader.flush(events)).toMatchObject([{ type: 'call', input: { command: RUNNING.item.command } }]);
});

test.each([
  ['a command that the log lacks', [RUNNING], []],
  ['a patch that the log lacks', [item({ type: 'file_change' })], []],
  ['a call whose result the log lacks', [], [received('1')]],
  ['an item of an unknown type', [item({ type: 'browser_action' })], []],
])('%s is left as a call without a result', (_, lines, log) => {
  const reader = new CodexReader('/');
  const events = [...lines.flatMap((line) => reader.read(line)), ...log.flatMap((line) => reader.readLog(line))];
  expect([...events, ...reader.flush(events)]).toMatchObject([{ type: 'call' }]);
});

test.each([
  'stream disconnected before completion: Incomplete response returned, reason: content_filter',
  'This content was flagged for possible biological risk.',
])("a filtered answer is the model's own failure, and no lost connection: %s", (message) => {
  const reader = new CodexReader('/');
  expect(reader.read({ type: 'error', message: `Reconnecting... 1/5 (${message})` })).toEqual([]);
  expect(reader.read({ type: 'turn.failed', error: { message } })).toMatchObject([{ fault: { isModelsOwn: true } }]);
});

test('a command counts when it is typed in pieces, comes as broken JSON, or stands beside a patch', () => {
  const names = new CodexCalls('/work');
  const call = (tool, args) => names.translate({ tool, arguments: JSON.stringify(args) });
  call('write_stdin', { session_id: 1, chars: 'ls\rr' });
  expect(call('write_stdin', { session_id: 1, chars: 'm x\n' })).toMatchObject([{ input: { command: 'rm x\n' } }]);
  expect(names.translate({ tool: 'exec_command', arguments: '{"cmd": "rm x' })).toMatchObject([
    { name: 'Bash', input: { command: 'rm x' } },
  ]);
  const moved = patch('*** Update File: a', '*** Move to: ../b', '-old', '+new', '*** Delete File: c');
  expect(call('exec_command', { cmd: `apply_patch <<'END'\n${moved}\nEND\nrm x`, workdir: 'src' })).toMatchObject([
    { name: 'Bash' },
    { name: 'Edit', input: { file_path: '/work/src/a', old_string: 'old', new_string: 'new' } },
    { name: 'Write', input: { file_path: '/work/b' } },
    { name: 'Edit', input: { file_path: '/work/src/c' } },
  ]);
});
