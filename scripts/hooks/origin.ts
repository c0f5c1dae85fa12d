import { lstatSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Agent, listAgents, sourceFiles } from '../workspace/agent.ts';
import { installedFiles, readImport } from '../workspace/evidence.ts';
import { listFiles } from '../workspace/files.ts';
import { hashFile } from '../workspace/hash.ts';
import { listHeld } from '../workspace/held.ts';
import { AGENTS_FOLDER, isInside, resolveWritePath } from '../workspace/paths.ts';
import type { ShellCall } from '../workspace/shell-calls.ts';
import { isCopy, isWrittenBy } from './authorship.ts';
import { describeCall, listMentions } from './call-text.ts';
import { git } from './children.ts';
import { readStats } from './created-files.ts';
import { DRAFT_FOLDERS } from './inventory.ts';
import type { HookEvent } from './protocol.ts';

/** A shell call that has ended. `before` is missing when the hook before it left no note. */
export interface EndedCall {
  workspace: string;
  event: HookEvent;
  since: number;
  before?: ShellCall;
}

/** A file that turned up where a gate is closed. */
export interface CreatedFile {
  file: string;
  /** Set when it lies in an agent's folder. */
  agent?: Agent;
  /** Whether the note covers its place, which proves that its path is new. */
  isPathNew: boolean;
}

/** A file is `made` by the call, or is a `draft` that the call moved past a gate. Anything else may be the user's. */
export type Origin = { kind: 'made' } | { kind: 'draft'; from: string } | { kind: 'unknown' };

export function isBornSince(stats: Stats, since: number): boolean {
  return (stats.birthtimeMs || stats.mtimeMs) >= since;
}

/** A commit made by the call itself does not count: its object is as new as the file. */
function wasInGit(file: string, { size }: Stats, since: number): boolean {
  const dir = dirname(file);
  // Nearly every repository holds the empty object, so only the path tells.
  if (size === 0) return Boolean(git(dir, '--literal-pathspecs', 'ls-files', '--', basename(file)));
  const id = git(dir, 'hash-object', '--', file);
  if (!id || git(dir, 'cat-file', '-e', id) === undefined) return false;
  const loose = git(dir, 'rev-parse', '--git-path', `objects/${id.slice(0, 2)}/${id.slice(2)}`);
  const stats = loose ? readStats(resolve(dir, loose)) : undefined;
  return !stats || !isBornSince(stats, since);
}

/** An agent's source and notes, without what the user imported or has delivered. */
function listWork(agent: Agent): string[] {
  const theirs = new Set([...Object.values(readImport(agent)?.copies ?? {}), ...installedFiles(agent).values()]);
  return [...sourceFiles(agent), ...listFiles(agent.dir, 'notes')]
    .map((path) => join(agent.dir, path))
    .filter((file) => theirs.size === 0 || !theirs.has(hashFile(file) ?? ''));
}

/** Where a file with this inode lay before the call, if that was in a draft folder or the file is now installed. */
function findDraft({ workspace, before }: EndedCall, { agent }: CreatedFile, { ino, dev }: Stats): string | undefined {
  const root = join(workspace, AGENTS_FOLDER);
  if (readStats(`${root}/`)?.dev !== dev) return undefined;
  for (const [name, inodes] of Object.entries(before?.agents?.files ?? {})) {
    const path = Object.keys(inodes).find((candidate) => inodes[candidate] === ino);
    if (path && (!agent || DRAFT_FOLDERS.some((folder) => path.startsWith(`${folder}/`))))
      return join(root, name, path);
  }
  return undefined;
}

function linksToWork({ workspace, event }: EndedCall, { file, agent }: CreatedFile): boolean {
  const isOurs = isInside(resolveWritePath(join(workspace, AGENTS_FOLDER)), resolveWritePath(file));
  return isOurs && (!agent || describeCall(event).includes(basename(file)));
}

/** The same content may be the user's own, so it counts only when the call, or the install's name, points to its source. */
function isInstalledWork({ workspace, event }: EndedCall, file: string): boolean {
  const mentions = listMentions(event);
  const work = listAgents(workspace)
    .filter(({ name }) => mentions.has(name) || basename(file) === `${name}.md`)
    .flatMap(listWork);
  const held = mentions.has('held') ? listHeld(workspace).map(({ heldAt }) => heldAt) : [];
  return [...work, ...held].some((original) => isCopy(file, original)) || isWrittenBy(event, file, work);
}

/** Only the agent's own files count: a copy of another agent's folder is the start of a new agent. */
function isCopyWithin({ event, before }: EndedCall, agent: Agent, file: string): boolean {
  const mentions = listMentions(event);
  return Object.keys(before?.agents?.files[agent.name] ?? {})
    .filter((path) => path.split('/').some((step) => mentions.has(step)))
    .some((path) => isCopy(file, join(agent.dir, path)));
}

function isMade(call: EndedCall, created: CreatedFile, stats: Stats): boolean {
  const { file, agent } = created;
  if (stats.isSymbolicLink()) return linksToWork(call, created);
  return agent ? isCopyWithin(call, agent, file) || isWrittenBy(call.event, file, []) : isInstalledWork(call, file);
}

export function traceOrigin(call: EndedCall, created: CreatedFile): Origin {
  const { since } = call;
  const stats = lstatSync(created.file, { throwIfNoEntry: false });
  if (!stats || !created.isPathNew) return { kind: 'unknown' };
  if (isBornSince(stats, since)) {
    return { kind: isMade(call, created, stats) && !wasInGit(created.file, stats, since) ? 'made' : 'unknown' };
  }
  const from = findDraft(call, created, stats);
  // When something else has taken its place, the draft cannot go back.
  return from && (readStats(from)?.ino ?? stats.ino) === stats.ino ? { kind: 'draft', from } : { kind: 'unknown' };
}
