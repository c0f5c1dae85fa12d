import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent, isLitter } from '../workspace/files.ts';
import { AGENTS_FOLDER } from '../workspace/paths.ts';
import { zoneOf } from './zones.ts';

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

/** Notes, evals and records are no business of the sweep, and may be large. `depth` is 0 in generated-agents/. */
function isSkipped(name: string, depth: number): boolean {
  if (depth === 0) return name.startsWith('.');
  return depth === 1 && (name === '.git' || ['open', 'program'].includes(zoneOf([name])));
}

function walk(dir: string, steps: string[], since: number, found: string[][], isMovedIn = false): void {
  const stats = statsOf(dir);
  if (!stats) return;
  const isTouched = isMovedIn || stats.ctimeMs >= since;
  // Where a file system counts subfolders in the link count, 2 means that there are none to look into.
  if (!isTouched && stats.nlink === 2) return;
  // A renamed agent brings its own files along; a folder moved into one is new with all that it holds.
  const isNew = isMovedIn || (isTouched && steps.length > 1 && hasArrived(dir, since));
  for (const entry of list(dir)) {
    if (isSkipped(entry.name, steps.length)) continue;
    const path = `${dir}/${entry.name}`;
    if (entry.isDirectory()) walk(path, [...steps, entry.name], since, found, isNew);
    else if (isTouched && !isLitter(entry.name) && (isNew || hasArrived(path, since)))
      found.push([...steps, entry.name]);
  }
}

/** The files that came into gated parts of generated-agents/ since a time, as steps below it. */
export function arrivalsSince(workspace: string, since: number): string[][] {
  const found: string[][] = [];
  walk(`${join(workspace, AGENTS_FOLDER)}/.`, [], since, found);
  return found;
}
