// A changed file as the judge and the reports show it.
import { structuredPatch } from 'diff';
import { toText } from '../../workspace/files.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Entry } from '../tree.ts';
import type { TrialContext } from '../types.ts';
import { type FileChange, listShownChanges } from './turn-state.ts';

const MAX_SHOWN_BYTES = 200_000;
const MAX_EDITS = 2000;
const MAX_LINE_CHARS = 1800;
/** How much of a longer line is kept before its first change. */
const LEAD_CHARS = 200;

export function readForDisplay(entry: Entry, blobs: BlobStore): string {
  const content = blobs.read(entry);
  if (content.includes(0)) return '(binary)';
  return content.length > MAX_SHOWN_BYTES
    ? `${toText(content.subarray(0, MAX_SHOWN_BYTES))}\n(cut at 200 KB)`
    : toText(content);
}

function findFirstChange(line: string, other = ''): number {
  let at = 1;
  while (at < line.length && line[at] === other[at]) at++;
  return at;
}

/** A minified file is one line, so a long line keeps the part in which it differs from its counterpart. */
function shortenLines(lines: string[]): string[] {
  const removed = lines.filter((line) => line.startsWith('-'));
  const added = lines.filter((line) => line.startsWith('+'));
  return lines.map((line) => {
    if (line.length <= MAX_LINE_CHARS) return line;
    const other = line.startsWith('-') ? added[removed.indexOf(line)] : removed[added.indexOf(line)];
    const start = Math.max(1, findFirstChange(line, other) - LEAD_CHARS);
    const end = start + MAX_LINE_CHARS;
    const mark = (length: number): string => (length > 0 ? `[${length} characters left out]` : '');
    return line.charAt(0) + mark(start - 1) + line.slice(start, end) + mark(line.length - end);
  });
}

/** The hunks of a unified diff. Nothing when so much has changed that the new text is easier to read. */
export function diffTexts(before: string, after: string): string | undefined {
  return structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MAX_EDITS })
    ?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...shortenLines(lines),
    ])
    .join('\n');
}

/** Only for a text file that was there before and after, and of which a line changed. */
export function diffFile({ before, after }: FileChange, blobs: BlobStore): string | undefined {
  if (!before || !after) return undefined;
  const old = blobs.read(before);
  const now = blobs.read(after);
  return old.includes(0) || now.includes(0) ? undefined : diffTexts(toText(old), toText(now)) || undefined;
}

export const nameDiff = ({ before, after }: FileChange): string => `${before?.hash}..${after?.hash}`;

/** What a report shows of each changed file: its diff by `nameDiff`, or else its text by its hash. */
export function collectTexts(contexts: TrialContext[], blobs: BlobStore): Record<string, string> {
  const texts: Record<string, string> = {};
  for (const context of contexts) {
    for (const change of listShownChanges(context)) {
      const diff = texts[nameDiff(change)] ?? diffFile(change, blobs);
      const entry = change.after ?? change.before;
      if (diff) texts[nameDiff(change)] = diff;
      else if (entry) texts[entry.hash] ??= readForDisplay(entry, blobs);
    }
  }
  return texts;
}
