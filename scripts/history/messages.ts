// A commit's message as a task: what its author said of the change, without what git and the forge added.
import { cleanCell } from '../formats/table.ts';
import type { LoggedCommit } from './commits.ts';

const MERGE_SUBJECT =
  /^Merge (?:pull request #\d+|(?:remote-tracking )?(?:branch(?:es)?|tag|commit) '|[0-9a-f]{7,} into )|^Merged in \S+ \(pull/;
const PULL_REQUEST =
  /^Merge pull request #\d+|^Merged (?:in .*\(pull request #\d+\)|PR \d+)|^See merge request \S*!\d+/m;
const REQUEST_NUMBER = /\s*\([#!]\d+\)$/;

/** A squash repeats its commits' messages, so these lines may stand anywhere. */
const BOOKKEEPING = [
  /^[\w-]+-by:/i,
  /^(?:fix(?:es|ed)?|close[sd]?|resolve[sd]?|refs?|see):?(?:[ ,]+(?:\S*#\d+|https?:\S+))+\.?$/i,
  /^\(cherry picked from commit \w+\)$/,
  /^See merge request /,
  /^Squashed commit of the following:$|^commit [0-9a-f]{40,64}$|^Author: .*<.*>$|^Date: {3}/,
  /^-{5,}$/,
  /^# Conflicts:$|^#\t/,
  /^(?:[*-] )?(?:fixup|squash|amend)! /,
  /^(?:[*-] )?(?:wip|(?:fix )?(?:typos?|lint)|(?:address )?review(?: comments| feedback)?)\.?$/i,
];
/** `Change-Id:` and its kind, but not the `Expected:` of a report. */
const TRAILER = /^(?:\w+(?:-\w+)+|[\w-]+-by|cc|link|fixes|closes|resolves|refs?): /i;

export const readSubject = ({ message }: LoggedCommit): string => message.trim().split('\n', 1).join().trim();

export const isPullRequest = ({ message }: LoggedCommit): boolean => PULL_REQUEST.test(message);

/** Whether a forge made it, by merging or squashing a request. */
export const isLanded = (commit: LoggedCommit): boolean =>
  isPullRequest(commit) || REQUEST_NUMBER.test(readSubject(commit));

export const isRevert = ({ message }: LoggedCommit): boolean =>
  /^Revert "(?!Revert ")/.test(message) ||
  (/^This reverts commit [0-9a-f]{7}/m.test(message) && !/^(?:Reapply|Revert "Revert) /.test(message));

/** The commits that it says it was picked from. */
export function listOrigins({ message }: LoggedCommit): string[] {
  return [...message.matchAll(/^\(cherry picked from commit (\w+)\)$/gm)].map(([, id = '']) => id);
}

function isBookkeeping(line: string): boolean {
  const text = line.trim();
  return MERGE_SUBJECT.test(text.replace(/^[*-] /, '')) || BOOKKEEPING.some((pattern) => pattern.test(text));
}

function listParagraphs(message: string): string[] {
  const text = cleanCell(message);
  // `git merge --squash` indents each message.
  const flush = /^Squashed commit of the following:$/m.test(text) ? text.replace(/^ {4}/gm, '') : text;
  const paragraphs = flush.split(/\n\s*\n/).map((paragraph) => paragraph.split('\n'));
  return paragraphs
    .filter((lines, at) => at === 0 || !lines.every((line) => TRAILER.test(line) || isBookkeeping(line)))
    .map((lines) => lines.filter((line) => !isBookkeeping(line)).join('\n'))
    .map((paragraph, at) => (at === 0 ? paragraph.replace(REQUEST_NUMBER, '') : paragraph))
    .filter(Boolean);
}

/** The message of a merge says little, so those of its `own` commits follow it. Empty if none says anything. */
export function toTask(commit: LoggedCommit, own: LoggedCommit[] = []): string {
  const paragraphs = new Map<string, string>();
  for (const paragraph of [commit, ...own].flatMap(({ message }) => listParagraphs(message))) {
    const key = paragraph.replace(/^[*-] /, '').toLowerCase();
    if (!paragraphs.has(key)) paragraphs.set(key, paragraph);
  }
  const task = [...paragraphs.values()].join('\n\n').trim();
  // A lone "Fix typo" or "Fixes #12" is still all that the author said.
  return task || (commit.parents.length > 1 ? '' : readSubject(commit));
}
