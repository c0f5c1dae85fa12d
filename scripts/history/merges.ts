// Which commits are changes of their own. A merged request is one change, and a merged release is many.
import type { CommitGraph, LoggedCommit } from './commits.ts';
import { isLanded, isPullRequest, readSubject } from './messages.ts';

const MERGED_BRANCH =
  /(?:branch '(?:origin\/|upstream\/)?|tag '| from [^/\s]+\/|Merged? (?:in )?(?=\S+ (?:into|\()))([^'\s]+)/;
const LONG_LIVED = /^(?:main|master|trunk|dev|develop(?:ment)?|next|stable|staging|releases?\b.*|v?\d+\.[\dx].*)$/i;
/** The most commits that each look like a fix and are still one change. A request collects more, in its review. */
const MOST_FIXES = { request: 10, branch: 2, longLived: 1 };
const MOST_COMMITS = 50;

export interface Walk {
  /** Every commit that `ref` has, newest first. */
  commits: LoggedCommit[];
  /** The commits of each merge that is one change, oldest first. */
  own: Map<LoggedCommit, LoggedCommit[]>;
  /** The reverse: the merge that each of those is a part of. */
  owners: Map<LoggedCommit, LoggedCommit>;
}

function isOneChange(
  merge: LoggedCommit,
  brought: LoggedCommit[],
  looksLikeFix: (commit: LoggedCommit) => boolean,
): boolean {
  const isLongLived = LONG_LIVED.test(MERGED_BRANCH.exec(readSubject(merge))?.[1] ?? '');
  const isRequest = isPullRequest(merge);
  if (brought.length === 0 || brought.length > MOST_COMMITS || brought.filter(isLanded).length > 1) return false;
  // That is a pull, or one line of development catching up with another.
  if (isLongLived && !isRequest) return false;
  const fixes = brought.filter((commit) => commit.parents.length === 1 && looksLikeFix(commit));
  return fixes.length <= MOST_FIXES[isLongLived ? 'longLived' : isRequest ? 'request' : 'branch'];
}

export function walkHistory(graph: CommitGraph, ref: string, looksLikeFix: (commit: LoggedCommit) => boolean): Walk {
  const walked = new Set<LoggedCommit>();
  const own: Walk['own'] = new Map();
  const findNew = (id = ''): LoggedCommit | undefined => {
    const commit = graph.get(id);
    return commit && !walked.has(commit) ? commit : undefined;
  };
  const listBrought = ({ parents }: LoggedCommit): LoggedCommit[] => {
    const brought = new Set(parents.flatMap((id) => findNew(id) ?? []));
    for (const commit of brought)
      for (const parent of commit.parents.flatMap((id) => findNew(id) ?? [])) brought.add(parent);
    return [...brought].sort((a, b) => b.age - a.age);
  };
  // Oldest first, so that whatever is new behind a merge is what it brought in.
  const walkBranch = (tip: string): void => {
    const line: LoggedCommit[] = [];
    for (let commit = findNew(tip); commit; commit = findNew(commit.parents[0])) line.push(commit);
    for (const commit of line.reverse()) {
      const brought = listBrought(commit);
      const [, ...merged] = commit.parents;
      if (merged.length === 1 && isOneChange(commit, brought, looksLikeFix)) own.set(commit, brought);
      else for (const id of merged) walkBranch(id);
      for (const done of [commit, ...brought]) walked.add(done);
    }
  };
  walkBranch(ref);
  const owners = new Map([...own].flatMap(([merge, commits]) => commits.map((commit) => [commit, merge] as const)));
  return { commits: [...graph.values()].filter((commit) => walked.has(commit)), own, owners };
}
