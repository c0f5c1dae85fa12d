// Splits commits by time. A trial has its commit's whole history, so no practice row may be later than a held-out one.

import { COMMIT_COLUMNS, COMMIT_INPUT, type CommitRow } from '../dataset/commit-rows.ts';
import type { MinedHistory } from '../dataset/examples.ts';
import { createIdLister, type FixIds } from '../dataset/fix-ids.ts';
import { hashCell } from '../dataset/groups.ts';
import type { Split } from '../dataset/split.ts';
import { listSplitRows } from './candidates.ts';
import type { CommitGraph } from './commits.ts';
import type { Mined } from './mine.ts';
import type { SkippedCommit } from './skips.ts';

export interface CommitSplitting {
  graph: CommitGraph;
  old?: Split;
  /** The `hashCell` of each commit that was ever a practice row, also in a split that has been deleted. */
  practised: { has(key: string): boolean };
  /** The ids that the rows' fixes have had, also before the history was rewritten. */
  fixIds?: FixIds;
  /** The share of all the rows to hold out, when an exam starts. */
  percent?: number;
}

export interface CommitSplit {
  split: Split & { history: MinedHistory };
  skipped: SkippedCommit[];
  added: number;
  /** Earlier rows that today's checks do not prove. */
  removed: number;
}

/** The age of the newest commit that the builder was free to read. */
function findReadableAge({ graph, old, practised, fixIds }: CommitSplitting): number {
  const listIds = createIdLister(fixIds);
  const wasPractice = (id: string): boolean => listIds(id).some((other) => practised.has(hashCell(other)));
  const open = new Set([old?.history?.lastReadable, ...(old?.practice ?? []).map(({ commit }) => commit)]);
  const newest = [...graph.values()].find(({ id }) => open.has(id) || wasPractice(id));
  return newest?.age ?? Number.POSITIVE_INFINITY;
}

/** No row changes sides. While an exam runs, every new commit that the builder could not read joins it. */
export function splitCommits(mined: Pick<Mined, 'rows' | 'skipped'>, splitting: CommitSplitting): CommitSplit {
  const { graph, old, fixIds, percent = 50 } = splitting;
  const ageOf = ({ commit }: { commit: string }): number => graph.get(commit)?.age ?? Number.POSITIVE_INFINITY;
  const oldestFirst = (rows: CommitRow[]): CommitRow[] => rows.toSorted((a, b) => ageOf(b) - ageOf(a));

  const proved = new Map(mined.rows.map((row) => [row.commit, row]));
  const disproved = new Set(mined.skipped.filter(({ code }) => code !== 'no-result').map(({ commit }) => commit));
  const keep = (rows: Split['practice'] = []): CommitRow[] =>
    (rows as CommitRow[])
      .filter(({ commit }) => !disproved.has(commit))
      .map((row) => ({ ...row, tests: (proved.get(row.commit) ?? row).tests }));
  const practice = keep(old?.practice);
  const heldOut = keep(old?.heldOut);
  const kept = new Set([...practice, ...heldOut].map(({ commit }) => commit));
  const removed = listSplitRows(old).filter(({ commit }) => !kept.has(commit));

  const fresh = oldestFirst(mined.rows.filter(({ commit }) => !kept.has(commit)));
  const readableAge = findReadableAge(splitting);
  const heldAge = Math.max(-1, ...heldOut.map(ageOf));
  const unread = fresh.filter((row) => ageOf(row) < readableAge);
  const wanted = heldOut.length > 0 ? unread.length : Math.ceil(((kept.size + fresh.length) * percent) / 100);
  const held = new Set(unread.slice(Math.max(0, unread.length - wanted)));
  const misplaced = fresh.filter((row) => !held.has(row) && ageOf(row) < heldAge);
  heldOut.push(...held);
  practice.push(...fresh.filter((row) => !held.has(row) && !misplaced.includes(row)));

  const sides = { practice: oldestFirst(practice), heldOut: oldestFirst(heldOut) };
  const lastAge = Math.min(readableAge, ...practice.map(ageOf));
  const lastReadable = [...graph.keys()][lastAge] ?? sides.heldOut[0]?.parent ?? '';
  // A key with no row would mean that the user deleted the row.
  const practiced = { ...old?.practiced, ...Object.fromEntries(practice.map(({ commit }) => [hashCell(commit), ''])) };
  for (const { commit } of removed) delete practiced[hashCell(commit)];
  return {
    split: {
      columns: old?.columns ?? COMMIT_COLUMNS,
      input: COMMIT_INPUT,
      modelWritten: false,
      practiced,
      ...sides,
      history: { lastReadable, tasksWritten: old?.history?.tasksWritten ?? false, fixIds },
    },
    skipped: [
      ...mined.skipped.filter(({ commit }) => !kept.has(commit)),
      ...misplaced.map(({ commit }) => ({ commit, code: 'out-of-order' as const })),
    ].sort((a, b) => ageOf(a) - ageOf(b)),
    added: fresh.length - misplaced.length,
    removed: removed.length,
  };
}
