import { type Breakdown, type TextTable, tabulateBreakdown } from '../formats/breakdown.ts';
import { CONFUSION_HEADINGS, type Confusion, tabulateConfusion } from '../formats/confusion.ts';
import { clip, count, oneLine } from '../workspace/text.ts';

const MOST_ROWS = 20;

/** Indented lines whose columns line up. */
export function renderTextTable(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => clip(oneLine(cell), 100)));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd());
}

function renderFirstRows({ headings, rows }: TextTable, noun: string): string[] {
  const rest = rows.length > MOST_ROWS ? [`  and ${count(rows.length - MOST_ROWS, `more ${noun}`)}, in --json`] : [];
  return rows.length > 0 ? [...renderTextTable([headings, ...rows.slice(0, MOST_ROWS)]), ...rest] : [];
}

export function renderConfusion(confusion: Confusion[] = []): string[] {
  return renderFirstRows({ headings: CONFUSION_HEADINGS, rows: tabulateConfusion(confusion) }, 'label');
}

/** Blank lines keep them apart from each other, and from a table before or after. */
export function renderTables(tables: TextTable[]): string[] {
  return tables.length > 0 ? ['', ...tables.flatMap((table) => [...renderFirstRows(table, 'line'), ''])] : [];
}

export function renderBreakdown(rate: Breakdown & { total: number }): string[] {
  return renderTables(tabulateBreakdown(rate, rate.total));
}
