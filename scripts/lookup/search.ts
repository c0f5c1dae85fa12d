import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import { cut } from './cut.ts';
import { fold } from './features.ts';
import { decodeIndex } from './index-file.ts';
import { findCandidates } from './postings.ts';
import { readRow } from './stored-rows.ts';
import { LOOKUP_FILES, type Lookup } from './types.ts';
import { compare } from './weights.ts';

/** Of a longer task, the start and the end are searched for. */
const LONGEST_QUERY = 8000;
/** The rows that are compared in full. The number is the same for every count, so the nearest five are too. */
const CANDIDATES = 100;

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

/** `read` gives a file of the lookup's folder, if it is there. Throws if the files do not belong together. */
export function openLookup(read: (name: string) => Buffer | undefined, folder = ''): Lookup {
  const fail = (name: string, fault: string): never => {
    throw new Failure(
      'usage',
      `${join(folder, name)} ${fault}, so past work cannot be looked up. Restore the folder from version control, or deliver the agent again.`,
    );
  };
  const rows = restoreLineEnds(read(LOOKUP_FILES.rows) ?? fail(LOOKUP_FILES.rows, 'is missing'));
  const index =
    decodeIndex(read(LOOKUP_FILES.index) ?? fail(LOOKUP_FILES.index, 'is missing'), rows) ??
    fail(LOOKUP_FILES.rows, `does not fit ${LOOKUP_FILES.index}: one of them was changed`);
  const skipped =
    readSkipped(read(LOOKUP_FILES.skipped), index.rowLengths.length) ??
    fail(LOOKUP_FILES.skipped, 'is not a list of places among the rows');
  return {
    count: index.count,
    hasLabels: index.hasLabels,
    search(text, count = index.count) {
      const query = fold(cut(text.trim(), LONGEST_QUERY));
      const places = findCandidates(index, query, Math.max(CANDIDATES, count), skipped);
      const candidates = places.map((place) => readRow(rows, index.rowStarts, place));
      const similarities = compare(
        index,
        query,
        candidates.map(({ input }) => fold(input)),
      );
      return candidates
        .map((row, at) => ({
          ...row,
          similarity: similarities[at] as number,
          ...(index.hasLabels && { isLabel: true }),
        }))
        .filter(({ similarity }) => similarity > 0)
        .sort((a, b) => b.similarity - a.similarity)
        .slice(0, count);
    },
  };
}

export function openLookupFolder(folder: string): Lookup {
  const read = (name: string): Buffer | undefined =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name)) : undefined;
  return openLookup(read, folder);
}
