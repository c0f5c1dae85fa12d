// Claude Code's own sandbox for an agent's shell, and what it shares with the one around a `run` check.
import { existsSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { toolName } from '../formats/tools.ts';
import { listEntries } from '../workspace/files.ts';
import { claudeFolder, isInside, stateFolder } from '../workspace/paths.ts';
import { parseObject } from '../workspace/records.ts';
import { findProgram, run } from './process.ts';

/** What a sandboxed command may do, beside writing in its working folder. */
export interface Sandbox {
  hidden: string[];
  /** Paths inside the hidden folders that can be read after all. */
  readable: string[];
  hosts: string[];
}

/** What a program in PREFIX/bin loads from PREFIX. */
const BESIDE_BIN = ['bin', 'lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'];

/** Claude Code puts sockets in a trial's temporary folder, and a socket's path holds 107 bytes. */
const MAX_TMPDIR_BYTES = 35;

export function hasShell(tools: string[] = []): boolean {
  return tools.some((tool) => ['Bash', 'PowerShell', 'Monitor'].includes(toolName(tool)));
}

const resolveExisting = (paths: string[]): string[] => [
  ...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path))),
];

/** A version manager's `shims` start programs from all over its folder. */
function listInstallation(dir: string): string[] {
  if (basename(dir) === 'bin') return BESIDE_BIN.map((name) => join(dirname(dir), name));
  if (basename(dir) === '.bin') return [dirname(dir)];
  return basename(dir) === 'shims' ? [dir, dirname(dir)] : [dir];
}

/** What the programs on the PATH need from the hidden folders, as with nvm, pyenv, pipx and rustup. */
function listProgramPaths(hidden: string[]): string[] {
  const isHidden = (path: string): boolean => hidden.some((folder) => isInside(folder, path));
  const dirs = resolveExisting((process.env.PATH ?? '').split(delimiter).filter(isAbsolute)).filter(isHidden);
  const links = dirs.flatMap((dir) =>
    listEntries(dir).flatMap((entry) => (entry.isSymbolicLink() ? join(dir, entry.name) : [])),
  );
  const linked = resolveExisting(links).flatMap((file) =>
    basename(dirname(file)) === 'bin' ? listInstallation(dirname(file)) : file,
  );
  const paths = resolveExisting([...dirs.flatMap(listInstallation), ...linked, join(homedir(), '.rustup')]);
  return keepOutermost(paths.filter((path) => isHidden(path) && !hidden.some((folder) => isInside(path, folder))));
}

function keepOutermost(paths: string[]): string[] {
  return paths.filter((path) => !paths.some((other) => other !== path && isInside(other, path)));
}

/** Hides the user's own folders, and these. */
export function planSandbox(folders: string[]): Omit<Sandbox, 'hosts'> {
  const own = [homedir(), stateFolder(), claudeFolder(), process.env.XDG_CONFIG_HOME, process.env.XDG_RUNTIME_DIR];
  const hidden = resolveExisting([...own.flatMap((path) => path || []), ...folders]).filter((path) => path !== '/');
  return { hidden: keepOutermost(hidden), readable: listProgramPaths(hidden) };
}

/** With `failIfUnavailable`, no command of a turn runs outside the sandbox. */
export function buildSandboxSettings({ hidden, readable, hosts }: Sandbox, secrets: string[]): object {
  return {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    autoAllowBashIfSandboxed: false,
    filesystem: { denyRead: hidden, allowRead: readable },
    // On Linux a command has a loopback of its own for its servers. On macOS it needs the machine's.
    network: { allowedDomains: hosts, ...(process.platform === 'darwin' && { allowLocalBinding: true }) },
    credentials: { envVars: secrets.map((name) => ({ name, mode: 'deny' })) },
  };
}

/** Claude Code adds the lists in a folder's settings to ours, so those could open the sandbox. */
export function widensSandbox(settings: string): boolean {
  const { sandbox, permissions } = Object(parseObject(settings));
  const { enabled, failIfUnavailable, allowUnsandboxedCommands, autoAllowBashIfSandboxed, ...rest } = Object(sandbox);
  const outside = /^(WebFetch\(domain:|(Edit|Write)\((\/\/|~|\/?\.\.))/;
  return (
    Object.keys(rest).length > 0 ||
    permissions?.additionalDirectories?.length > 0 ||
    [permissions?.allow].flat().some((rule) => outside.test(rule))
  );
}

/** Why this machine cannot run a sandbox, with the fix. Nothing when it can. */
export async function diagnoseSandbox(): Promise<string | undefined> {
  if (process.platform === 'darwin')
    return findProgram('sandbox-exec') ? undefined : 'sandbox-exec is not on the PATH.';
  if (process.platform !== 'linux') return 'It needs Linux, WSL 2 or macOS.';
  const missing = ['bwrap', 'socat'].filter((program) => !findProgram(program));
  if (missing.length > 0)
    return `The PATH does not have ${missing.join(' and ')}. Install the packages bubblewrap and socat.`;
  if (Buffer.byteLength(realpathSync(tmpdir())) > MAX_TMPDIR_BYTES)
    return `Its sockets need a temporary folder with a path of at most ${MAX_TMPDIR_BYTES} characters. Set TMPDIR to one.`;
  const trial = 'bwrap --unshare-user --unshare-net --unshare-pid --ro-bind / / --dev /dev --proc /proc /bin/sh -c :';
  const { code, stderr } = await run(trial.split(' '));
  return code === 0
    ? undefined
    : `bubblewrap cannot make namespaces here (${stderr.trim()}). Allow unprivileged user namespaces.`;
}
