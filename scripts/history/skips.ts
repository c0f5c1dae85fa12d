/** Why a commit is no task. scripts/report/mining.ts has the words. */
export type SkipCode =
  | 'root'
  | 'in-merge'
  | 'branch-merge'
  | 'no-tests'
  | 'only-tests'
  | 'only-helpers'
  | 'too-large'
  | 'revert'
  | 'no-message'
  | 'odd-path'
  | 'copy'
  | 'deleted'
  | 'unusable'
  | 'passes-idle'
  | 'fix-protected'
  | 'unsolved'
  | 'flaky'
  | 'no-result'
  | 'out-of-order'
  | 'quotes-fix';

export interface SkipCause {
  code: SkipCode;
  /** The check as the suite has it, which names none of the commit's files. */
  check?: string;
  /** What the check or the set-up printed. It may tell of later commits. */
  output?: string;
}

export interface SkippedCommit extends SkipCause {
  commit: string;
}
