import { type Dirent, lstatSync, readdirSync, readFileSync, type Stats } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { ifPresent, isLitter } from '../workspace/files.ts';
import { AGENTS_FOLDER, PROGRAM_FOLDER, resolveWritePath } from '../workspace/paths.ts';
import { storePath, writeToStore } from '../workspace/store.ts';
import { attempt } from './protocol.ts';
import { UNSCANNED } from './zone-table.ts';

const SEEN = 'folders.json';

const list = (dir: string): Dirent[] => ifPresent(() => readdirSync(dir, { withFileTypes: true })) ?? [];
export const readStats = (path: string): Stats | undefined =>
  ifPresent(() => lstatSync(path, { throwIfNoEntry: false }));

/** A move or a hard link keeps the birth time. It shows as a change to the entry, and to its folder, but not to its content. */
export function isCreatedSince(path: string, since: number): boolean {
  const stats = readStats(path);
  if (!stats || stats.ctimeMs < since) return false;
  if ((stats.birthtimeMs || stats.ctimeMs) >= since) return true;
  return stats.mtimeMs < since && (readStats(dirname(path))?.mtimeMs ?? 0) >= since;
}

/** `depth` is 0 in generated-agents/, and 1 in an agent's folder. */
function isScanned(name: string, depth: number): boolean {
  return depth === 0 ? name !== PROGRAM_FOLDER && name !== '.git' : depth > 1 || !UNSCANNED.has(name);
}

/**
 * The files that came into gated parts of generated-agents/ since a time, as steps below it. Each scan stores the
 * change time of every folder, so the next one lists only those that have changed.
 */
export function findCreatedFiles(workspace: string, since: number): string[][] {
  const root = resolveWritePath(join(workspace, AGENTS_FOLDER));
  const seen =
    attempt(() => new Map<string, number>(JSON.parse(readFileSync(storePath(workspace, SEEN), 'utf8')))) ?? new Map();
  const found = new Set<string>();
  let hasNews = false;

  /** `dir` is empty for the root, and otherwise starts with a slash. */
  function visit(dir: string, isMovedIn = false): void {
    const stats = readStats(root + dir);
    if (stats && !isMovedIn && stats.ctimeMs === seen.get(dir) && stats.ctimeMs < since) return;
    hasNews = true;
    seen.delete(dir);
    if (!stats?.isDirectory() || resolveWritePath(root + dir) !== (root + dir).replaceAll('/', sep)) return;
    // A folder that changed during the call may change again within the same tick of the clock.
    const isTouched = stats.ctimeMs >= since;
    seen.set(dir, isTouched ? 0 : stats.ctimeMs);
    const depth = dir.split('/').length - 1;
    // A renamed agent brings its own files along; a folder moved into one is new with all that it holds.
    const isNew = isMovedIn || (depth > 1 && isCreatedSince(root + dir, since));
    for (const entry of list(root + dir).filter(({ name }) => isScanned(name, depth))) {
      const path = `${dir}/${entry.name}`;
      if (entry.isDirectory()) {
        if (isNew || !seen.has(path)) visit(path, isNew);
      } else if (!isLitter(entry.name) && (isNew || (isTouched && isCreatedSince(root + path, since)))) found.add(path);
    }
  }
  for (const dir of ['', ...seen.keys()]) visit(dir);
  if (hasNews) attempt(() => writeToStore(workspace, SEEN, JSON.stringify([...seen])));
  return [...found].map((path) => path.split('/').slice(1));
}
