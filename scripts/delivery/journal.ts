// A change of several files is listed in a journal before it begins, so that it can be undone after a failure or a
// kill. Renaming the journal commits the change. Undoing and finishing can themselves be cut short and repeated.

import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listAgents } from '../workspace/agent.ts';
import { explainError } from '../workspace/failure.ts';
import { ifPresent, writeInPlace } from '../workspace/files.ts';
import { HOLDER, type Holder, isRunning } from '../workspace/holder.ts';
import { withLock } from '../workspace/lock.ts';
import { isInside, resolveWritePath } from '../workspace/paths.ts';
import { programPath, readJson } from '../workspace/records.ts';
import { array, object, optional, string } from '../workspace/shape.ts';
import { storePath } from '../workspace/store.ts';
import { presentHash } from './plan.ts';

/** A file's hash before and after, where it exists. */
export interface Change {
  file: string;
  before?: string;
  after?: string;
}

export interface Journal {
  /** The real path of the folder that it lies in. A copy of it elsewhere is not acted on. */
  dir: string;
  holder: Holder;
  changes: Change[];
  /** The folders that the change makes, deepest first. */
  folders: string[];
  /** Below these, a folder that the change empties is removed. */
  roots: string[];
}

const JOURNAL = object<Journal>({
  dir: string,
  holder: HOLDER,
  changes: array(object<Change>({ file: string, before: optional(string), after: optional(string) })),
  folders: array(string),
  roots: array(string),
});

const openPath = (dir: string): string => join(dir, 'journal.json');
const committedPath = (dir: string): string => join(dir, 'journal.committed.json');

export const draftPath = ({ holder }: Journal, file: string): string => `${file}.${holder.pid}.new~`;
export const formerPath = ({ holder }: Journal, file: string): string => `${file}.${holder.pid}.old~`;

function remove(path: string): void {
  if (ifPresent(() => lstatSync(path))) rmSync(path, { recursive: true, force: true });
}

/** A link to a folder is the user's own. */
function removeIfEmpty(dir: string): void {
  if (ifPresent(() => lstatSync(dir))?.isDirectory() && readdirSync(dir).length === 0) rmdirSync(dir);
}

function pruneEmpty(dir: string, roots: string[]): void {
  if (roots.includes(dir) || !roots.some((root) => isInside(root, dir))) return;
  removeIfEmpty(dir);
  if (!existsSync(dir)) pruneEmpty(dirname(dir), roots);
}

/** A journal that was cut short cannot be read, and nothing had begun by then. */
export function begin(journal: Journal): void {
  mkdirSync(journal.dir, { recursive: true });
  writeInPlace(openPath(journal.dir), JSON.stringify(journal));
}

export function commit({ dir }: Journal): void {
  renameSync(openPath(dir), committedPath(dir));
}

/** A file that someone has edited since the interruption stays as it is. */
function restore(journal: Journal, { file, before, after }: Change): void {
  const former = formerPath(journal, file);
  const present = presentHash(file);
  if (present !== undefined && present !== after) return;
  if (before === undefined) remove(file);
  else if (presentHash(former) === before) {
    if (lstatSync(former).isDirectory()) remove(file);
    renameSync(former, file);
  }
}

export function undo(journal: Journal): void {
  for (const change of journal.changes.toReversed()) {
    restore(journal, change);
    remove(draftPath(journal, change.file));
    remove(formerPath(journal, change.file));
  }
  journal.folders.forEach(removeIfEmpty);
  remove(openPath(journal.dir));
  journal.folders.forEach(removeIfEmpty);
}

export function finish(journal: Journal): void {
  for (const { file } of journal.changes) remove(formerPath(journal, file));
  for (const { file, after } of journal.changes) if (!after) pruneEmpty(dirname(file), journal.roots);
  remove(committedPath(journal.dir));
}

function readAbandoned(file: string): Journal | undefined {
  const journal = readJson(file, JOURNAL);
  return journal?.dir === resolveWritePath(dirname(file)) && !isRunning(journal.holder) ? journal : undefined;
}

/** Undoes or finishes the change that a killed process left in `dir`. Gives a sentence if it undid one. */
export async function recover(dir: string): Promise<string[]> {
  const paths = [openPath(dir), committedPath(dir)];
  if (!paths.some((path) => existsSync(path) && readAbandoned(path))) return [];
  return withLock(join(dir, 'journal.lock'), () => {
    const [open, committed] = paths.map(readAbandoned);
    if (committed) finish(committed);
    if (!open) return [];
    undo(open);
    const command = `agentspawn ${open.holder.command ?? ''}`.trim();
    return [`\`${command}\` was interrupted in ${dirname(dir)}, and its changes are now undone.`];
  });
}

/** Every folder of a workspace that can hold a journal. */
function listJournalFolders(workspace: string): string[] {
  return [storePath(workspace), ...listAgents(workspace).map((agent) => programPath(agent))];
}

/** What cannot be recovered does not stop a command that has no need of it. */
export async function recoverWorkspace(workspace: string, onNotice: (line: string) => void): Promise<void> {
  try {
    for (const dir of listJournalFolders(workspace)) for (const line of await recover(dir)) onNotice(line);
  } catch (error) {
    onNotice(`Warning: an interrupted change could not be undone: ${explainError(error)}`);
  }
}
