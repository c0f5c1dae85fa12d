import { cpSync, existsSync, lstatSync, mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { explainError, Failure } from '../workspace/failure.ts';
import { writeInPlace } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { identifySelf } from '../workspace/holder.ts';
import { foldersUpFrom, resolveWritePath } from '../workspace/paths.ts';
import { begin, type Change, commit, draftPath, finish, formerPath, type Journal, undo } from './journal.ts';
import { NOT_A_FILE, presentHash, type Step } from './plan.ts';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

const isForeign = ({ action }: Step): boolean => action === 'conflict' || action === 'replace';

function backupPath(backups: string, file: string): string {
  return join(backups, file.replace(/^(\w):/, '$1'));
}

function planJournal(steps: Step[], dir: string, roots: string[]): Journal {
  const changes = steps.map(({ file, content, isLink }) => ({
    file,
    before: presentHash(file),
    after: content === undefined ? undefined : isLink ? NOT_A_FILE : hash(content),
  }));
  const needed = new Set([dir, ...steps.map(({ file }) => dirname(file))].flatMap(foldersUpFrom));
  const folders = [...needed].filter((folder) => !existsSync(folder)).sort((a, b) => b.length - a.length);
  return { dir, holder: identifySelf(), changes, folders, roots };
}

/** One rename takes such a file from old to new, so it is never missing. Anything else is first moved aside. */
function isOverwritten({ file, before, after }: Change): boolean {
  return before !== undefined && after !== undefined && lstatSync(file).isFile();
}

function writeDrafts(journal: Journal, steps: Step[]): void {
  for (const { file, content, executable, isLink } of steps) {
    if (content === undefined) continue;
    mkdirSync(dirname(file), { recursive: true });
    if (isLink) symlinkSync(content, draftPath(journal, file));
    else writeInPlace(draftPath(journal, file), content, executable ? 0o755 : 0o644);
  }
  for (const { file } of journal.changes.filter(isOverwritten))
    cpSync(file, formerPath(journal, file), { preserveTimestamps: true });
}

function swapIn(journal: Journal): void {
  for (const change of journal.changes) {
    const { file, before, after } = change;
    if (before && !isOverwritten(change)) renameSync(file, formerPath(journal, file));
    if (after) renameSync(draftPath(journal, file), file);
  }
}

/** A signal that has a listener cannot end the process, so `work`, which takes a moment, runs to its end. */
function withoutInterrupts(work: () => void): void {
  const ignore = (): void => undefined;
  for (const name of INTERRUPTS) process.on(name, ignore);
  try {
    work();
  } finally {
    for (const name of INTERRUPTS) process.off(name, ignore);
  }
}

/**
 * Does every step or none. New content is first written beside its place, so that a full disk or a locked folder
 * shows before anything changes; then all is swapped in by renames. The journal lies beside `backups`.
 * A conflict is overwritten here, after a copy goes below `backups`; the copies' paths are the result.
 */
export function applySteps(steps: Step[], { backups, roots }: { backups: string; roots: string[] }): string[] {
  const dated = join(backups, new Date().toISOString().replaceAll(':', '-'));
  const changing = steps.filter(({ action }) => action !== 'keep' && action !== 'leave');
  const foreign = changing.filter(isForeign).map(({ file }) => file);
  const journal = planJournal(changing, resolveWritePath(dirname(backups)), roots);
  withoutInterrupts(() => {
    try {
      begin(journal);
      for (const file of foreign) cpSync(file, backupPath(dated, file), { recursive: true, verbatimSymlinks: true });
      writeDrafts(journal, changing);
      swapIn(journal);
      commit(journal);
    } catch (error) {
      const why = explainError(error);
      undo(journal);
      throw new Failure('unfinished', `Nothing was changed, because a write failed: ${why}`);
    }
    finish(journal);
  });
  return foreign.map((file) => backupPath(dated, file));
}
