import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOOKUP_FILES, type Lookup, type LookupSettings, type PastRow } from './types.ts';

const listWords = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

/** `read` gives a file of the lookup's folder, if it is there. */
export function openLookup(read: (name: string) => Buffer | undefined): Lookup {
  const settings: LookupSettings = JSON.parse(String(read(LOOKUP_FILES.index)));
  const skipped = new Set<number>(JSON.parse(String(read(LOOKUP_FILES.skipped) ?? '[]')));
  const lines = String(read(LOOKUP_FILES.rows)).split('\n').filter(Boolean);
  const rows: PastRow[] = lines.filter((_, place) => !skipped.has(place)).map((line) => JSON.parse(line));
  return {
    ...settings,
    search(text, count = settings.count) {
      const words = listWords(text);
      const compare = (own: Set<string>): number =>
        [...own].filter((word) => words.has(word)).length / (Math.sqrt(own.size * words.size) || 1);
      return rows
        .map((row) => ({ ...row, similarity: compare(listWords(row.input)) }))
        .filter(({ similarity }) => similarity > 0)
        .sort((a, b) => b.similarity - a.similarity)
        .slice(0, count);
    },
  };
}

export function openLookupFolder(folder: string): Lookup {
  return openLookup((name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name)) : undefined));
}
