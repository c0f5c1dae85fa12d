import { createHash } from 'node:crypto';
import { foldText } from '../checks/text.ts';
import type { Row } from '../formats/table.ts';
import { type InputColumns, type LabelColumns, readAnswer, readCell, readInput, type TaskColumns } from './columns.ts';

export { readCell };

/** `foldText` changes none of the other characters, and most cells have only those. */
const FOLDABLE = /[^\t\n -~\u00C0-\u024F]/;

/** The form in which two inputs, or two labels, are the same. */
export function foldCell(text: string): string {
  // As `oneLine`, but a single space is left where it is, which is several times faster on a large table.
  return (FOLDABLE.test(text) ? foldText(text) : text)
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim()
    .toLowerCase();
}

/** The first 16 digits of `hash`. A slice of that string would keep all 64 in memory, for every row. */
const hashShort = (text: string): string => createHash('sha256').update(text).digest().toString('hex', 0, 8);

export function hashCell(text: string): string {
  return hashShort(foldCell(text));
}

/** An order that is the same in every locale. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function groupBy<T>(items: T[], toKey: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = toKey(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** How often each label occurs. */
export type LabelCounts = Map<string, number>;

export function countLabels(labels: Iterable<string>, counts: LabelCounts = new Map()): LabelCounts {
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  return counts;
}

/** Classes are shared by several rows each, and free text is not. */
export const areCategories = (distinctLabels: number, rows: number): boolean => distinctLabels <= rows / 2;

/** Rows with the same input and label are one piece of evidence, whatever their other columns hold. */
export function hashRow(row: Row, columns: TaskColumns): string {
  return hashShort(`${foldCell(readInput(row, columns))}\n${foldCell(readAnswer(row, columns))}`);
}

/** Rows by the hash of their input. A group stays on one side of the split. */
export function groupByInput(rows: Row[], columns: InputColumns): Map<string, Row[]> {
  return groupBy(rows, (row) => hashCell(readInput(row, columns)));
}

/** The labels of a group, as one text that does not depend on their order or spelling. */
export function joinLabels(rows: Row[], columns: LabelColumns): string {
  return [...new Set(rows.map((row) => foldCell(readAnswer(row, columns))))].sort().join('\n');
}

/** The words of a cell, without case or punctuation. */
export function listWords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

/** With a space on each side of every word, so that `includes` finds whole words only. */
export function spaceWords(text: string): string {
  return ` ${listWords(text).join(' ')} `;
}
