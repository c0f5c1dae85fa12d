// A rebase gives a fix a new id, and all that is remembered of a row goes by its id. Its patch ties the ids together.
import { join } from 'node:path';
import { readGit } from '../formats/git.ts';
import type { Agent } from '../workspace/agent.ts';
import { listEntries, readText, writeAtomic } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { examStateFolder } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import type { CommitRow } from './commit-rows.ts';

/** For the patch id of each fix, every commit id that it has had. */
export type FixIds = Record<string, string[]>;

/** A patch id and a commit id, as `git patch-id` prints them. */
const PAIR = /^[0-9a-f]{40,64} [0-9a-f]{40,64}$/gm;

const listFolders = (agent: Agent): string[] => [
  join(examStateFolder(agent.name), 'fixes'),
  programPath(agent, 'fixes'),
];

function toPairs(ids: FixIds): string[] {
  return Object.entries(ids).flatMap(([patch, commits]) => commits.map((commit) => `${patch} ${commit}`));
}

function fromPairs(pairs: string[]): FixIds {
  const ids: FixIds = {};
  for (const pair of [...new Set(pairs)].sort()) {
    const [patch = '', commit = ''] = pair.split(' ');
    ids[patch] = [...(ids[patch] ?? []), commit];
  }
  return ids;
}

function readPairs(folder: string): string[] {
  const files = listEntries(folder).filter((entry) => entry.isFile());
  return files.flatMap(({ name }) => readText(join(folder, name))?.match(PAIR) ?? []);
}

/** Those of every split so far, also one that has been deleted. */
export const readFixIds = (agent: Agent): FixIds => fromPairs(listFolders(agent).flatMap(readPairs));

/** What is new goes into a file of its own, so that two commands at once cannot lose each other's notes. */
export function noteFixIds(agent: Agent, ids: FixIds = {}): void {
  for (const folder of listFolders(agent)) {
    const noted = new Set(readPairs(folder));
    const text = toPairs(ids)
      .flatMap((pair) => (noted.has(pair) ? [] : `${pair}\n`))
      .join('');
    if (text) writeAtomic(join(folder, `${hash(text).slice(0, 16)}.txt`), text);
  }
}

/** The `own` ids of a split with those of `rows`, and the `noted` ids of the same fixes. */
export function addFixIds(dir: string, rows: CommitRow[], own: FixIds = {}, noted: FixIds = {}): FixIds {
  const commits = rows.map(({ commit, parent }) => `${commit} ${parent}\n`).join('');
  // Without the lines around each change, since a rebase may alter those.
  const patches = String(readGit(dir, ['diff-tree', '--stdin', '-p', '-U0', '--no-renames'], commits));
  const pairs = [...toPairs(own), ...(String(readGit(dir, ['patch-id', '--stable'], patches)).match(PAIR) ?? [])];
  const earlier = Object.keys(fromPairs(pairs)).map((patch) => [patch, noted[patch] ?? []]);
  return fromPairs([...pairs, ...toPairs(Object.fromEntries(earlier))]);
}

/** Gives all the ids of a commit's fix, its own among them. Any other input has only itself. */
export function createIdLister(ids: FixIds = {}): (input: string) => string[] {
  const byCommit = new Map(Object.values(ids).flatMap((commits) => commits.map((commit) => [commit, commits])));
  return (input) => byCommit.get(input) ?? [input];
}
