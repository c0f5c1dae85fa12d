// From a table to the rows that can be split. Warnings name lines, and quote nothing but the spellings of a label.
import { findColumn, type Row, type Table } from '../formats/table.ts';
import { Failure } from '../workspace/failure.ts';
import { clip, count } from '../workspace/text.ts';
import { compareText, foldCell, groupBy, joinLabels, readCell } from './groups.ts';

const MOST_LISTED = 10;

/** Rows on their way into an agent's examples. */
export interface NewRows {
  columns: string[];
  input: string;
  label?: string;
  rows: Row[];
  modelWritten: boolean;
}

type Entry = Table['rows'][number];

function listSome(items: (string | number)[], separator = ', '): string {
  const more = items.length > MOST_LISTED ? ` and ${items.length - MOST_LISTED} more` : '';
  return items.slice(0, MOST_LISTED).join(separator) + more;
}

function nameLines(entries: Entry[]): string {
  return `${entries.length === 1 ? 'line' : 'lines'} ${listSome(entries.map(({ line }) => line))}`;
}

export function requireColumn(columns: string[], name: string, usedBy: string): string {
  const column = findColumn(columns, name);
  if (column !== undefined) return column;
  throw new Failure('usage', `There is no column "${name}" for ${usedBy}. Name one of: ${columns.join(', ')}.`);
}

/** Gives every label its most common spelling, or the one that it has in `earlier` rows. */
function unifyLabels(entries: Entry[], label: string, earlier: Row[]): { rows: Row[]; warnings: string[] } {
  const chosen = new Map(earlier.map((row) => [foldCell(readCell(row, label)), readCell(row, label)]));
  const groups = groupBy(entries, ({ row }) => foldCell(readCell(row, label)));
  // A label that few rows share is free text, and as private as an input.
  const isCategory = groups.size <= entries.length / 2;
  const notes: string[] = [];
  const rows = [...groups].flatMap(([key, group]) => {
    const spellings = [...groupBy(group, ({ row }) => readCell(row, label))]
      .sort(([a, withA], [b, withB]) => withB.length - withA.length || compareText(a, b))
      .map(([spelling]) => spelling);
    const kept = chosen.get(key) ?? (spellings[0] as string);
    const changed = group.filter(({ row }) => row[label] !== kept);
    const others = spellings.filter((spelling) => spelling !== kept).map((spelling) => `"${clip(spelling, 60)}"`);
    if (changed.length > 0)
      notes.push(
        isCategory ? `${listSome(others)} as "${clip(kept, 60)}" (${nameLines(changed)})` : nameLines(changed),
      );
    return group.map(({ row }) => ({ ...row, [label]: kept }));
  });
  const message = `Labels that differ only in case or spacing are read as one: ${listSome(notes, '; ')}.`;
  return { rows, warnings: notes.length > 0 ? [message] : [] };
}

function describeConflicts(sameInputs: Entry[][], label: string | undefined): string[] {
  const conflicts = sameInputs.filter((group) =>
    joinLabels(
      group.map(({ row }) => row),
      label,
    ).includes('\n'),
  );
  if (conflicts.length === 0) return [];
  const lines = listSome(conflicts.map(nameLines), '; ');
  return [
    `Two labels or more for the same input (${count(conflicts.length, 'input')}): ${lines}. No agent can be right on both. Correct the table, and split it again.`,
  ];
}

export function cleanTable(
  table: Table,
  names: { input: string; label?: string },
  earlier: Row[] = [],
): { batch: NewRows; duplicates: number; warnings: string[] } {
  const input = requireColumn(table.columns, names.input, '--input');
  const label = names.label === undefined ? undefined : requireColumn(table.columns, names.label, '--label');
  if (input === label) throw new Failure('usage', '--input and --label name the same column. Name two different ones.');

  const findEmpty = ({ row }: Entry): string => {
    if (!foldCell(readCell(row, input))) return 'input';
    return label !== undefined && !foldCell(readCell(row, label)) ? 'label' : '';
  };
  const byEmpty = groupBy(table.rows, findEmpty);
  const entries = byEmpty.get('');
  if (!entries) {
    const wanted = label === undefined ? `"${input}"` : `both "${input}" and "${label}"`;
    throw new Failure('usage', `No row has a value in ${wanted}. Name other columns.`);
  }
  const leftOut = [...byEmpty].flatMap(([what, group]) =>
    what ? [`Left out ${count(group.length, 'row')} with an empty ${what}: ${nameLines(group)}.`] : [],
  );
  const { rows, warnings } =
    label === undefined ? { rows: entries.map(({ row }) => row), warnings: [] } : unifyLabels(entries, label, earlier);
  const sameInputs = [...groupBy(entries, ({ row }) => foldCell(readCell(row, input))).values()];
  return {
    batch: { columns: table.columns, input, label, rows, modelWritten: false },
    duplicates: entries.length - sameInputs.length,
    warnings: [
      ...leftOut,
      ...warnings,
      ...describeConflicts(
        sameInputs.filter((group) => group.length > 1),
        label,
      ),
    ],
  };
}
