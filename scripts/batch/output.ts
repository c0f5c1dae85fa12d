import Papa from 'papaparse';
import { formatCsv } from '../formats/csv.ts';
import { findColumn, type Row } from '../formats/table.ts';

export type RowStatus = 'answered' | 'failed' | 'not run';

export interface OutputRow {
  row: Row;
  answer?: string;
  status: RowStatus;
  error: string;
  /** It has an answer, and that needs no person. */
  isUnattended?: boolean;
}

const ADDED = ['answer', 'status', 'error'] as const;
const FLAG = 'needs_person';

/** `answer`, unless the table has such a column already. */
function nameNewColumn(columns: string[], name: string): string {
  return findColumn(columns, name) ? nameNewColumn(columns, `agent_${name}`) : name;
}

export function formatOutput(columns: string[], rows: OutputRow[], flagsTasks = false): string {
  const added = (flagsTasks ? ([...ADDED, FLAG] as const) : ADDED).map(
    (key) => [nameNewColumn(columns, key), key] as const,
  );
  return formatCsv(
    [...columns, ...added.map(([column]) => column)],
    rows.map(({ row, isUnattended, ...entry }) => {
      const cells = { ...entry, [FLAG]: isUnattended ? 'no' : 'yes' };
      return { ...row, ...Object.fromEntries(added.map(([column, key]) => [column, cells[key] ?? ''])) };
    }),
  );
}

/** How often each row of the table has an answer in an output. */
function countAnswered(output: string): Map<string, number> {
  const counts = new Map<string, number>();
  const [columns = [], ...rows] = Papa.parse<string[]>(output, { delimiter: ',' }).data;
  const added = ADDED.length + Number(columns.at(-1)?.endsWith(FLAG) ?? false);
  for (const cells of rows) {
    const [answer, status] = cells.slice(-added);
    const row = JSON.stringify(cells.slice(0, -added));
    if (status === 'answered' && answer?.trim()) counts.set(row, (counts.get(row) ?? 0) + 1);
  }
  return counts;
}

/** Whether a row that has an answer in one output has none in the next. */
export function losesAnswers(before: string, after: string): boolean {
  const kept = countAnswered(after);
  return [...countAnswered(before)].some(([row, times]) => (kept.get(row) ?? 0) < times);
}
