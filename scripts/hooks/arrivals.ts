import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent, isLitter } from '../workspace/files.ts';
import { AGENTS_FOLDER, PROGRAM_FOLDER } from '../workspace/paths.ts';
import { openFolderMap } from './folder-map.ts';
import { attempt } from './protocol.ts';
import { UNSWEPT } from './zones.ts';

/** Litter is skipped late and nothing is sorted: this runs on every folder of every agent, after every shell call. */
const list = (dir: string): Dirent[] => ifPresent(() => readdirSync(dir, { withFileTypes: true })) ?? [];
const statsOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

/** A move or a hard link keeps the birth time. It shows as a change to the entry, and to its folder, but not to its content. */
export function hasArrived(path: string, since: number): boolean {
  const stats = statsOf(path);
  if (!stats || stats.ctimeMs < since) return false;
  if ((stats.birthtimeMs || stats.ctimeMs) >= since) return true;
  return stats.mtimeMs < since && (statsOf(dirname(path))?.mtimeMs ?? 0) >= since;
}

/** `depth` is 0 in generated-agents/, and 1 in an agent's folder. */
function isSwept(name: string, depth: number): boolean {
  return depth === 0 ? name !== PROGRAM_FOLDER && name !== '.git' : depth > 1 || !UNSWEPT.has(name);
}

/** The files that came into gated parts of generated-agents/ since a time, as steps below it. */
export function arrivalsSince(workspace: string, since: number): string[][] {
  const root = join(workspace, AGENTS_FOLDER);
  const map = openFolderMap(workspace);
  const found: string[] = [];

  /** `dir` lies below the root, and starts and ends with a slash. */
  function walk(dir: string, depth: number, isMovedIn: boolean): void {
    const stats = statsOf(root + dir);
    if (!stats) return;
    const entries = (): Dirent[] => list(root + dir).filter(({ name }) => isSwept(name, depth));
    if (!isMovedIn && stats.ctimeMs < since) {
      const subfolders = (): string[] => entries().flatMap((entry) => (entry.isDirectory() ? entry.name : []));
      for (const name of map.subfoldersOf(dir, stats.ctimeMs, subfolders)) walk(`${dir}${name}/`, depth + 1, false);
      return;
    }
    // A renamed agent brings its own files along; a folder moved into one is new with all that it holds.
    const isNew = isMovedIn || (depth > 1 && hasArrived(root + dir, since));
    for (const entry of entries()) {
      const path = dir + entry.name;
      if (entry.isDirectory()) walk(`${path}/`, depth + 1, isNew);
      else if (!isLitter(entry.name) && (isNew || hasArrived(root + path, since))) found.push(path);
    }
  }
  walk('/', 0, false);
  attempt(map.save);
  return found.map((path) => path.split('/').slice(1));
}
