// Reads a history with git's plumbing, which no setting of the user's changes.
import { readGit } from '../formats/git.ts';

export interface LoggedCommit {
  id: string;
  parents: string[];
  message: string;
  /** Its place in the history, from 0 for the newest. A commit's ancestors all have a greater one. */
  age: number;
  /** Against its first parent. A rename is a deletion and an addition. */
  changes: { path: string; isDeleted: boolean }[];
}

/** By id, newest first. */
export type CommitGraph = Map<string, LoggedCommit>;

const DIFF = ['diff-tree', '--stdin', '--always', '-r', '--no-renames'];
/** Only so many patches are in memory at once. */
const PATCHES_A_CALL = 200;

const toLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');
const toPairs = (commits: LoggedCommit[]): string => toLines(commits.map(({ id, parents }) => `${id} ${parents[0]}`));

function addChanges(dir: string, graph: CommitGraph): void {
  const commits = [...graph.values()].filter(({ parents }) => parents.length > 0);
  const fields = String(readGit(dir, [...DIFF, '-z', '--name-status'], toPairs(commits))).split('\0');
  let commit: LoggedCommit | undefined;
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] as string;
    if (field.length === 1) commit?.changes.push({ path: fields[++at] as string, isDeleted: field === 'D' });
    else commit = graph.get(field);
  }
}

export function readGraph(dir: string, tips: string[]): CommitGraph {
  const args = ['rev-list', '--stdin', '--date-order', '--encoding=UTF-8', '--format=%P%x00%B%x00'];
  const entries = String(readGit(dir, args, toLines(tips))).matchAll(/commit (\w+)\n([^\0]*)\0([^\0]*)\0/g);
  const graph: CommitGraph = new Map();
  for (const [, id = '', parents = '', message = ''] of entries)
    graph.set(id, { id, parents: parents.match(/\w+/g) ?? [], message, age: graph.size, changes: [] });
  addChanges(dir, graph);
  return graph;
}

/** Each commit's diff, by path. `context` is the number of unchanged lines around a change. */
export function* readPatches(
  dir: string,
  commits: LoggedCommit[],
  context: number,
): Generator<[LoggedCommit, Map<string, string>]> {
  for (let start = 0; start < commits.length; start += PATCHES_A_CALL) {
    const batch = commits.slice(start, start + PATCHES_A_CALL);
    const output = String(readGit(dir, [...DIFF, '--patch', `--unified=${context}`], toPairs(batch)));
    const diffs = output.split(/(?<=^|\n)[0-9a-f]{40,64}\n/).slice(1);
    for (const [at, commit] of batch.entries()) {
      // The files come in the order of `changes`. One that becomes a link has two parts with the same header.
      const parts = new Map<string, string>();
      for (const part of (diffs[at] ?? '').split(/(?<=^|\n)diff --git /).slice(1)) {
        const header = part.slice(0, part.indexOf('\n'));
        parts.set(header, (parts.get(header) ?? '') + part.slice(header.length + 1));
      }
      const texts = [...parts.values()];
      yield [commit, new Map(commit.changes.map(({ path }, index) => [path, texts[index] ?? '']))];
    }
  }
}

/** The lines of one file's diff that start with one of `signs`, which they keep. */
export function listPatchLines(patch: string, signs: string): string[] {
  const lines = patch.split('\n');
  const body = lines.findIndex((line) => line.startsWith('@@'));
  return body < 0 ? [] : lines.slice(body).filter((line) => line !== '' && signs.includes(line.charAt(0)));
}
