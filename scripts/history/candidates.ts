// What a history offers before any of its code runs: for each commit, a row to prove or the reason why it has none.

import { createPathMatcher } from '../checks/paths.ts';
import type { CommitRow } from '../dataset/commit-rows.ts';
import { hashCell } from '../dataset/groups.ts';
import type { Split } from '../dataset/split.ts';
import { findCommit, listCommitsSince, listMissingCommits } from '../formats/git.ts';
import { listPlaceholders } from '../formats/placeholders.ts';
import type { SuiteCase } from '../formats/suite.ts';
import { findColumn } from '../formats/table.ts';
import { Failure } from '../workspace/failure.ts';
import { count } from '../workspace/text.ts';
import { type CommitGraph, type LoggedCommit, readGraph } from './commits.ts';
import { createCopyFinder } from './copies.ts';
import { walkHistory } from './merges.ts';
import { isRevert, toTask } from './messages.ts';
import { chooseTests, fitsOnLine, type IsHidden, listCodePaths, listHiddenPaths, toArgument } from './paths.ts';
import type { SkipCode, SkippedCommit } from './skips.ts';

/** With more files than this besides its tests, a commit is a migration or an import. */
export const MOST_FILES = 100;

export interface HistorySource {
  dir: string;
  ref: string;
  since?: string;
  template: SuiteCase;
  old?: Split;
}

export interface Candidates {
  dir: string;
  graph: CommitGraph;
  isHidden: IsHidden;
  /** Newest first. Each is worked out when it is asked for, so that a small `--limit` reads few diffs. */
  entries: Iterator<{ row: CommitRow } | SkippedCommit>;
}

export const listSplitRows = (split?: Split): CommitRow[] =>
  [...(split?.practice ?? []), ...(split?.heldOut ?? [])] as CommitRow[];

/** The earlier rows' commits are read too, so that they keep their order when `ref` moves to another branch. */
function readWholeGraph({ dir, ref, old }: HistorySource): CommitGraph {
  const ids = listSplitRows(old).map(({ commit }) => commit.replace(/\s/g, ' '));
  const missing = listMissingCommits(dir, ids);
  if (missing.length > 0)
    throw new Failure(
      'usage',
      `${dir} lacks the commits of ${count(missing.length, 'row')}. Fetch them. If the history was rewritten, move examples.csv and held-out.bin away, and mine it again.`,
    );
  return readGraph(dir, [ref, ...ids]);
}

function readRange({ dir, ref, since }: HistorySource): Set<string> | undefined {
  if (since === undefined) return undefined;
  const commit = findCommit(dir, since);
  if (!commit) throw new Failure('usage', `${dir} has no commit "${since}". Give --since a tag, a branch or an id.`);
  return listCommitsSince(dir, ref, commit);
}

export function openCandidates(source: HistorySource): Candidates {
  const { dir, ref, template, old } = source;
  const range = readRange(source);
  const graph = readWholeGraph(source);
  const matchers = (template.hidden ?? []).map(createPathMatcher);
  const isHidden: IsHidden = (path) => matchers.some((matches) => matches(path));
  const usesTests = findColumn(listPlaceholders(template), 'tests') !== undefined;
  const looksLikeFix = (commit: LoggedCommit): boolean =>
    listHiddenPaths(commit, isHidden).length > 0 && listCodePaths(commit, isHidden).length > 0;
  const walk = walkHistory(graph, ref, looksLikeFix);
  const rows = new Set(listSplitRows(old).map(({ commit }) => commit));
  const isCopy = createCopyFinder(dir, graph, walk, isHidden, rows);

  const examine = (commit: LoggedCommit): CommitRow | SkipCode => {
    const [parent] = commit.parents;
    if (walk.owners.has(commit)) return 'in-merge';
    if (!parent) return 'root';
    if (commit.parents.length > 1 && !walk.own.has(commit)) return 'branch-merge';
    const hidden = listHiddenPaths(commit, isHidden);
    if (hidden.length === 0) return 'no-tests';
    const { length: files } = listCodePaths(commit, isHidden);
    if (files === 0) return 'only-tests';
    if (files > MOST_FILES) return 'too-large';
    const own = (walk.own.get(commit) ?? []).filter(({ parents }) => parents.length < 2);
    if (isRevert(commit) || (own.length > 0 && own.every(isRevert))) return 'revert';
    const tests = chooseTests(hidden);
    if (usesTests && tests.length === 0) return 'only-helpers';
    if (!tests.every(fitsOnLine)) return 'odd-path';
    const task = toTask(commit, own);
    if (!task) return 'no-message';
    if (!rows.has(commit.id) && old?.practice.length && hashCell(commit.id) in old.practiced) return 'deleted';
    if (!rows.has(commit.id) && [commit, ...own.filter(looksLikeFix)].some(isCopy)) return 'copy';
    return { commit: commit.id, parent, tests: tests.map(toArgument).join('\n'), task };
  };

  function* listEntries(): Generator<{ row: CommitRow } | SkippedCommit> {
    for (const commit of walk.commits) {
      if (range && !range.has(commit.id)) continue;
      const found = examine(commit);
      yield typeof found === 'string' ? { commit: commit.id, code: found } : { row: found };
    }
  }
  return { dir, graph, isHidden, entries: listEntries() };
}
