// What `review` says when it ends. It holds totals only, since Claude may be the one who reads it.
import type { ImportedMarks } from '../review/import.ts';
import type { ReviewQueue, ReviewSummary } from '../review/types.ts';
import { count } from '../workspace/text.ts';
import { describeShare } from './figures.ts';

type Subject = Pick<ReviewQueue, 'name' | 'kind'>;

const countReplies = (amount: number): string => `${amount} ${amount === 1 ? 'reply' : 'replies'}`;

/** `command` is the one that opens the same queue. */
export function describeExport(
  { kind }: Subject,
  { total, sample }: ReviewSummary,
  file: string,
  command: string,
): string {
  const which = sample < total ? `the first ${sample}` : 'each';
  return [
    `Wrote ${countReplies(total)} to ${file}. Write good or bad under "mark" for ${which}, and save the file.`,
    `Then run \`${command}\` in your own terminal.`,
    ...(kind === 'exam' ? ['The file holds unseen rows. Keep it from Claude, and out of git.'] : []),
  ].join('\n');
}

export function describeImport({ imported, changed }: ImportedMarks): string {
  return `Imported ${count(imported, 'mark')}${changed > 0 ? `, and ${changed} of them replaced the opposite one` : ''}.`;
}

export function describeMarks({ name, kind }: Subject, summary: ReviewSummary): string {
  const { total, sample, marked, good, remaining, corrected } = summary;
  const tally = `${marked} of ${countReplies(total)} marked: ${good} good, ${marked - good} bad.`;
  if (kind !== 'exam') return tally;
  if (!corrected)
    return `${tally}\nThe rate is corrected once the whole sample is marked: ${remaining} of its ${sample} to go.`;
  const { marks, agreed, rate, low, high } = corrected;
  return [
    tally,
    `The judge agreed with ${agreed} of the sample's ${count(marks, 'mark')}.`,
    `Corrected by your marks, ${name} is right on about ${describeShare(rate)} of new work (very likely ${describeShare(low)} to ${describeShare(high)}).`,
    `Run \`agentspawn validate ${name}\` for the verdict.`,
  ].join('\n');
}
