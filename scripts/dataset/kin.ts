// Finds the practice rows that would give a task's answer away: its repeats, its look-alikes and the rest of its group.
import { findFamilies, isFreeText } from './alike/families.ts';
import type { Examples, Row } from './examples.ts';
import { compareText, foldCell, groupByInput, hashCell, hashRow, readCell } from './groups.ts';

/** Rows that have a tie in common are related. */
export type ListTies = (row: Row) => string[];

/** `others` are rows from outside the practice rows. One with no label may be like a row of any. */
export function findTies(examples: Examples, others: Row[]): ListTies {
  const { input, label, practice, practiceFamilies = {} } = examples;
  const inputs = [...groupByInput([...practice, ...others], input)].sort(([a], [b]) => compareText(a, b));
  const isLabelled = !isFreeText(inputs.map(([, rows]) => readCell(rows[0] as Row, label)));
  const listLabels = (rows: Row[]): string[] =>
    isLabelled && label ? rows.map((row) => foldCell(readCell(row, label))).filter(Boolean) : [''];
  const { together } = findFamilies(
    inputs.map(([, rows]) => ({ text: readCell(rows[0] as Row, input), labels: listLabels(rows) })),
  );
  const roots = new Map(inputs.map(([key], at) => [key, together.findRoot(at)]));
  return (row) => {
    const key = hashRow(row, examples);
    return [`like ${roots.get(hashCell(readCell(row, input)))}`, `family ${practiceFamilies[key] ?? key}`];
  };
}

export function listGroupTies(row: Row, { group }: Examples): string[] {
  const name = foldCell(readCell(row, group));
  return name ? [`group ${name}`] : [];
}
