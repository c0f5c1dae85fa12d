// What only a held-out commit could have shown the builder: its message, and the lines that it added.
import { extname } from 'node:path';
import { readBlobs, readGit } from '../../formats/git.ts';
import { toText } from '../../workspace/files.ts';
import type { CommitRow } from '../commit-rows.ts';
import { batchBySize } from './batches.ts';

/** Without its spaces. A shorter line, such as `}, []);`, tells nothing. */
export const SHORTEST_LINE = 8;
/** More than this in one file, or a larger file, is a program's output. */
const MOST_LINES = 500;
const LARGEST_FILE_BYTES = 2 ** 20;

export interface Fix extends Pick<CommitRow, 'commit' | 'task'> {
  message: string;
  /** For each file, its tests included, the added lines that no readable code has. They are squashed. */
  files: { path: string; lines: string[] }[];
}

/** A copy is the same line, however it is indented or spaced. Operators stay, since many a fix changes nothing else. */
export const squash = (text: string): string => text.replace(/\s+/g, '');

function readMessages(dir: string, rows: CommitRow[]): Map<string, string> {
  const ids = rows.map(({ commit }) => `${commit}\n`).join('');
  const log = String(
    readGit(dir, ['log', '--no-walk', '--no-show-signature', '-z', '--format=%H%n%B', '--stdin'], ids),
  );
  return new Map([...log.matchAll(/(\w+)\n([^\0]*)\0/g)].map(([, commit = '', text = '']) => [commit, text.trim()]));
}

/** A line that was only moved or indented is not new. */
function listAddedLines(patch: string): Fix['files'] {
  const read = (text: string, sign: RegExp): string[] =>
    [...text.matchAll(sign)].map(([line]) => squash(line.slice(1)));
  const removed = new Set(read(patch, /^-.*/gm));
  return patch.split(/^diff --git .*/m).flatMap((file) => {
    const [, path, hunks = ''] = /^\+\+\+ "?b\/(.*?)"?\t?\n(.*)/ms.exec(file) ?? [];
    const lines = new Set(read(hunks, /^\+.*/gm).filter((line) => line.length >= SHORTEST_LINE && !removed.has(line)));
    return path ? { path, lines: [...lines].slice(0, MOST_LINES) } : [];
  });
}

function readPatches(dir: string, rows: CommitRow[]): Map<string, Fix['files']> {
  const pairs = rows.map(({ commit, parent }) => `${commit} ${parent}\n`).join('');
  const output = toText(readGit(dir, ['diff-tree', '--stdin', '-p', '-U0', '-M'], pairs));
  const patches = output.split(/^(?=[0-9a-f]{40,64}$)/m);
  return new Map(patches.map((patch) => [patch.slice(0, patch.indexOf('\n')), listAddedLines(patch)]));
}

/** Those of the added lines that files of the same types already had at the commit. */
function findOldLines(dir: string, commit: string, added: Fix['files']): Set<string> {
  const types = new Set(added.map(({ path }) => extname(path)));
  const wanted = new Set(added.flatMap(({ lines }) => lines));
  const listing = String(readGit(dir, ['ls-tree', '-r', '-l', '-z', '--full-tree', '--end-of-options', commit]));
  const files = [...listing.matchAll(/\d+ blob (\w+) +(\d+)\t([^\0]+)\0/g)]
    .map(([, id = '', size, path = '']) => ({ id, size: Number(size), path }))
    .filter(({ size, path }) => size <= LARGEST_FILE_BYTES && types.has(extname(path)));
  const old = new Set<string>();
  for (const batch of batchBySize(files)) {
    const ids = batch.map(({ id }) => id);
    for (const content of readBlobs(dir, ids))
      for (const line of String(content).split('\n').map(squash)) if (wanted.has(line)) old.add(line);
  }
  return old;
}

/** The builder may read the repository in `dir` up to `lastReadable`. */
export function readFixes(dir: string, rows: CommitRow[], lastReadable: string): Fix[] {
  if (rows.length === 0) return [];
  const messages = readMessages(dir, rows);
  const patches = readPatches(dir, rows);
  const old = findOldLines(dir, lastReadable, [...patches.values()].flat());
  return rows.map(({ commit, task }) => ({
    commit,
    task,
    message: messages.get(commit) ?? '',
    files: (patches.get(commit) ?? []).map(({ path, lines }) => ({
      path,
      lines: lines.filter((line) => !old.has(line)),
    })),
  }));
}

/** Fewer words, as in "Fix typo", could be anybody's. */
const isTelling = (text: string): boolean => (text.match(/[\p{L}\p{N}]+/gu) ?? []).length >= 5 && text.length >= 25;

/** The texts by which its message is known: the words alone where they are telling, or else as `git log` prints them. */
export function listMessageTexts({ commit, task, message }: Fix): string[] {
  const [subject = ''] = message.split('\n');
  const abbreviations = isTelling(subject) ? [] : [7, 8, 9, 10, 11, 12, commit.length];
  return [
    ...[task, message, subject].filter(isTelling),
    ...abbreviations.map((length) => `${commit.slice(0, length)} ${subject}`),
    `commit ${commit} Author`,
  ];
}
