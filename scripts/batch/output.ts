import Papa from 'papaparse';
import { formatCsv } from '../formats/csv.ts';
import { findColumn, type Row } from '../formats/table.ts';

export type RowStatus = 'answered' | 'failed' | 'not run';

export interface OutputRow {
  row: Row;
  answer?: string;
  status: RowStatus;
  error: string;
}

const ADDED = ['answer', 'status', 'error'] as const;

/** `answer`, unless the table has such a column already. */
function nameNewColumn(columns: string[], name: string): string {
  return findColumn(columns, name) ? nameNewColumn(columns, `agent_${name}`) : name;
}

export function formatOutput(columns: string[], rows: OutputRow[]): string {
  const added = ADDED.map((key) => [nameNewColumn(columns, key), key] as const);
  return formatCsv(
    [...columns, ...added.map(([column]) => column)],
    rows.map((entry) => ({
      ...entry.row,
      ...Object.fromEntries(added.map(([column, key]) => [column, entry[key] ?? ''])),
    })),
  );
}

/** How often each row of the table has an answer in an output. */
function countAnswered(output: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const cells of Papa.parse<string[]>(output, { delimiter: ',' }).data) {
    const [answer, status] = cells.slice(-ADDED.length);
    const row = JSON.stringify(cells.slice(0, -ADDED.length));
    if (status === 'answered' && answer?.trim()) counts.set(row, (counts.get(row) ?? 0) + 1);
  }
  return counts;
}

/** Whether a row that has an answer in one output has none in the next. */
export function losesAnswers(before: string, after: string): boolean {
  const kept = countAnswered(after);
  return [...countAnswered(before)].some(([row, times]) => (kept.get(row) ?? 0) < times);
}
