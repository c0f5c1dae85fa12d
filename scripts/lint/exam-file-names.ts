// Whether the files were named after their answers, as in "Acme 2026-03-01 305.00.pdf". New work does not come so.
import Big from 'big.js';
import { listReadings } from '../checks/values.ts';
import type { Row } from '../dataset/examples.ts';
import { countLabels, foldCell, readCell } from '../dataset/groups.ts';

const LONGEST_VALUE_WORDS = 8;
/** Fewer rows than both of these could be luck, and would hardly move the rate. */
const FEWEST = { rows: 4, share: 0.1 };
const TIMES_CHANCE = 3;

const splitWords = (text: string): string[] => foldCell(text).match(/\p{L}+|\d+/gu) ?? [];

/** Each run of words, without what stands between them: a name has other separators than a cell, or none. */
function listRuns(name: string): Set<string> {
  const words = splitWords(name);
  const listFrom = (start: number): string[] =>
    words.slice(start, start + LONGEST_VALUE_WORDS).map((_, last, run) => run.slice(0, last + 1).join(''));
  return new Set(words.flatMap((_, start) => listFrom(start)));
}

/** The ways in which a name may spell the cell's value. */
function listSpellings(cell: string): string[] {
  const amounts = [...listReadings('number', cell).values()]
    .filter((value) => !value.endsWith('%'))
    .flatMap((value) => [value, new Big(value).toFixed(2)]);
  const days = [...listReadings('date', cell).values()].flatMap((iso) => {
    const [full = '', month = '', day = ''] = iso.split('-');
    return [full, full.slice(2)].flatMap((year) => [year + month + day, day + month + year, month + day + year]);
  });
  return [...new Set([cell, ...amounts, ...days].map((text) => splitWords(text).join('')))];
}

/** A name must hold its own row's value far more often than it would hold that of any row. */
export function areNamedByLabel(rows: Row[], column: string, label: string): boolean {
  const spellings = rows.map((row) => listSpellings(readCell(row, label)));
  const rowsBySpelling = countLabels(spellings.flat());
  let named = 0;
  let byChance = 0;
  for (const [at, row] of rows.entries()) {
    const runs = listRuns(readCell(row, column));
    if (spellings[at]?.some((spelling) => runs.has(spelling))) named++;
    byChance += Math.max(0, ...[...runs].map((run) => rowsBySpelling.get(run) ?? 0)) / rows.length;
  }
  return named - byChance >= Math.max(FEWEST.rows, FEWEST.share * rows.length) && named > TIMES_CHANCE * byChance;
}
