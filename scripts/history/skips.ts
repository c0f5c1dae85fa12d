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
  /** Why there was no result, in words that are safe to show for any commit. */
  cause?: string;
}

/**
 * Leaves out the filled-in command, which names the commit's tests, and what it printed, except for error codes. A
 * reason's first and last lines are our own.
 */
export function extractCause({ command, reason }: { command: string; reason: string }, check?: string): string {
  const quoted = `\`${command}\` `;
  const subject = reason.startsWith(quoted) ? `The check ${check ? `(${check}) ` : ''}` : '';
  const lines = reason.replace(quoted, '').split('\n');
  const isSafe = (line: string, at: number): boolean =>
    at === 0 || at === lines.length - 1 || /^npm (error|ERR!) code \w+$/.test(line);
  return subject + lines.filter(isSafe).join('\n');
}

export interface SkippedCommit extends SkipCause {
  commit: string;
}
