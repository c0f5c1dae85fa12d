import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent, isLitter } from '../workspace/files.ts';
import { AGENTS_FOLDER, PROGRAM_FOLDER } from '../workspace/paths.ts';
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

/** The files that came into gated parts of generated-agents/ since a time, as steps below it. */
export function arrivalsSince(workspace: string, since: number): string[][] {
  const root = join(workspace, AGENTS_FOLDER, '/');
  const found: string[] = [];

  /** `dir` ends in a slash. `depth` is 0 in generated-agents/, and 1 in an agent's folder. */
  function walk(dir: string, depth: number, isMovedIn: boolean): void {
    const stats = statsOf(dir);
    if (!stats) return;
    const isTouched = isMovedIn || stats.ctimeMs >= since;
    // Where a file system counts subfolders in the link count, 2 means that there are none to look into.
    if (!isTouched && stats.nlink === 2) return;
    // A renamed agent brings its own files along; a folder moved into one is new with all that it holds.
    const isNew = isMovedIn || (isTouched && depth > 1 && hasArrived(dir, since));
    for (const entry of list(dir)) {
      const { name } = entry;
      if (depth === 0 ? name === PROGRAM_FOLDER || name === '.git' : depth === 1 && UNSWEPT.has(name)) continue;
      if (entry.isDirectory()) walk(`${dir}${name}/`, depth + 1, isNew);
      else if (isTouched && !isLitter(name) && (isNew || hasArrived(dir + name, since))) found.push(dir + name);
    }
  }
  walk(root, 0, false);
  return found.map((path) => path.slice(root.length).split('/'));
}
