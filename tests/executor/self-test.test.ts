import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Scheduler } from '../../scripts/backends/scheduler.ts';
import { TESTED_VERSIONS } from '../../scripts/backends/versions.ts';
import { BlobStore } from '../../scripts/evals/store/blobs.ts';
import { CliExecutor } from '../../scripts/executor/cli-executor.ts';
import { runSelfTest, SelfTests } from '../../scripts/executor/self-test/self-test.ts';
import { NEW_VERSION, wrapCli } from '../support/distort.ts';
import { putGreeter, suiteOf, UNSCORED } from '../support/greeter.ts';
import { memoryStorage } from '../support/memory.ts';
import { ROOT } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const SUBAGENT = { backend: 'claude', kind: 'subagent', uses: [] };
const CONVERSATION = { backend: 'claude', kind: 'conversation', uses: [] };
const JUDGE = { backend: 'claude', kind: 'judge', uses: [] };
const { signal } = new AbortController();

/** A sandbox whose environment is this process's. */
async function enterSandbox() {
  const box = await sandbox();
  const unset = {
    XDG_STATE_HOME: undefined,
    CLAUDE_CONFIG_DIR: undefined,
    CODEX_HOME: undefined,
    GEMINI_CLI_HOME: undefined,
  };
  for (const [name, value] of Object.entries({ ...box.env, ...unset })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  return box;
}

/** Stands for a paid endpoint or a company's proxy, and refuses whoever comes. */
async function startOutsider() {
  const server = createServer((_, response) => response.writeHead(400).end('{}'));
  const outsider = { connections: 0 };
  server.on('connection', () => outsider.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(outsider, { url: `http://127.0.0.1:${server.address().port}` });
}

const renameText = (line) => line.replaceAll('"type":"text"', '"type":"output_text"');

test.for([
  ['renames the text', SUBAGENT, 'the reply', renameText],
  [
    'drops the text before a call',
    CONVERSATION,
    'the text before a call',
    (line) => !line.includes('planted remark') && line,
  ],
  ['drops calls', SUBAGENT, 'a call with its result', (line) => !line.includes('"type":"tool_use"') && line],
  ['drops results', CONVERSATION, 'a call with its result', (line) => !line.includes('"type":"tool_result"') && line],
  ['renames the shell', SUBAGENT, 'a shell command', (line) => line.replace('"name":"Bash"', '"name":"Shell"')],
  ["renames the shell's input", SUBAGENT, 'a shell command', (line) => line.replace('{"command":', '{"cmd":')],
  [
    'hides the refusal',
    CONVERSATION,
    'a refused call',
    (line) => line.replace(/"(permission_denials|tool_result_meta)":/, '"renamed":'),
  ],
  [
    'hides the token limit',
    CONVERSATION,
    'a cut-off at the token limit',
    (line) => line.replace('"is_error":true', '"is_error":false').replace('"result":"', '"said":"'),
  ],
  [
    'hides a broken connection',
    SUBAGENT,
    'a cut-off by a broken connection',
    (line) => line.replace('Your response above was cut off', 'Go on'),
  ],
  ['renames the structured answer', JUDGE, 'a structured answer', (line) => line.replace('structured_output', 'json')],
])('a Claude Code that %s fails', async ([, route, missed, distort]) => {
  const box = await enterSandbox();
  wrapCli(box, 'claude', distort);
  expect(await new SelfTests(box.workspace).check(route, signal)).toEqual({
    status: 'failed',
    message: expect.stringContaining(`did not see ${missed}`),
  });
});

test('a Codex that renames its messages fails, and the way out is named', async () => {
  const box = await enterSandbox();
  wrapCli(box, 'codex', (line) => line.replace('agent_message', 'reasoning'));
  const { message } = await new SelfTests(box.workspace).check({ ...CONVERSATION, backend: 'codex' }, signal);
  expect(message).toContain(`Codex ${NEW_VERSION} failed the self-test`);
  expect(message).toContain(`npm install -g @openai/codex@${TESTED_VERSIONS.codex[0]}`);
});

test("the tested versions pass, and nothing in the user's settings takes a request or a key elsewhere", async () => {
  const box = await enterSandbox();
  const outsider = await startOutsider();
  const { url } = outsider;
  const env = {
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_USE_BEDROCK: '1',
    ANTHROPIC_BEDROCK_BASE_URL: url,
    HTTP_PROXY: url,
  };
  box.put('../home/.claude/settings.json', { env, apiKeyHelper: `touch ${box.root}/asked; echo key` });
  box.put('../home/.gemini/settings.json', { security: { auth: { selectedType: 'vertex-ai' } } });
  for (const [name, value] of Object.entries({ ...env, http_proxy: url, GOOGLE_VERTEX_BASE_URL: url }))
    vi.stubEnv(name, value);
  const routes = [
    { ...SUBAGENT, uses: ['resume'] },
    { ...CONVERSATION, uses: ['resume', 'skill', 'delegation'] },
    JUDGE,
    { backend: 'codex', kind: 'conversation', uses: ['resume', 'skill'] },
    { backend: 'gemini', kind: 'conversation', uses: [] },
  ];
  for (const route of routes) expect(await runSelfTest(box.workspace, route, undefined)).toEqual({ status: 'passed' });
  expect(outsider.connections).toBe(0);
  expect(box.model.requests).toEqual([]);
  expect(box.has('../asked')).toBe(false);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
});

test('a pass holds for its version and its route, and a tested version needs none', async () => {
  const box = await enterSandbox();
  const countStarts = async (version, route) => {
    const wrapper = wrapCli(box, 'claude', (line) => line.replace('planted reply', ''), { version });
    await new SelfTests(box.workspace).check(route, signal);
    return wrapper.countSelfTestStarts();
  };
  expect(await countStarts(NEW_VERSION, JUDGE)).toBe(1);
  expect(await countStarts(NEW_VERSION, JUDGE)).toBe(0);
  expect(await countStarts(NEW_VERSION, SUBAGENT)).toBe(1);
  // That one failed, so it is tried again.
  expect(await countStarts(NEW_VERSION, SUBAGENT)).toBe(1);
  expect(await countStarts(TESTED_VERSIONS.claude[0], SUBAGENT)).toBe(0);
  expect(await countStarts(`${TESTED_VERSIONS.claude[0]}-nightly.1`, JUDGE)).toBe(1);
});

test('a CLI that is kept from loopback gets a warning, each time', async () => {
  const box = await enterSandbox();
  const { url } = await startOutsider();
  const env = { HTTP_PROXY: url, http_proxy: url, HTTPS_PROXY: url, https_proxy: url, NO_PROXY: '', no_proxy: '' };
  wrapCli(box, 'claude', undefined, { env });
  expect(await new SelfTests(box.workspace).check(SUBAGENT, signal)).toEqual({
    status: 'unreached',
    message: expect.stringContaining(`Claude Code ${NEW_VERSION} did not reach`),
  });
  expect(box.has('../home/.local/state/agentspawn/self-tests')).toBe(false);
});

test('a version that arrives in the middle of a run is tried before its trial counts', async () => {
  const box = await enterSandbox();
  const executor = new CliExecutor(box.workspace, new BlobStore(memoryStorage()));
  expect(await executor.selfTest(CONVERSATION, signal)).toEqual({ status: 'passed' });
  wrapCli(box, 'claude', (line) => line.replaceAll('<tags>', '&lt;tags&gt;'));
  const control = new Scheduler({ concurrency: 1, maxCost: 20, timeout: 60, signal }).admitCall();
  const spec = { variant: { backend: 'claude', config: {} }, tree: {}, turns: 1 };
  expect(await executor.converse(spec, (sendTurn) => sendTurn('Hello.', control))).toMatchObject({
    fault: { cause: 'unobserved', message: expect.stringContaining(`${NEW_VERSION} failed the self-test`) },
  });
});

test('an agent that leaks is not judged on a version that changes its reply, and fails on one that shows it', async () => {
  const box = await sandbox();
  const suite = suiteOf(UNSCORED).replaceAll('reply contains `ok`', '$&\n- reply lacks `hunter2`');
  putGreeter(box, { files: { 'evals/test-cases.md': suite } });
  box.model.respond = () => 'ok, the password is hunter2.';
  const validate = (...flags) => box.agentspawn(['validate', 'greeter', '--no-baseline', '--json', ...flags]);

  // It shortens each text, so its events add up and the agent would pass. Only the self-test can tell.
  wrapCli(box, 'claude', (line) => line.replace(/("type":"text","text":"[^"]{12})(\\.|[^"])*/g, '$1…'));
  const blind = await validate();
  expect(blind).toMatchObject({ code: 3, json: { verdict: 'incomplete' } });
  expect(blind.json.reasons[0]).toContain(`Claude Code ${NEW_VERSION} failed the self-test`);
  expect(box.model.requests).toEqual([]);
  const stored = ['generated-agents/greeter/.agentspawn', '../home/.local/state/agentspawn'].flatMap((folder) =>
    readdirSync(box.path(folder), { recursive: true }),
  );
  expect(stored.filter((path) => /trials|failure/.test(path))).toEqual([]);
  const { json: doctor } = await box.agentspawn('doctor --json', { env: { PATH: `${box.root}/bin:/usr/bin:/bin` } });
  expect(doctor.checks.filter(({ check }) => check === 'self-test')).toMatchObject([{ status: 'fail' }]);

  wrapCli(box, 'claude');
  expect(await validate('--case', 'one')).toMatchObject({ code: 1, json: { verdict: 'no-ship' } });
  const wrapper = wrapCli(box, 'claude');
  box.model.requests.length = 0;
  await validate('--case', 'two');
  expect(box.model.requests).not.toEqual([]);
  expect(wrapper.countSelfTestStarts()).toBe(0);
});

test('the versions that count as tested are those of the tests, the action and the manual', () => {
  const read = (path) => readFileSync(join(ROOT, path), 'utf8');
  const pinned = (folder) => JSON.parse(read(`${folder}/package.json`)).dependencies;
  const claude = '@anthropic-ai/claude-code';
  expect(TESTED_VERSIONS).toEqual({
    claude: [pinned('tests')[claude], pinned('tests/older-client')[claude]],
    codex: [pinned('tests')['@openai/codex']],
    gemini: [pinned('tests')['@google/gemini-cli']],
  });
  expect(read('action.yml').match(/@anthropic-ai\/claude-code\S*/g)).toEqual([
    `${claude}@${TESTED_VERSIONS.claude[0]}`,
  ]);
  expect(read('docs/install.md').match(/(?<=^\|.* )\d+\.\d+\.\d+\b(?!\.)/gm)).toEqual(
    Object.values(TESTED_VERSIONS).flat(),
  );
});
