// Release 225d8bf read `002575` as `2575`. A row is known by its input, so it would come back as a new row, on any side.
import { findColumn, type Row, type Table } from '../formats/table.ts';
import { count } from '../workspace/text.ts';
import { groupBy, hashCell, readCell } from './groups.ts';
import type { PractisedInputs } from './practised.ts';
import type { Split } from './split.ts';

type Entry = Table['rows'][number];

/** That release rounded a time down, which often made it a second early. */
function listOlderCells({ older }: Entry, column: string): string[] {
  const cell = readCell(older ?? {}, column);
  const time = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/.test(cell) ? Date.parse(`${cell.replace(' ', 'T')}Z`) : Number.NaN;
  if (Number.isNaN(time)) return cell ? [cell] : [];
  return [cell, new Date(time - 1000).toISOString().slice(0, 19).replace('T', ' ')];
}

/** A stored row with today's reading of each cell that the user has not edited. */
function refreshRow(row: Row, entries: Entry[], columns: string[]): Row {
  const changes = columns.flatMap((column) => {
    const cell = readCell(row, column);
    if (entries.some((entry) => entry.row[column] === cell)) return [];
    const entry = entries.find((other) => listOlderCells(other, column).includes(cell));
    return entry ? [[column, readCell(entry.row, column)]] : [];
  });
  return changes.length > 0 ? { ...row, ...Object.fromEntries(changes) } : row;
}

/**
 * Makes a table and an earlier split agree. An input that the split has keeps its spelling, since its replies and the
 * exam's history are stored under that, but the agent is given today's, from which the label may follow. One that is
 * only noted in `practised` is noted there in today's spelling too.
 */
export function matchOlderCells(
  table: Table,
  old: Split | undefined,
  inputs: string[],
  practised: PractisedInputs,
): { table: Table; old: Split | undefined; warnings: string[] } {
  // That release had one input column.
  const input = inputs.length === 1 ? findColumn(table.columns, inputs[0] as string) : undefined;
  if (input === undefined || !table.rows.some(({ older }) => older)) return { table, old, warnings: [] };
  const hashInput = (row: Row): string => hashCell(readCell(row, old?.input ?? input));
  const stored = new Set(old && [...Object.keys(old.practiced), ...[...old.practice, ...old.heldOut].map(hashInput)]);
  const shown: [string, string][] = [];
  const rows = table.rows.map((entry) => {
    const spellings = listOlderCells(entry, input);
    const key = spellings.length > 0 ? hashCell(readCell(entry.row, input)) : undefined;
    if (key === undefined || stored.has(key)) return entry;
    const spelling = spellings.find((cell) => stored.has(hashCell(cell)));
    if (spelling === undefined) {
      if (!practised.has(key) && spellings.some((cell) => practised.has(hashCell(cell)))) practised.set(key, '');
      return entry;
    }
    shown.push([spelling, readCell(entry.row, input)]);
    return { ...entry, row: { ...entry.row, [input]: spelling } };
  });

  const byInput = groupBy(old ? rows : [], ({ row }) => hashCell(readCell(row, input)));
  // The split itself corrects a label, and says so.
  const columns = table.columns.filter((column) => column !== input && column !== old?.label);
  const refresh = (row: Row): Row => refreshRow(row, byInput.get(hashInput(row)) ?? [], columns);
  const message = `An earlier agentspawn read "${input}" differently, such as 2575 for 002575, in ${count(shown.length, 'row')} that it split. They stay on their side, and the agent now gets them as the table shows them.`;
  return {
    table: { ...table, rows },
    old: old && {
      ...old,
      ...(shown.length > 0 && { shownInputs: { ...old.shownInputs, ...Object.fromEntries(shown) } }),
      practice: old.practice.map(refresh),
      heldOut: old.heldOut.map(refresh),
    },
    warnings: shown.length > 0 ? [message] : [],
  };
}
