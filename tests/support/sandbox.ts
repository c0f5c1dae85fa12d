// A scratch HOME and workspace in which the real CLIs talk only to the scripted model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { shellWord } from '../../scripts/workspace/text.ts';
import { configureCodex, configureGemini } from './logins.ts';
import { startModel } from './model.ts';
import { BIN, clonePack, put, ROOT } from './pack.ts';

export const CLIS = join(ROOT, 'tests/node_modules/.bin');
const OLDER_CLIENT = join(ROOT, 'tests/older-client/node_modules/.bin');

/** Gemini ends before optimised code could pay for its compiling, which doubles the cost of a run that uses its shell. */
const SHORT_LIVED = '--no-opt --liftoff-only --wasm-lazy-compilation';

/** Gemini takes as long to print its version as to answer, so it is asked once in a run of the tests. */
function wrapGemini(root) {
  const gemini = `node ${SHORT_LIVED} ${shellWord(join(ROOT, 'tests/support/cached-gemini.cjs'))}`;
  return `#!/bin/sh
[ "$1" = --version ] || exec ${gemini} "$@"
answer=${shellWord(join(process.env.AGENTSPAWN_TEST_SHARED ?? root, 'gemini-version'))}
[ -s "$answer" ] || { ${gemini} --version > "$answer.$$" && mv "$answer.$$" "$answer"; }
exec cat "$answer"
`;
}

function environment(root, url) {
  // Node's own folder may hold the developer's CLIs, so only node and npm are linked from it.
  mkdirSync(join(root, 'bin'));
  symlinkSync(process.execPath, join(root, 'bin/node'));
  const npm = process.env.PATH.split(':')
    .map((dir) => join(dir, 'npm'))
    .find(existsSync);
  symlinkSync(realpathSync(npm), join(root, 'bin/npm'));
  put(join(root, 'clis/gemini'), wrapGemini(root), 0o755);
  return {
    HOME: join(root, 'home'),
    TMPDIR: join(root, 'tmp'),
    LANG: 'C.UTF-8',
    PATH: `${join(root, 'bin')}:${join(root, 'clis')}:${CLIS}:/usr/bin:/bin`,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy',
    SCRIPTED_KEY: 'dummy',
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: 'dummy',
    // Otherwise Gemini starts twice.
    GEMINI_CLI_NO_RELAUNCH: 'true',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    // Lets Claude Code bypass permissions as root, which CI is.
    IS_SANDBOX: '1',
  };
}

/** `pack` makes the workspace a clone, and `bare` one without the built program. */
export async function openSandbox({ pack = false, bare = false } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'spawn-test-')));
  const model = await startModel();
  const env = environment(root, model.url);
  const workspace = join(root, 'my factory');
  for (const dir of [env.HOME, env.TMPDIR, join(workspace, 'generated-agents')]) mkdirSync(dir, { recursive: true });
  configureCodex(env.HOME, model.url);
  configureGemini(env.HOME);
  if (pack || bare) clonePack(workspace, { bare });
  const children = new Set();
  const projects = {};

  const box = {
    root,
    model,
    env,
    workspace,
    home: env.HOME,
    beforeClose: [],
    bin: pack || bare ? join(workspace, 'bin/agentspawn') : BIN,

    /** Paths are relative to the workspace. */
    path: (path) => resolve(box.workspace, path),
    put: (path, content, mode?) => put(box.path(path), content, mode),
    read: (path) => readFileSync(box.path(path), 'utf8'),
    has: (path) => existsSync(box.path(path)),

    /** Accepts Claude Code's trust dialog for a folder, as its user would. */
    trust(dir) {
      projects[dir] = { hasTrustDialogAccepted: true };
      const customApiKeyResponses = { approved: ['dummy'] };
      put(join(env.HOME, '.claude.json'), { hasCompletedOnboarding: true, customApiKeyResponses, projects });
    },

    /** From now on `claude` is the oldest version that the tests drive. */
    useOlderClient() {
      env.PATH = `${OLDER_CLIENT}:${env.PATH}`;
    },

    /** From now on `gemini` starts as it does for a user, without the stored code. */
    useUncachedGemini() {
      rmSync(join(root, 'clis/gemini'));
    },

    /** Gives the child at once, and its end as `done`. */
    start([command, ...args], { cwd = box.workspace, input = '', env: extra = {} } = {}) {
      const child = spawn(command, args, { cwd, env: { ...env, ...extra } });
      const output = { stdout: '', stderr: '' };
      for (const name of Object.keys(output))
        child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
      child.stdin.on('error', () => undefined);
      if (input !== null) child.stdin.end(input);
      children.add(child);
      return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
    },

    /** The same on a pseudo-terminal, which stays open for typing. */
    inTerminal(argv, options?) {
      const script =
        process.platform === 'darwin' ? ['/dev/null', ...argv] : ['-ec', argv.map(shellWord).join(' '), '/dev/null'];
      return box.start(['script', '-q', ...script], { input: null, ...options });
    },

    run: (argv, options?) => box.start(argv, options).done,

    async agentspawn(args, options?) {
      const result = await box.run([box.bin, ...(Array.isArray(args) ? args : args.split(' '))], options);
      return { ...result, json: result.stdout.startsWith('{') ? JSON.parse(result.stdout) : undefined };
    },

    async close() {
      await Promise.all(box.beforeClose.map((close) => close()));
      for (const child of children) child.kill();
      model.close();
      await rm(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  box.trust(workspace);
  return box;
}
