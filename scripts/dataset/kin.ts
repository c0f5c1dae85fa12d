// Finds the practice rows that would give a task's answer away: its repeats, its look-alikes and the rest of its group.

import { findFamilies } from './alike/families.ts';
import { readInput } from './columns.ts';
import type { Examples, Row } from './examples.ts';
import { compareText, foldCell, groupByInput, hashCell, hashRow, readCell } from './groups.ts';
import { createLabelReader } from './place.ts';

/** Rows that have a tie in common are related. */
export type ListTies = (row: Row) => string[];

/** `others` are rows from outside the practice rows. One with no label may be like a row of any. */
export function findTies(examples: Examples, others: Row[]): ListTies {
  const { practice, practiceFamilies = {} } = examples;
  const inputs = [...groupByInput([...practice, ...others], examples)].sort(([a], [b]) => compareText(a, b));
  const readLabel = createLabelReader(
    inputs.map(([, rows]) => rows[0] as Row),
    examples,
  );
  const isLabelled = inputs.some(([, rows]) => rows.some((row) => readLabel(row).trim()));
  const listLabels = (rows: Row[]): string[] =>
    isLabelled ? rows.map(readLabel).filter((label) => label.trim()) : [''];
  const { together } = findFamilies(
    inputs.map(([, rows]) => ({ text: readInput(rows[0] as Row, examples), labels: listLabels(rows) })),
  );
  const roots = new Map(inputs.map(([key], at) => [key, together.findRoot(at)]));
  return (row) => {
    const key = hashRow(row, examples);
    return [`like ${roots.get(hashCell(readInput(row, examples)))}`, `family ${practiceFamilies[key] ?? key}`];
  };
}

export function listGroupTies(row: Row, { group }: Examples): string[] {
  const name = foldCell(readCell(row, group));
  return name ? [`group ${name}`] : [];
}
