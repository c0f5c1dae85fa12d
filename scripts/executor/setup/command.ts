// Runs a set-up's command in a home of its own, and explains its failure.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { devNull, homedir } from 'node:os';
import { join } from 'node:path';
import { runConfined } from '../../backends/confine.ts';
import { cleanEnvironment } from '../../backends/environment.ts';
import { type Exit, run } from '../../backends/process.ts';
import type { Sandbox } from '../../backends/sandbox.ts';
import type { SetupSpec } from '../../evals/run/executor.ts';
import { readText } from '../../workspace/files.ts';
import { resolveFrom } from '../../workspace/paths.ts';
import type { Folder } from '../folder.ts';
import { NO_TOKEN, type Registries, stripLogins } from './registries.ts';

export const COMMIT_DATE = 'AGENTSPAWN_COMMIT_DATE';

/** A first install takes far longer than most checks. */
const TIMEOUT_SECONDS = 600;
const KEPT_OUTPUT_CHARS = 2000;
const CERTIFICATE = /-----BEGIN ((?:TRUSTED )?CERTIFICATE)-----[^-]+-----END \1-----/g;
const NEEDS_LOGIN =
  /\b(E401|ENEEDAUTH)\b|\b401\b.*(unauthori[sz]ed|error)|(error|status|HTTP)\W+401\b|^User for \S+:/im;

/** Version managers look for their programs in the home unless told. */
const TOOL_FOLDERS = {
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
  RUSTUP_HOME: '.rustup',
  VOLTA_HOME: '.volta',
};

const FIXED = {
  npm_config_globalconfig: devNull,
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
  PIP_CONFIG_FILE: devNull,
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
};

export interface SetupFailure {
  summary: string;
  output: string;
  fix: string;
}

/** Certificates are copied, since their file may be hidden, or hold a private key as well. */
function prepareEnvironment({ cwd, tmp }: Folder, { npm, variables, certificates }: Registries): NodeJS.ProcessEnv {
  const home = join(tmp, 'home');
  mkdirSync(home);
  const npmrc = Object.entries(npm).map(([key, value]) => `${key}=${value}\n`);
  writeFileSync(join(home, '.npmrc'), npmrc.join(''));
  const copies = Object.entries(certificates).flatMap(([name, path]) => {
    const blocks = readText(resolveFrom(homedir(), path))?.match(CERTIFICATE);
    const copy = join(home, `${name}.pem`);
    if (blocks) writeFileSync(copy, `${blocks.join('\n')}\n`);
    return blocks ? [[name, copy]] : [];
  });
  const tools = Object.entries(TOOL_FOLDERS)
    .map(([name, path]) => [name, process.env[name] ?? join(homedir(), path)] as const)
    .filter(([, path]) => existsSync(path));
  const basics = Object.entries(cleanEnvironment(tmp))
    .filter(([name]) => !/^(XDG|DBUS)_/.test(name))
    .map(([name, value = '']) => [name, /_proxy$/i.test(name) ? value.replace(/^(\w+:\/\/)?.*@/, '$1') : value]);
  // Only what lies in the project's folder is kept.
  const inProject = {
    PIPENV_VENV_IN_PROJECT: '1',
    POETRY_VIRTUALENVS_IN_PROJECT: 'true',
    UV_PYTHON_INSTALL_DIR: join(cwd, '.uv-python'),
  };
  return { ...Object.fromEntries([...basics, ...tools, ...copies]), ...variables, ...FIXED, ...inProject, HOME: home };
}

function suggestFix({ code, overflow }: Exit, output: string, refused: string[]): string {
  if (refused.length > 0)
    return `It was refused a connection to ${refused.join(', ')}. Add what it needs to \`setup-network:\` in the suite.`;
  if (output.includes(NO_TOKEN))
    return `Part of a registry's address looks like a token, so the set-up got ${NO_TOKEN} in its place. Use a mirror that needs none. If it is no secret, write the address in \`setup:\`.`;
  if (NEEDS_LOGIN.test(output))
    return 'A registry asked for a login (401), and a set-up gets none of your tokens or passwords. Use a mirror that needs no login, or put the private packages in the fixture and install them from there.';
  if (code === null && !overflow) return 'Raise `command-timeout:` in the suite.';
  return 'Correct `setup:` in the suite, so that it works in a fresh copy of the starting files.';
}

export async function runSetupCommand(
  { command, timeoutSeconds = TIMEOUT_SECONDS }: SetupSpec,
  folder: Folder,
  {
    sandbox,
    registries,
    date,
    signal,
  }: { sandbox?: Sandbox; registries: Registries; date?: string; signal?: AbortSignal },
): Promise<SetupFailure | undefined> {
  const refused = new Set<string>();
  const argv = ['sh', '-c', command];
  const env = { ...prepareEnvironment(folder, registries), ...(date && { [COMMIT_DATE]: date }) };
  const options = { ...folder, env, signal, timeoutMs: timeoutSeconds * 1000 };
  const proxy = { upstream: registries.upstream, onRefused: (host: string) => refused.add(host) };
  const exit = await (sandbox ? runConfined(argv, sandbox, { ...options, proxy }) : run(argv, options));
  if (exit.code === 0) return undefined;
  const output = exit.stdout + exit.stderr;
  const ending =
    exit.code === null ? `did not finish within ${timeoutSeconds} s.` : `failed with exit code ${exit.code}.`;
  const note = sandbox?.hosts.length === 0 ? ' It has no network until `setup-network:` lists hosts.' : '';
  return {
    summary: `The set-up \`${command}\` ${exit.overflow ?? ending}`,
    output: stripLogins(output.slice(-KEPT_OUTPUT_CHARS)).trim(),
    fix: suggestFix(exit, output, [...refused]) + note,
  };
}
