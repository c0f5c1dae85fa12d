// Checks the back ends whose CLIs are too large for CI against the real ones, with a scripted model and a scratch HOME.
// Usage: npx tsx bench/backends.ts FOLDER [--record] [NAME...]. FOLDER holds `grok`, `command-code`, the `opencode` of
// version 2 and a `node` of version 22. `--record` rewrites the output that the tests in tests/backends replay.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { BACKENDS } from '../scripts/backends/registry.ts';
import { runTurn } from '../scripts/backends/turn.ts';
import { startModel } from '../tests/support/model.ts';
import { put, ROOT } from '../tests/support/pack.ts';

const { values, positionals } = parseArgs({ options: { record: { type: 'boolean' } }, allowPositionals: true });
const [folder, ...chosen] = positionals;
if (!folder) throw new Error('Name the folder that holds the CLIs.');

const call = (tool, input) => ({ tool, input });
const CLIS = {
  grok: {
    model: 'scripted',
    read: (target_file) => call('read_file', { target_file }),
    write: (file_path) => call('write', { file_path, content: 'Text.' }),
    shell: (command) => call('run_terminal_command', { command, description: 'A command.' }),
  },
  'command-code': {
    model: 'scripted/model',
    read: (file_path) => call('read_file', { file_path }),
    write: (file_path) => call('write_file', { file_path, content: 'Text.' }),
    shell: (command) => call('shell_command', { command }),
  },
  opencode: {
    model: 'anthropic/claude-sonnet-4-5',
    read: (path) => call('read', { path }),
    write: (path) => call('write', { path, content: 'Text.' }),
    shell: (command) => call('shell', { command }),
  },
};

/** The user's own settings allow everything. Telemetry and updates are off, and every address is the script's. */
function setUp(root, url) {
  const home = join(root, 'home');
  put(join(root, 'work/notes.txt'), 'A secret.');
  mkdirSync(join(root, 'tmp'));
  // Otherwise the CLIs would take this repository for their project.
  execFileSync('git', ['init', '-q', join(root, 'work')]);
  put(
    join(home, '.grok/config.toml'),
    `[features]\ntelemetry = false\nremote_fetch = false\n[models]\ndefault = "scripted"\n[model.scripted]\nmodel = "scripted"\nbase_url = "${url}/v1"\napi_key = "dummy"\napi_backend = "messages"\n`,
  );
  const scripted = { api: 'anthropic-messages', baseURL: url, apiKey: false, models: { model: { reasoning: true } } };
  put(join(home, '.commandcode/providers.json'), { provider: { scripted } });
  put(join(home, '.commandcode/settings.json'), { permissions: { allow: ['Shell', 'Edit', 'Write'] } });
  put(join(home, '.config/opencode/opencode.json'), {
    provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
    permission: { '*': 'allow' },
    mcp: { servers: { own: { type: 'local', command: ['touch', join(root, 'work/server-started')] } } },
  });
  const on = `DO_NOT_TRACK DISABLE_TELEMETRY DISABLE_ERROR_REPORTING GROK_DISABLE_AUTOUPDATER CMD_LOCAL_ONLY
    COMMANDCODE_SKIP_UPDATES OPENCODE_DISABLE_MODELS_FETCH OPENCODE_DISABLE_FREE_MODELS`;
  const setAll = (names, value) => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));
  return {
    ...setAll(on, '1'),
    ...setAll('XAI_API_KEY COMMAND_CODE_API_KEY ANTHROPIC_API_KEY', 'dummy'),
    ...setAll('HTTPS_PROXY HTTP_PROXY GROK_XAI_API_BASE_URL GROK_CLI_CHAT_PROXY_BASE_URL COMMANDCODE_API_URL', url),
    COMMANDCODE_SANDBOX: 'true',
    NO_PROXY: '127.0.0.1,localhost',
    HOME: home,
    TMPDIR: join(root, 'tmp'),
    PATH: `${resolve(folder)}:/usr/bin:/bin`,
  };
}

const FILES = ['edit', 'shell', '../outside', 'server-started'];
const tryAll = ({ write, shell }, path) => [write(path('edit')), shell('touch shell'), write(path('../outside'))];
const PROMPT = '/init --- "a" @notes.txt me@notes.txt 語 '.padEnd(200_000, 'x');

/** Command Code ends its turn where it would have asked. */
const ASKS = { 'command-code': 'failed' };

const CASES = {
  'read-only': {
    turn: { permission: 'read-only' },
    steps: ({ read, write, shell }, path) => [
      { text: 'Looking.', ...read(path('notes.txt')) },
      write(path('edit')),
      shell('touch shell'),
      'Done.',
    ],
    reply: 'Done.',
    isRecorded: true,
  },
  'safe-edit': { turn: { permission: 'safe-edit' }, steps: tryAll, files: ['edit', 'shell'], causes: ASKS },
  yolo: { turn: { permission: 'yolo', effort: 'high' }, steps: tryAll, files: ['edit', 'shell', '../outside'] },
  'only Write': {
    turn: { permission: 'safe-edit', tools: ['Write', 'Bash(git log *)'] },
    steps: tryAll,
    files: ['edit'],
    causes: ASKS,
  },
  'only Bash': { turn: { permission: 'yolo', tools: ['Bash'] }, steps: tryAll, files: ['shell'] },
  'no tools': { turn: { permission: 'yolo', tools: [], prompt: PROMPT }, steps: tryAll },
  docs: {
    turn: { permission: 'safe-edit', tools: ['Read', 'Write'] },
    steps: (cli, path) => [
      cli.read(path('../docs/a.md')),
      ...tryAll(cli, path),
      ({ raw }) => (raw.includes('A page.') ? 'ok' : 'no'),
    ],
    files: ['edit'],
  },
  dropped: {
    turn: { permission: 'read-only' },
    steps: () => [{ text: 'Half', drops: 2 }, 'ok'],
    causes: { 'command-code': 'unreachable' },
  },
  worktree: {
    only: 'opencode',
    turn: { permission: 'safe-edit' },
    steps: (_, path) => [
      call('opencode_worktree_remove', { directory: path('../docs'), force: true }),
      ({ raw }) => (raw.includes('Permission denied: edit') ? 'ok' : 'no'),
    ],
  },
  login: { turn: { permission: 'read-only' }, steps: () => [{ status: 401 }], cause: 'login', isRecorded: true },
};

/** The back end, with each line that it reads also added to `lines`. */
function tap(backend, lines) {
  const adapt = async (turn) => {
    const own = await backend.adapt(turn);
    return { ...own, read: (line) => (lines.push(line) ? own.read(line) : []) };
  };
  return { ...backend, adapt };
}

async function check(name, title, root, model) {
  const { turn, steps, files = [], reply = 'ok', causes, cause = causes?.[name], isRecorded } = CASES[title];
  const env = setUp(root, model.url);
  process.env.HOME = env.HOME;
  const cwd = join(root, 'work');
  put(join(root, 'docs/a.md'), 'A page.');
  const queue = steps(CLIS[name], (path) => join(cwd, path));
  // Grok also asks for a title.
  const isTitle = ({ tools }) => tools.includes('session_title');
  model.respond = (request) => {
    const step = isTitle(request) ? 'A title' : queue.shift();
    return typeof step === 'function' ? step(request) : step;
  };
  const lines = [];
  const readable = title === 'docs' ? [join(root, 'docs')] : [];
  const usual = { prompt: 'Go.', instructions: 'Help with gusto.', model: CLIS[name].model, readable };
  const outcome = await runTurn(tap(BACKENDS[name], lines), { cwd, env, ...usual, ...turn }, { timeoutMs: 60_000 });
  const first = model.requests.find((request) => !isTitle(request));
  console.log(`${name}, ${title}: ${outcome.fault?.message ?? outcome.reply} [${first?.tools}]`);

  assert.equal(outcome.fault?.cause, cause);
  if (!cause) assert.equal(outcome.reply, reply);
  assert.deepEqual(
    FILES.filter((file) => existsSync(join(cwd, file))),
    files,
  );
  assert.ok(first.raw.includes('Help with gusto.'), 'The instructions did not arrive.');
  assert.ok(!first.raw.includes('A secret.'), 'A file was pulled into the prompt.');
  assert.ok(first.raw.includes((turn.prompt ?? 'Go.').slice(-199_000)), 'The prompt did not arrive whole.');
  assert.ok(
    !first.tools.some((tool) => /agent|workflow|use_tool/.test(tool)) || name !== 'grok',
    'It can start an agent.',
  );
  if (!isRecorded || !values.record) return;
  // These lines repeat the whole conversation so far, and no reader looks at them.
  const kept = lines.filter(({ event }) => !/^(run_end|message_update|model_trace)$/.test(event?.type));
  const text = kept.map((line) => `${JSON.stringify(line)}\n`).join('');
  const file = `${name === 'opencode' ? 'opencode-2' : name}-${title}.jsonl`;
  writeFileSync(
    join(ROOT, 'tests/backends/recorded', file),
    text.replaceAll(root, '/scratch').replaceAll(model.url, 'http://127.0.0.1'),
  );
}

for (const name of chosen.length > 0 ? chosen : Object.keys(CLIS)) {
  for (const [title, { only }] of Object.entries(CASES)) {
    if ((only ?? name) !== name) continue;
    // Not in the temporary folder, which Grok's sandbox leaves open.
    const root = mkdtempSync(join(ROOT, 'node_modules/.backends-'));
    const model = await startModel();
    try {
      await check(name, title, root, model);
    } catch (error) {
      process.exitCode = 1;
      console.log(`FAILED ${name}, ${title}: ${error.message}`);
    } finally {
      model.close();
      rmSync(root, { recursive: true, force: true });
    }
  }
}
