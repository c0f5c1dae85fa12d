// Parts of a large table's practice rows. A row's hash decides, so a part is the same each time and changes little as rows are added.
import { listLabels } from './columns.ts';
import type { Examples, Row } from './examples.ts';
import { compareText, groupBy, hashRow, readCell } from './groups.ts';
import { selectPastRows } from './past-work.ts';
import { listKnownLabels, listPracticeRows } from './rows.ts';

/** The most that `--practice`, `compare` and `tune` run. It measures as well as an exam of the default size. */
export const MOST_TRIED = 400;

function shuffle(rows: Row[], examples: Examples): Row[] {
  return rows
    .map((row) => ({ row, key: hashRow(row, examples) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ row }) => row);
}

/** Each label has about its share of the table. `sampledFrom` is absent when these are all the rows. */
export function listTriedRows(examples: Examples): { rows: Row[]; sampledFrom?: number } {
  const rows = listPracticeRows(examples);
  if (rows.length <= MOST_TRIED) return { rows };
  return { rows: shuffle(rows, examples).slice(0, MOST_TRIED), sampledFrom: rows.length };
}

/** For the builder to read. The labels take turns, the commonest first, so that rare ones are shown too. */
export function sampleAcrossLabels(examples: Examples, size: number): Row[] {
  // Of several labels, one may be a class and another a total. The classes decide.
  const classes = listLabels(examples).filter(
    (label) => listKnownLabels({ ...examples, label, labels: undefined }).length > 0,
  );
  const readClass = (row: Row): string => classes.map((label) => readCell(row, label)).join('\n');
  const byLabel = groupBy(shuffle(selectPastRows(examples).rows, examples), readClass);
  return [...byLabel.values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((rows) => rows.slice(0, size).map((row, turn) => ({ row, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, size)
    .map(({ row }) => row)
    .sort((a, b) => compareText(readClass(a), readClass(b)));
}
