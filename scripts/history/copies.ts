// Finds a fix that the history holds twice, as after a cherry-pick, or a revert and a second try.
import { groupBy } from '../dataset/groups.ts';
import { hashValue } from '../workspace/hash.ts';
import { type CommitGraph, type LoggedCommit, listPatchLines, readPatches } from './commits.ts';
import type { Walk } from './merges.ts';
import { listOrigins } from './messages.ts';
import { type IsHidden, listCodePaths, listHiddenPaths } from './paths.ts';

const squeeze = (lines: string[]): string[] => lines.map((line) => line.replace(/\s+/g, ''));

/** The commits under each of their keys. */
function indexBy(
  commits: LoggedCommit[],
  listKeys: (commit: LoggedCommit) => string[],
): (commit: LoggedCommit) => LoggedCommit[] {
  const entries = commits.flatMap((commit) => listKeys(commit).map((key) => ({ key, commit })));
  const index = groupBy(entries, ({ key }) => key);
  return (commit) => listKeys(commit).flatMap((key) => (index.get(key) ?? []).map((entry) => entry.commit));
}

/**
 * Only the oldest copy of a fix may be a task, since a trial of a later one would have the answer in its history.
 * A commit in `rows` is a task already, so it counts as the oldest.
 */
export function createCopyFinder(
  dir: string,
  graph: CommitGraph,
  { commits, owners }: Walk,
  isHidden: IsHidden,
  rows: Set<string>,
): (commit: LoggedCommit) => boolean {
  const toChange = (commit: LoggedCommit): LoggedCommit => owners.get(commit) ?? commit;
  const isBefore = (other: LoggedCommit, commit: LoggedCommit): boolean =>
    toChange(other) !== toChange(commit) && (rows.has(other.id) || toChange(other).age > toChange(commit).age);

  const known = [...new Set([...commits, ...[...rows].flatMap((id) => graph.get(id) ?? [])])];
  const listPicks = indexBy(known, (commit) => [commit.id, ...listOrigins(commit)]);
  const listSameFiles = indexBy(known, (commit) =>
    [listCodePaths(commit, isHidden), listHiddenPaths(commit, isHidden)].flatMap((paths) =>
      paths.length > 0 ? [paths.join('\0')] : [],
    ),
  );
  // A branch that was merged into two lines came with the earlier merge, though the walk gave it to one.
  const mergedBefore = new Set(
    commits.flatMap((child) =>
      child.parents
        .flatMap((id) => owners.get(graph.get(id) as LoggedCommit) ?? [])
        .filter((merge) => toChange(child).age > merge.age),
    ),
  );

  const prints = new Map<LoggedCommit, { code: string; tests?: string }>();
  const readPrints = (wanted: LoggedCommit[]): void => {
    const unread = wanted.filter((commit) => !prints.has(commit));
    for (const [commit, patches] of readPatches(dir, unread, 1)) {
      const read = (path: string, signs: string): string[] => squeeze(listPatchLines(patches.get(path) ?? '', signs));
      // A binary file has no lines, and its header names its content.
      const code = listCodePaths(commit, isHidden).map((path) => {
        const lines = read(path, '+- ');
        return [path, lines.length > 0 ? lines : patches.get(path)];
      });
      const tests = listHiddenPaths(commit, isHidden).map((path) => [path, read(path, '+')] as const);
      const addsTests = tests.some(([, lines]) => lines.length > 0);
      prints.set(commit, { code: hashValue(code), tests: addsTests ? hashValue(tests) : undefined });
    }
  };
  /** The same edit, or, as after a conflict, the same new tests with another edit of the same file. */
  const isSameFix = (a: LoggedCommit, b: LoggedCommit): boolean => {
    const first = prints.get(a);
    const second = prints.get(b);
    if (first?.code === second?.code) return true;
    if (first?.tests === undefined || first.tests !== second?.tests) return false;
    const paths = new Set(listCodePaths(a, isHidden));
    return listCodePaths(b, isHidden).some((path) => paths.has(path));
  };

  return (commit) => {
    if (mergedBefore.has(commit) || listPicks(commit).some((other) => isBefore(other, commit))) return true;
    const earlier = [...new Set(listSameFiles(commit))].filter((other) => isBefore(other, commit));
    if (earlier.length > 0) readPrints([commit, ...earlier]);
    return earlier.some((other) => isSameFix(commit, other));
  };
}
