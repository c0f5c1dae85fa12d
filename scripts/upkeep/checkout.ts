// Which commit was checked out at a time in the past.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { findCommit, queryGit, readGit } from '../formats/git.ts';
import { statIfPresent } from '../workspace/files.ts';
import { foldersUpFrom } from '../workspace/paths.ts';

/** The top folder of the clone or worktree that holds `cwd`. A removed worktree is not the clone around it. */
export function findCheckout(cwd: string): string | undefined {
  return existsSync(cwd) ? foldersUpFrom(cwd).find((folder) => existsSync(join(folder, '.git'))) : undefined;
}

/** The reflog counts whole seconds. The file of a commit that is not yet packed tells its time more exactly. */
function isWrittenAfter(dir: string, commit: string, time: number): boolean {
  const file = readGit(dir, ['rev-parse', '--git-path', `objects/${commit.slice(0, 2)}/${commit.slice(2)}`]);
  return (statIfPresent(resolve(dir, String(file).trim()))?.mtimeMs ?? 0) > time;
}

/** `HEAD@{time}` would answer with the oldest entry where the reflog does not go back so far. */
function readReflog(dir: string, ref: string, time: number): string | undefined {
  const log = readGit(dir, [
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--date=unix',
    '--format=%H %gd',
    ref,
    '--',
  ]);
  const entries = [...String(log).matchAll(/^(\w+) .*@\{(\d+)\}$/gm)];
  const second = Math.floor(time / 1000);
  return entries.find(([, commit = '', at]) =>
    Number(at) === second ? !isWrittenAfter(dir, commit, time) : Number(at) < second,
  )?.[1];
}

/**
 * `refs` are tried in order. Only a reflog is a record: the commits' own dates give an estimate, since a commit may
 * have been fetched long after it was made.
 */
export function findCommitAt(
  dir: string,
  refs: string[],
  time: number,
): { commit: string; isEstimate: boolean } | undefined {
  const present = refs.filter((ref) => findCommit(dir, ref));
  const logged = present.map((ref) => readReflog(dir, ref, time)).find(Boolean);
  if (logged) return { commit: logged, isEstimate: false };
  const before = `--min-age=${Math.floor(time / 1000)}`;
  const dated = present
    .toReversed()
    .map((ref) => String(readGit(dir, ['rev-list', '-1', '--first-parent', before, ref, '--'])).trim())
    .find(Boolean);
  return dated ? { commit: dated, isEstimate: true } : undefined;
}

/** Git prunes a commit that no branch or tag has, as after an amend or a rebase. */
export function isKept(dir: string, commit: string): boolean {
  return readGit(dir, ['for-each-ref', '--count=1', '--contains', commit]).length > 0;
}

const toPaths = (listing?: Buffer): string[] => (listing?.toString() ?? '').split('\0').filter(Boolean);

/** The files that differ from the commit today, whether or not they have been committed since. None is ignored. */
export function listDifferences(dir: string, commit: string): string[] {
  return [
    ...toPaths(readGit(dir, ['diff', '--name-only', '--no-renames', '--no-ext-diff', '-z', commit, '--'])),
    ...toPaths(readGit(dir, ['ls-files', '--others', '--exclude-standard', '-z'])),
  ];
}

export function isIgnored(dir: string, path: string): boolean {
  return queryGit(dir, ['check-ignore', '--quiet', '--', `./${path}`]) !== undefined;
}
