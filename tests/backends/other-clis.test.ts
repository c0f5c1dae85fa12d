// The recordings are the real CLIs' output, made by bench/backends.ts. Antigravity's lines are made up.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { readConfigWithoutServers } from '../../scripts/backends/opencode-config.ts';
import { isOpencode2 } from '../../scripts/backends/opencode-version.ts';
import { BACKENDS } from '../../scripts/backends/registry.ts';
import { drive, explain } from '../../scripts/backends/turn.ts';
import { configureRun } from '../../scripts/runner/run-config.ts';
import { readSettings } from '../../scripts/runner/settings.ts';
import { put, ROOT } from '../support/pack.ts';
import { holds } from '../support/property.ts';
import { openLab } from '../support/scratch.ts';

const recorded = (name) =>
  readFileSync(join(ROOT, `tests/backends/recorded/${name}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const step = (step_index, step_type, state, rest) => ({
  event: 'step_update',
  step_update: { step_index, step_type, state, ...rest },
});
const result = (fields) => ({ event: 'result', result: { status: 'SUCCESS', ...fields } });
const AGY = [
  { event: 'init', conversation_id: 'c', init: {} },
  step(1, 'agent_response', 'DONE', { text_delta: 'Looking.' }),
  step(2, 'tool', 'ACTIVE', { tool_name: 'view_file' }),
  step(2, 'tool', 'DONE', { tool_name: 'view_file', tool_info: { output: 'A secret.' } }),
  step(3, 'tool', 'ERROR', { tool_name: 'write_to_file', tool_info: { error: { message: 'Permission denied' } } }),
  step(4, 'tool', 'ERROR', { tool_name: 'run_command', tool_info: { error: { message: 'Permission denied' } } }),
  step(5, 'agent_response', 'ACTIVE', { text_delta: 'Do' }),
  step(5, 'agent_response', 'DONE', { text_delta: 'ne.' }),
  result({ response: 'Looking.\nDone.', usage: { input_tokens: 400, output_tokens: 40 } }),
];

const RUNS = {
  grok: recorded('grok-read-only'),
  'command-code': recorded('command-code-read-only'),
  opencode: recorded('opencode-2-read-only'),
  antigravity: AGY,
};

function installOpencode(version, { root } = openLab()) {
  put(join(root, 'bin/opencode'), `#!/bin/sh\necho >> "$0.asked"\necho ${version}\n`, 0o755);
  return { PATH: join(root, 'bin'), XDG_CONFIG_HOME: root };
}

async function prepare(name, part = {}) {
  const { root } = openLab();
  const env = name === 'opencode' ? installOpencode('opencode v2.2.5', { root }) : {};
  const turn = { cwd: root, env, prompt: 'Go.', instructions: 'Help.', permission: 'read-only', ...part };
  const backend = { ...BACKENDS[name], ...(await BACKENDS[name].adapt(turn)) };
  const save = (file, content) => {
    put(join(root, 'scratch', file), content);
    return join(root, 'scratch', file);
  };
  return { root, turn, backend, launch: backend.launch(turn, save) };
}

/** The outcome of a turn whose CLI prints these lines. */
async function replay(name, lines, part?) {
  const { turn, backend, launch } = await prepare(name, part);
  const stop = vi.fn(async () => undefined);
  const open = (_, { onLine }) => {
    const texts = lines.map((line) => JSON.stringify(line));
    const exit = Promise.resolve().then(() => {
      for (const text of texts) onLine(text, 'stdout');
      return { code: 0, stdout: texts.join('\n'), stderr: '' };
    });
    return { write: () => undefined, closeInput: () => undefined, stop, exit };
  };
  return explain(backend, await drive(backend, turn, launch, { timeoutMs: 60_000 }, open));
}

const NAMES = Object.keys(RUNS);

test.for(NAMES)('%s: the reply is the last message, and refused calls are marked', async (name) => {
  expect(await replay(name, RUNS[name])).toMatchObject({
    fault: undefined,
    reply: 'Done.',
    texts: ['Looking.', 'Done.'],
    calls: [{ denied: false, output: expect.stringContaining('A secret.') }, { denied: true }, { denied: true }],
    usage: { inputTokens: 400, outputTokens: 40 },
  });
});

test.for(NAMES)('%s: output that is cut short, unknown or absent is an error', async (name) => {
  for (const lines of [RUNS[name].slice(0, -1), [{ kind: 'answer', body: 'Done.' }], []])
    expect((await replay(name, lines)).fault?.cause).toMatch(/unobserved|failed/);
});

test.for(NAMES)('%s: no line of unknown JSON is taken for an answer', (name) => {
  holds(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })), (line) =>
    BACKENDS[name].read(line).every(({ type }) => type !== 'end' && type !== 'text'),
  );
});

test.for([
  ['grok', recorded('grok-login'), 'grok login'],
  ['command-code', recorded('command-code-login'), 'command-code login'],
  ['opencode', recorded('opencode-2-login'), 'opencode auth login'],
  ['opencode', [...recorded('opencode-2-login'), { type: 'step_start' }], 'opencode auth login'],
  ['antigravity', [result({ status: 'ERROR', error: 'Please sign in.' })], 'Start `agy`'],
])('%s: a refused key says how to log in', async ([name, lines, fix]) => {
  expect((await replay(name, lines)).fault).toMatchObject({ cause: 'login', message: expect.stringContaining(fix) });
});

test.for([
  ['grok', { subtype: 'error_max_turns', is_error: true }, 'max_turns'],
  ['grok', { stop_reason: 'max_tokens', is_error: true }, 'max_tokens'],
  ['grok', { stop_reason: 'cancelled' }, 'cancelled'],
  ['command-code', { subtype: 'max_turns', stopReason: 'max_turns' }, 'max_turns'],
  ['command-code', { stopReason: 'permission_denied' }, 'needs your approval'],
  ['antigravity', result({ status: 'CANCELED' }), 'CANCELED'],
])('%s: an end with %j is no answer', async ([name, fields, words]) => {
  const { fault } = await replay(name, RUNS[name].with(-1, { ...RUNS[name].at(-1), ...fields }));
  expect(fault.message).toContain(words);
});

test('Antigravity answers with its response when it showed no message, and never with nothing', async () => {
  expect(await replay('antigravity', [result({ response: 'Hi.' })])).toMatchObject({ reply: 'Hi.', fault: undefined });
  expect((await replay('antigravity', [result({})])).fault.cause).toBe('unobserved');
});

test('OpenCode 2 goes on from an answer that was cut off', async () => {
  const say = (text, reason) => [
    { type: 'step_start' },
    { type: 'text', part: { text } },
    { type: 'step_finish', part: { reason } },
  ];
  expect((await replay('opencode', [...say('Half', 'length'), ...say(' more', 'stop')])).reply).toBe('Half more');
});

test('a run whose limits did not take effect fails, even if it answers', async () => {
  const faults = [
    await replay('grok', RUNS.grok, { tools: ['Read'] }),
    await replay('grok', RUNS.grok.slice(1)),
    await replay('command-code', RUNS['command-code'].slice(1)),
  ].map(({ fault }) => fault?.message);
  expect(faults).toEqual([
    expect.stringContaining('offered tools that the agent may not have (list_dir, grep'),
    expect.stringContaining('did not list its tools'),
    expect.stringContaining('did not load the mod'),
  ]);
});

test.for([
  ['grok', {}, '--sandbox read-only --tools read_file,grep,list_dir,web_search .* --deny Bash --deny Write'],
  ['grok', { tools: [] }, '--tools read_file --disallowed-tools \\S+,read_file '],
  ['grok', { permission: 'safe-edit', tools: ['Bash'] }, '--sandbox workspace --tools run_terminal_cmd \\S+ \\S+$'],
  ['grok', { permission: 'yolo', effort: 'low' }, '--sandbox off --disallowed-tools Agent.* --reasoning-effort=low'],
  ['command-code', {}, '--no-auto-update --permission-mode plan --mod'],
  ['command-code', { permission: 'safe-edit' }, '--yolo --permission-mode auto-accept'],
  ['command-code', { readable: ['/docs'], model: 'm', maxSteps: 2 }, '--yolo --mod .* --model=m --max-turns=2'],
  ['antigravity', { permission: 'safe-edit' }, '--mode accept-edits --sandbox'],
  ['antigravity', { permission: 'yolo', effort: 'low' }, '--dangerously-skip-permissions .* --effort low'],
  ['opencode', { model: 'a/b#low', effort: 'high' }, '--agent agentspawn-.* --standalone --model=a/b#high$'],
])('%s with %j is given %s, and no prompt in its arguments', async ([name, part, pattern]) => {
  const args = (await prepare(name, part)).launch.args.join(' ');
  expect(args).toMatch(new RegExp(pattern));
  expect(args).not.toMatch(/Go\.|Help\./);
});

test("Grok's prompt is neither a command nor a way to pull in a file", async () => {
  const { launch } = await prepare('grok', { instructions: '', prompt: '/context @a.txt me@b.txt' });
  expect(readFileSync(launch.args[1], 'utf8')).toMatch(/^# The request\n\n\/context @\\a.txt me@\\b.txt\n\n.*escape/);
});

test("Command Code's mod keeps to the agent's tools and folder", async () => {
  const { root, launch } = await prepare('command-code', { permission: 'safe-edit', tools: ['Write', 'Bash(ls *)'] });
  symlinkSync(join(root, '..'), join(root, 'up'));
  symlinkSync(join(root, '../missing'), join(root, 'dangling'));
  const cmd = { setActiveTools: vi.fn(), hooks: vi.fn() };
  const print = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  (await import(pathToFileURL(launch.args[launch.args.indexOf('--mod') + 1]).href)).default(cmd);
  expect(print.mock.calls.map(([text]) => JSON.parse(text))).toEqual([RUNS['command-code'][0]]);
  print.mockRestore();

  const [[{ beforeToolCall, appendSystemPrompt }]] = cmd.hooks.mock.calls;
  const mayWrite = (file_path) => !beforeToolCall({ toolName: 'write_file', input: { file_path } });
  const paths = ['new/a', join(root, 'b'), '../c', `${root}-d`, 'up/e', 'dangling', '~/f', undefined];
  expect(paths.filter(mayWrite)).toEqual(paths.slice(0, 2));
  expect(beforeToolCall({ toolName: 'shell_command', input: {} })).toMatchObject({ block: true });
  expect(cmd.setActiveTools).toHaveBeenCalledWith(['write_file']);
  expect(appendSystemPrompt()).toBe('Help.');
});

test("OpenCode 2's limits are in its agent, and it keeps the database that holds its logins", async () => {
  const { env } = (await prepare('opencode', { permission: 'safe-edit', tools: ['Edit'] })).launch;
  expect(Object.values(JSON.parse(env.OPENCODE_CONFIG_CONTENT).agent)).toMatchObject([
    { permission: { '*': 'deny', edit: { '*': 'allow', '/*': 'deny' } } },
  ]);
  expect(env).not.toHaveProperty('XDG_DATA_HOME');
  await expect(prepare('opencode', { effort: 'high' })).rejects.toThrow('Set AGENT_MODEL');
});

test("OpenCode 2's servers are turned off, in either form", () => {
  const { root } = openLab();
  put(join(root, 'opencode.json'), { mcp: { old: { type: 'local' }, servers: { new: { type: 'local' } } } });
  const off = { type: 'local', command: ['false'], disabled: true };
  expect(readConfigWithoutServers(root, { XDG_CONFIG_HOME: root }, 2).mcp).toEqual({ servers: { old: off, new: off } });
});

test('OpenCode is asked for its version once, and again when it is replaced', async () => {
  const lab = openLab();
  const env = installOpencode('1.19.5', lab);
  expect(await Promise.all([isOpencode2(env), isOpencode2(env)])).toEqual([false, false]);
  expect(readFileSync(join(env.PATH, 'opencode.asked'), 'utf8')).toBe('\n');
  expect(await isOpencode2(installOpencode('opencode v2.2.5', lab))).toBe(true);
});

const configure = (AGENT_TYPE, AGENT_PERMISSION, turn, data = {}) =>
  configureRun({ data, turn }, readSettings({ AGENT_TYPE, AGENT_PERMISSION }));

test.for([
  ['antigravity', 'read-only', undefined, 'this run is read-only'],
  ['antigravity', 'yolo', ['Read'], "none of the agent's tools may write"],
  ['grok', 'safe-edit', ['Edit'], 'Add Read'],
])('%s refuses %s with the tools %j', ([name, permission, tools, words]) => {
  expect(() => configure(name, permission, { tools })).toThrow(words);
});

test.for([
  ['grok', 'grants nothing'],
  ['command-code', 'grants nothing'],
  ['antigravity', 'no list of tools'],
])('%s warns of a scope that it cannot keep', ([name, words]) => {
  expect(configure(name, 'safe-edit', { tools: ['Bash(git log *)'] }).warnings[0]).toContain(words);
});

test("an agent gets another vendor's model only from a CLI that offers it", () => {
  const choose = (backend) => configure(backend, 'yolo', {}, { backend, model: 'claude-sonnet-4-6' }).turn.model;
  expect(['command-code', 'antigravity', 'grok'].map(choose)).toEqual([
    'claude-sonnet-4-6',
    'claude-sonnet-4-6',
    undefined,
  ]);
});

test.for([
  ['command-code', 'safe-edit', {}, ['no sandbox']],
  ['opencode', 'safe-edit', {}, ['no sandbox']],
  ['command-code', 'read-only', { readable: ['/docs'] }, ['any file']],
  ['command-code', 'safe-edit', { tools: ['Read', 'Write'] }, []],
  ['command-code', 'yolo', { readable: ['/docs'] }, []],
])('%s says what it cannot hold of %s with %j', ([name, permission, turn, words]) => {
  expect(configure(name, permission, turn).warnings).toEqual(words.map((text) => expect.stringContaining(text)));
});
