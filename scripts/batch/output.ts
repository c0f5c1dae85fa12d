import { existsSync } from 'node:fs';
import { readTable } from '../dataset/tables/read.ts';
import { escapeFormula, formatCsv, unescapeFormula } from '../formats/csv.ts';
import { cleanCell, type Row } from '../formats/table.ts';
import { nameNewColumn } from './columns.ts';
import { readFields } from './fields.ts';

export type RowStatus = 'answered' | 'failed' | 'not run';

export interface OutputRow {
  row: Row;
  answer?: string;
  status: RowStatus;
  error: string;
  /** It has an answer, and that needs no person. */
  isUnattended?: boolean;
}

const ADDED = ['answer', 'status', 'error'];
const FLAG = 'needs_person';
const STATUS_COLUMN = /^(agent_)*status$/;

const isWorkbook = (out: string): boolean => /\.xlsx$/i.test(out);

/** The fields come last, so that every other column has the same place and name whatever the agent answers. */
export async function formatOutput(
  out: string,
  columns: string[],
  rows: OutputRow[],
  flagsTasks = false,
): Promise<string | Buffer> {
  const fields = readFields(rows.map(({ answer }) => answer));
  const header = [...columns];
  for (const name of [...ADDED, ...(flagsTasks ? [FLAG] : []), ...fields.names])
    header.push(nameNewColumn(header, name));
  const records = rows.map(({ row, answer = '', status, error, isUnattended }, at) => [
    ...columns.map((column) => row[column] ?? ''),
    answer,
    status,
    error,
    ...(flagsTasks ? [isUnattended ? 'no' : 'yes'] : []),
    ...fields.names.map((name) => fields.cells[at]?.get(name) ?? ''),
  ]);
  if (isWorkbook(out)) return (await import('./workbook.ts')).formatWorkbook(header, records);
  const toRow = (cells: string[]): Row => Object.fromEntries(header.map((name, at) => [name, cells[at] ?? '']));
  return formatCsv(header, records.map(toRow));
}

/** Whether a row that has an answer in the file `out` has none among `rows`. A file that cannot be read may hold any. */
export async function losesAnswers(out: string, columns: string[], rows: OutputRow[]): Promise<boolean> {
  if (!existsSync(out)) return false;
  const toWritten = isWorkbook(out) ? String : escapeFormula;
  const toMeant = isWorkbook(out) ? String : unescapeFormula;
  const { value: before } = await readTable(out, toWritten(columns[0] ?? ''));
  if (!before) return true;

  const kept = new Map<string, number>();
  const tally = (cells: string[], change: number): void => {
    const key = JSON.stringify(cells.map(cleanCell));
    kept.set(key, (kept.get(key) ?? 0) + change);
  };
  for (const { row } of rows.filter(({ status }) => status === 'answered'))
    tally(
      columns.map((column) => row[column] ?? ''),
      1,
    );
  const statuses = before.columns.filter((name) => STATUS_COLUMN.test(name) && !columns.includes(name));
  if (statuses.length === 0) return true;
  for (const { row } of before.rows.filter(({ row }) => statuses.some((name) => row[name] === 'answered')))
    tally(
      columns.map((column) => toMeant(row[toWritten(column)] ?? '')),
      -1,
    );
  return [...kept.values()].some((times) => times < 0);
}
