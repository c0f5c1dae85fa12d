import { cpSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { ifPresent } from '../workspace/files.ts';
import { isInside } from '../workspace/paths.ts';
import type { Step } from './plan.ts';

const draftPath = (file: string): string => `${file}.${process.pid}.new~`;
const formerPath = (file: string): string => `${file}.${process.pid}.old~`;

const isForeign = ({ action }: Step): boolean => action === 'conflict' || action === 'replace';

function pruneEmpty(dir: string, roots: string[]): void {
  const isBelowRoot = !roots.includes(dir) && roots.some((root) => isInside(root, dir));
  if (!isBelowRoot || ifPresent(() => readdirSync(dir))?.length !== 0) return;
  try {
    rmdirSync(dir);
  } catch {
    // A link to a folder is the user's own.
    return;
  }
  pruneEmpty(dirname(dir), roots);
}

function backupPath(backups: string, file: string): string {
  return join(backups, file.replace(/^(\w):/, '$1'));
}

/**
 * Does every step or none. New content is first written beside its place, so that a full disk or a locked folder
 * shows before anything changes; then all is swapped in by renames, which are undone if one fails.
 * A conflict is overwritten here, after a copy goes below `backups`; the copies' paths are the result.
 */
export function applySteps(steps: Step[], { backups, roots }: { backups: string; roots: string[] }): string[] {
  const dated = join(backups, new Date().toISOString().replaceAll(':', '-'));
  const changing = steps.filter(({ action }) => action !== 'keep' && action !== 'leave');
  const undo: (() => void)[] = [];
  const move = (from: string, to: string): void => {
    renameSync(from, to);
    undo.push(() => renameSync(to, from));
  };
  try {
    for (const { file } of changing.filter(isForeign))
      cpSync(file, backupPath(dated, file), { recursive: true, verbatimSymlinks: true });
    for (const { file, content, executable } of changing) {
      if (content === undefined) continue;
      const made = mkdirSync(dirname(file), { recursive: true });
      undo.push(() => rmSync(made ?? draftPath(file), { recursive: true, force: true }));
      writeFileSync(draftPath(file), content, { mode: executable ? 0o755 : 0o644 });
    }
    for (const { action, file, content } of changing) {
      if (action !== 'create') move(file, formerPath(file));
      if (content !== undefined) move(draftPath(file), file);
    }
  } catch (error) {
    for (const reverse of undo.toReversed()) reverse();
    throw new Failure(
      'unfinished',
      `Nothing was changed, because a write failed: ${errorMessage(error)}. Fix that and try again.`,
    );
  }
  for (const { action, file } of changing) {
    rmSync(formerPath(file), { recursive: true, force: true });
    if (action === 'remove') pruneEmpty(dirname(file), roots);
  }
  return changing.filter(isForeign).map(({ file }) => backupPath(dated, file));
}
