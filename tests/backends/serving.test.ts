import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { selectEndpoint } from '../../scripts/backends/claude-providers.ts';
import { readConfigWithoutServers } from '../../scripts/backends/opencode-config.ts';
import { OpencodeReader, readOpencodeLog } from '../../scripts/backends/opencode-events.ts';
import { buildRules, listUnenforced } from '../../scripts/backends/opencode-permissions.ts';
import { BACKENDS } from '../../scripts/backends/registry.ts';
import { foldEvents } from '../../scripts/backends/transcript.ts';
import { runTurn } from '../../scripts/backends/turn.ts';
import { configureRun } from '../../scripts/runner/run-config.ts';
import { readSettings } from '../../scripts/runner/settings.ts';
import { put, ROOT } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

const RECORDED = readFileSync(join(ROOT, 'tests/backends/recorded/opencode.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function readOpencode(lines) {
  const reader = new OpencodeReader();
  return foldEvents([...lines.flatMap((line) => reader.read(line)), ...reader.finish()]);
}

test('glm and kimi have the endpoints of sub-agents-mcp, whatever Claude Code is pointed at', () => {
  const env = { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' };
  expect(['glm', 'kimi'].map((name) => selectEndpoint(name, env))).toEqual([
    'https://api.z.ai/api/anthropic',
    'https://api.kimi.com/coding/',
  ]);
});

test.for([
  [{ ANTHROPIC_API_KEY: 'mine' }, 'CLI_API_KEY is not set'],
  [{ CLI_API_KEY: ' ' }, 'CLI_API_KEY is not set'],
  [{ CLI_API_KEY: 'sk-ant-dummy' }, 'is an Anthropic key'],
  [{ CLI_API_KEY: 'dummy', AGENT_TYPE: 'kimi' }, 'is for kimi'],
])('glm is not started with %j', async ([keys, words]) => {
  const { root } = openLab();
  put(join(root, 'bin/claude'), '#!/bin/sh\n', 0o755);
  const turn = { cwd: root, env: { ...keys, PATH: join(root, 'bin') }, prompt: 'Hi.', permission: 'safe-edit' };
  const { fault } = await runTurn(BACKENDS.glm, turn, { timeoutMs: 1000 });
  expect(fault).toEqual({ cause: 'login', message: expect.stringContaining(words) });
  expect(fault.message).toContain('Set CLI_API_KEY to your Z.ai key.');
});

test("a cost at Anthropic's prices is not passed on", () => {
  expect(BACKENDS.kimi.read({ type: 'result', total_cost_usd: 1 })[0].usage.costUsd).toBe(0);
});

test.for([
  ['glm', 'glm-4.6', 'glm-4.6'],
  ['kimi', 'sonnet', 'shared'],
  ['opencode', 'anthropic/claude-sonnet-4-5', 'anthropic/claude-sonnet-4-5'],
  ['opencode', 'sonnet', 'shared'],
])('on %s, an agent that names %s runs on %s', ([AGENT_TYPE, model, chosen]) => {
  const settings = readSettings({ AGENT_TYPE, AGENT_MODEL: 'shared', AGENT_EFFORT: 'high' });
  const { backend, turn } = configureRun({ data: { model, backend: AGENT_TYPE }, turn: {} }, settings);
  expect([backend.name, turn.model, turn.effort]).toEqual([AGENT_TYPE, chosen, 'high']);
});

test("OpenCode's steps add up to one turn", () => {
  expect(readOpencode(RECORDED)).toMatchObject({
    reply: 'Hello',
    calls: [{ name: 'bash', output: 'hi\n' }],
    usage: { inputTokens: 240, outputTokens: 14, costUsd: 0 },
    fault: undefined,
  });
});

const step = (reason, output = 5) => ({
  type: 'step_finish',
  part: { reason, tokens: { input: 1, output, reasoning: 0, cache: { read: 0, write: 0 } } },
});
const START = { type: 'step_start' };
const said = (text) => ({ type: 'text', part: { text, messageID: 'one' } });
const refused = { callID: '1', tool: 'write', state: { error: "Model tried to call unavailable tool 'invalid'." } };

test.for([
  ['a restarted stream', [said('The ans'), START, said('The answer.'), step('stop')], { reply: 'The answer.' }],
  ['a stream that just ends', [said('The ans'), step('unknown')], { fault: { cause: 'unreachable' } }],
  [
    'a filtered answer',
    [step('content-filter'), { type: 'error', error: { name: 'ContentFilterError' } }],
    { fault: { isModelsOwn: true } },
  ],
  ['an empty answer', [step('stop', 0)], { texts: [''] }],
  ['an answer that it did not print', [step('stop')], { texts: [] }],
  ['a refused call', [{ type: 'tool_use', part: refused }], { calls: [{ denied: true }] }],
  ['a call under a new name', [{ type: 'action', part: refused }], { calls: [{ name: 'action' }] }],
])('OpenCode: %s', ([, lines, outcome]) => {
  expect(readOpencode([START, ...lines])).toMatchObject(outcome);
});

test('an OpenCode run that ends on a tool call has no answer', () => {
  expect(readOpencode(RECORDED.slice(0, 3)).fault.message).toContain('before it had answered');
});

test.for([
  ['APIError', 401, 'login'],
  ['APIError', 429, 'limit'],
  ['APIError', 529, 'overloaded'],
  ['APIError', undefined, 'unreachable'],
  ['ProviderAuthError', undefined, 'login'],
  ['UnknownError', undefined, 'failed'],
])("OpenCode's %s with status %s is %s", ([name, statusCode, cause]) => {
  const error = { type: 'error', error: { name, data: { message: 'No.', statusCode } } };
  expect(readOpencode([...RECORDED.slice(0, 3), error]).fault).toEqual({ cause, message: 'No.' });
});

test.for([
  ['Rate limit "a" exceeded.', 'limit'],
  ['Overloaded', 'overloaded'],
  ['Cannot connect to API', 'unreachable'],
])("OpenCode's log shows a retry after %s", ([message, cause]) => {
  const error = JSON.stringify(`AI_APICallError: ${message}`);
  const line = `level=ERROR message="stream error" providerID=anthropic small=false mode=primary error.error=${error}`;
  expect(readOpencodeLog(line)).toEqual([{ type: 'retry', fault: { cause, message } }]);
});

test("an agent's tools never widen the level on OpenCode, and what is not kept is named", () => {
  const tools = ['Grep', 'Write', 'Bash(git log:*)', 'Read(docs/**)'];
  const shared = { '*': 'deny', grep: 'allow' };
  expect(buildRules({ permission: 'read-only', tools })).toEqual({ ...shared, external_directory: { '*': 'deny' } });
  expect(buildRules({ permission: 'yolo', tools })).toEqual({
    ...shared,
    edit: 'allow',
    bash: { '*': 'deny', 'git log *': 'allow' },
    external_directory: 'allow',
  });
  expect(listUnenforced({ permission: 'yolo', tools }).join()).toMatch(/Read\(docs.*Write and Edit/);
});

test("OpenCode's servers are found in files with a BOM, comments and trailing commas", () => {
  const { root } = openLab();
  put(join(root, 'opencode.json'), '\uFEFF{\r\n// Ours.\r\n"mcp": { "above": {}, },\r\n}');
  put(join(root, 'app/.opencode/opencode.jsonc'), '{ "mcp": { "here": {} } }');
  const env = { XDG_CONFIG_HOME: root, OPENCODE_CONFIG_CONTENT: '{ "model": "a/b", "mcp": { "inline": {} } }' };
  const off = { enabled: false };
  expect(readConfigWithoutServers(join(root, 'app'), env)).toMatchObject({
    model: 'a/b',
    mcp: { above: off, here: off, inline: off },
  });
});
