import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ifPresent } from './files.ts';
import { currentFolder } from './invocation.ts';
import { os } from './lazy.ts';

export const AGENTS_FOLDER = 'generated-agents';
export const PROGRAM_FOLDER = '.agentspawn';

/** Given to the built program by its loader, since the build of a read-only install lies elsewhere. */
declare const __pack: string | undefined;

/** The pack itself. Sources and compiled hooks sit two folders below it. */
export const PACK = typeof __pack === 'string' ? __pack : resolve(__dirname, '../..');

const home = (): string => (process.platform !== 'win32' && process.env.HOME) || os().homedir();

/** The folder and each one above it, nearest first. */
export function foldersUpFrom(dir: string): string[] {
  return dirname(dir) === dir ? [dir] : [dir, ...foldersUpFrom(dirname(dir))];
}

/** The nearest folder at or above `start` that has `generated-agents/`. */
export function findWorkspace(start: string): string | undefined {
  if (existsSync(join(start, AGENTS_FOLDER))) return start;
  return dirname(start) === start ? undefined : findWorkspace(dirname(start));
}

export function currentWorkspace(): string {
  return findWorkspace(currentFolder()) ?? currentFolder();
}

/** Holds the sealing key and what else must outlive a workspace's own files. */
export function stateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(home(), '.local', 'state'), 'agentspawn');
}

/** What an agent's exam must remember on this machine. It goes by name, so that a new checkout finds it too. */
export function examStateFolder(agentName: string): string {
  return join(stateFolder(), 'exams', agentName);
}

export function claudeFolder(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(home(), '.claude'));
}

/** Resolves a path as people write it: absolute, from `~/`, or relative to `base`. */
export function resolveFrom(base: string, path: string): string {
  return /^~([/\\]|$)/.test(path) ? join(home(), path.slice(1)) : resolve(base, path);
}

export function resolveHere(path: string): string {
  return resolve(currentFolder(), path);
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** Where a write to `path` would land, also when it does not exist yet or is a link to something that does not. */
export function resolveWritePath(path: string, links = 0): string {
  if (existsSync(path)) return realpathSync.native(path);
  if (dirname(path) === path) return path;
  const parent = resolveWritePath(dirname(path), links);
  const file = join(parent, basename(path));
  const isLink = links < 40 && ifPresent(() => lstatSync(file, { throwIfNoEntry: false }))?.isSymbolicLink();
  return isLink ? resolveWritePath(resolve(parent, readlinkSync(file)), links + 1) : file;
}

/** A path for a message: relative when it lies below the current folder. */
export function shortPath(path: string): string {
  return isInside(currentFolder(), path) ? relative(currentFolder(), path) || '.' : path;
}
