import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dropBoilerplate } from './boilerplate.ts';
import { cut } from './cut.ts';
import { fold } from './features.ts';
import { decodeIndex, type SearchIndex } from './index-file.ts';
import { findCandidates } from './postings.ts';
import { readRow } from './stored-rows.ts';
import { LOOKUP_FILES, type Lookup, type Match } from './types.ts';
import { compare } from './weights.ts';

/** Of a longer task, the start and the end are searched for. */
const LONGEST_QUERY = 8000;
/** The rows that are compared in full. The number is the same for every count, so the nearest five are too. */
const CANDIDATES = 100;
const MOST_PARAGRAPHS = 3;

/**
 * A task that is much longer than the usual row may be wrapped in instructions, so its longest paragraphs are also
 * searched for alone. A match of only a small part counts for less.
 */
function listQueries(task: string, usualLength: number): { text: string; weight: number }[] {
  const paragraphs = task.length > usualLength * 2 ? task.split(/\n\s*\n/) : [];
  const parts = paragraphs
    .filter(({ length }) => length > usualLength / 4 && length < task.length)
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST_PARAGRAPHS);
  return [task, ...parts].map((text) => ({ text, weight: (text.length / task.length) ** 0.25 }));
}

function createSearch(index: SearchIndex, rows: Buffer, listed: number[]): Lookup['search'] {
  const boilerplate = new Set(index.boilerplate);
  const prepare = (text: string): string => dropBoilerplate(fold(text), boilerplate);
  return (task, count = index.count, skipped = listed) => {
    const best = new Map<number, Match>();
    for (const { text, weight } of listQueries(prepare(cut(task.trim(), LONGEST_QUERY)), index.usualLength)) {
      const places = findCandidates(index, text, Math.max(CANDIDATES, count), skipped);
      const candidates = places.map((place) => ({ place, row: readRow(rows, index.rowStarts, place) }));
      const cosines = compare(
        index,
        text,
        candidates.map(({ row }) => prepare(row.input)),
      );
      candidates.forEach(({ place, row }, at) => {
        const similarity = (cosines[at] ?? 0) * weight;
        if (similarity > (best.get(place)?.similarity ?? 0))
          best.set(place, { ...row, similarity, ...(index.hasLabels && { isLabel: true }) });
      });
    }
    return [...best.values()].sort((a, b) => b.similarity - a.similarity).slice(0, count);
  };
}

/** JSON escapes every carriage return in a row, so one in the file is git's. */
function restoreLineEnds(file: Buffer): Buffer {
  return file.includes(13) ? Buffer.from(file.toString('latin1').replaceAll('\r\n', '\n'), 'latin1') : file;
}

function readSkipped(file: Buffer | undefined, total: number): number[] | undefined {
  try {
    const places: number[] = JSON.parse(String(file ?? '[]'));
    return places.every((place) => Number.isInteger(place) && place >= 0 && place < total) ? places : undefined;
  } catch {
    return undefined;
  }
}

/**
 * `read` gives a file of the lookup's folder, if it is there.
 * Throws if the files do not belong together; the caller names the folder and the fix.
 */
export function openLookup(read: (name: string) => Buffer | undefined): Lookup {
  const fail = (name: string, fault: string): never => {
    throw new Error(`${name} ${fault}`);
  };
  const rows = restoreLineEnds(read(LOOKUP_FILES.rows) ?? fail(LOOKUP_FILES.rows, 'is missing'));
  const index =
    decodeIndex(read(LOOKUP_FILES.index) ?? fail(LOOKUP_FILES.index, 'is missing'), rows) ??
    fail(LOOKUP_FILES.rows, `does not fit ${LOOKUP_FILES.index}: one of them was changed`);
  const skipped =
    readSkipped(read(LOOKUP_FILES.skipped), index.rowLengths.length) ??
    fail(LOOKUP_FILES.skipped, 'is not a list of places among the rows');
  return { count: index.count, hasLabels: index.hasLabels, search: createSearch(index, rows, skipped) };
}

export function openLookupFolder(folder: string): Lookup {
  const read = (name: string): Buffer | undefined =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name)) : undefined;
  return openLookup(read);
}
