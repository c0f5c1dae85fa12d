import { CONFUSION_HEADINGS, type Confusion, tabulateConfusion } from '../formats/confusion.ts';
import { clip, oneLine } from '../workspace/text.ts';

const MOST_LABELS = 20;

/** Indented lines whose columns line up. */
export function renderTextTable(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => clip(oneLine(cell), 100)));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd());
}

export function renderConfusion(confusion: Confusion[] = []): string[] {
  const rows = tabulateConfusion(confusion);
  const rest = rows.length > MOST_LABELS ? [`  and ${rows.length - MOST_LABELS} more labels, in --json`] : [];
  return rows.length > 0 ? [...renderTextTable([CONFUSION_HEADINGS, ...rows.slice(0, MOST_LABELS)]), ...rest] : [];
}
