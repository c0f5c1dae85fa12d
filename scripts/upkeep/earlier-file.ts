// What one file held when an agent began, from the file as it is today and from the record of the agent's calls.
import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync } from 'node:fs';
import { MAX_FILE_BYTES } from '../formats/document.ts';
import { ifPresent } from '../workspace/files.ts';
import { foldersUpFrom } from '../workspace/paths.ts';
import type { Touch } from './activity.ts';

export type EarlierFile =
  /** `followsShell`: a command of the agent's ran before the record shows it, and may have changed it. */
  | { state: 'text'; text: string; followsShell?: boolean }
  /** `not-text`: a link, a folder, a binary file, or one that is larger than a suite may be. */
  | { state: 'absent' | 'not-text' | 'unknown' };

/** Unlike the time of its content, this also moves when a file is renamed or copied into place. */
const readChangeTime = (path: string): number | undefined => ifPresent(() => Math.floor(lstatSync(path).ctimeMs));

function readPresent(file: string): EarlierFile {
  const stats = ifPresent(() => lstatSync(file));
  if (!stats) return { state: 'absent' };
  const bytes = stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(file) : undefined;
  return bytes && isUtf8(bytes) && !bytes.includes(0) ? { state: 'text', text: String(bytes) } : { state: 'not-text' };
}

/** Nothing, unless every change is an edit whose new text stands in just one place. */
function undoEdits(text: string, changes: Touch[]): string | undefined {
  return changes.reduceRight<string | undefined>((after, change) => {
    if (after === undefined || change.kind !== 'edit' || change.new === '') return undefined;
    const parts = after.split(change.new);
    return parts.length === 2 ? parts.join(change.old) : undefined;
  }, text);
}

/** `touches` are the agent's calls on this file, and `start` is when it began. */
export function recoverFile(file: string, touches: Touch[], start: number): EarlierFile {
  // Removing a file changes its folder.
  const changedAt = foldersUpFrom(file).map(readChangeTime).find(Boolean) ?? Number.POSITIVE_INFINITY;
  if (changedAt < start) return readPresent(file);

  const changes = touches.filter(({ kind }) => kind !== 'read');
  const first = touches.find((touch) => touch.kind !== 'read' || touch.isWhole);
  if (!first) return { state: 'unknown' };
  if (first.kind === 'create') return { state: 'absent' };
  // It changed after the agent began and before the agent looked, so what the record shows is the later text.
  if (changes.length === 0 && changedAt <= first.at && readChangeTime(file)) return { state: 'unknown' };

  const { followsShell } = first;
  const shown = first.kind === 'read' ? first.text : first.original;
  if (shown !== undefined) return { state: 'text', text: shown, followsShell };
  const present = changedAt <= (changes.at(-1)?.at ?? 0) ? readPresent(file) : undefined;
  const text = present?.state === 'text' ? undoEdits(present.text, changes) : undefined;
  return text === undefined ? { state: 'unknown' } : { state: 'text', text, followsShell };
}
