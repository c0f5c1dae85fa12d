// Writes examples.jsonl, which is committed to the user's repository and so must stay small.
import { cut, findFairShare } from './cut.ts';
import type { PastRow, PastWork } from './types.ts';

/** Characters of an input, or of an answer that is no label. */
export const LONGEST_TEXT = 2000;
/** GitHub refuses a file of 100 MB. */
const MOST_BYTES = 75_000_000;
/** With less of its text, a row would be of no use, however small that made the file. */
const FEWEST_BYTES = 100;

const countBytes = (text: string): number => Buffer.byteLength(JSON.stringify(text));

/** `starts` has one more entry than there are rows. In a table that is too large, the longest texts are cut further. */
export function storeRows(
  { rows, hasLabels }: PastWork,
  mostBytes = MOST_BYTES,
): { file: Buffer; starts: Uint32Array } {
  const write = ({ input, answer, alsoRight }: PastRow, shorten: (text: string) => string): string =>
    `${JSON.stringify({ input: shorten(input), answer: hasLabels || answer === undefined ? answer : shorten(answer), alsoRight: hasLabels ? alsoRight : alsoRight?.map(shorten) })}\n`;
  const sizes: number[] = [];
  let frames = 0;
  for (const row of rows) {
    const frame = write(row, (text) => {
      sizes.push(countBytes(cut(text, LONGEST_TEXT)));
      return '';
    });
    frames += Buffer.byteLength(frame);
  }
  const share = Math.max(FEWEST_BYTES, findFairShare(sizes, mostBytes - frames));
  const file = Buffer.alloc(sizes.reduce((sum, size) => sum + Math.min(size, share), frames));
  const starts = new Uint32Array(rows.length + 1);
  let next = 0;
  const shorten = (text: string): string =>
    (sizes[next++] as number) > share ? cut(cut(text, LONGEST_TEXT), share, countBytes) : cut(text, LONGEST_TEXT);
  let end = 0;
  rows.forEach((row, place) => {
    end += file.write(write(row, shorten), end);
    starts[place + 1] = end;
  });
  return { file: file.subarray(0, end), starts };
}

export function readRow(file: Buffer, starts: Uint32Array, place: number): PastRow {
  return JSON.parse(file.toString('utf8', starts[place], starts[place + 1]));
}
