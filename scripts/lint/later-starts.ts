// The builder reads a case's transcripts, and a trial can print anything in the history of its start.
import type { Repository } from '../agent/repository.ts';
import type { Examples } from '../dataset/examples.ts';
import { type FileFinding, warning } from '../formats/finding.ts';
import { listCommitsSince } from '../formats/git.ts';
import type { Suite } from '../formats/suite.ts';
import { count } from '../workspace/text.ts';

/** A warning and no error, since a regression must start where the agent failed. */
export function lintLaterStarts(
  { file, cases }: Suite,
  { dir, lastReadable }: Repository,
  examples?: Examples,
): FileFinding[] {
  if (!lastReadable || !examples) return [];
  return cases.flatMap(({ id, ref, line, settingLines }) => {
    if (!ref) return [];
    const later = listCommitsSince(dir, ref, lastReadable);
    const fixes = examples.heldOut.filter(({ commit = '' }) => later.has(commit)).length;
    const message = `Case ${id} starts after ${count(fixes, 'held-out commit')}, so its transcripts and the report may show the exam's answers. A fix that the builder reads there no longer counts. Remove \`ref:\` if the case also works at the last readable commit.`;
    return fixes > 0 ? warning({ file, line: settingLines?.ref ?? line }, 'starts-after-exam', message) : [];
  });
}
