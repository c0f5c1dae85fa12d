import type { Examples, Row } from './examples.ts';
import { hashCell, readCell } from './groups.ts';
import type { PractisedInputs } from './practised.ts';
import { listExamRows, listPracticeRows } from './rows.ts';

export interface RowCounts {
  practice: number;
  heldOut: number;
  /** One for each family. */
  practiceCounted: number;
  heldOutCounted: number;
  /** The held-out rows that would count, had they not been practice in another split. */
  practised: number;
  /** How many different labels each side has: 0 with no label column. */
  practiceLabels: number;
  heldOutLabels: number;
}

export function countRows(examples: Examples, practised: PractisedInputs): RowCounts {
  const { input, label, practice, heldOut } = examples;
  const countLabels = (rows: Row[]): number => new Set(rows.map((row) => readCell(row, label)).filter(Boolean)).size;
  const examRows = listExamRows(examples);
  const unseen = examRows.filter((row) => !practised.has(hashCell(readCell(row, input))));
  return {
    practice: practice.length,
    heldOut: heldOut.length,
    practiceCounted: listPracticeRows(examples).length,
    heldOutCounted: unseen.length,
    practised: examRows.length - unseen.length,
    practiceLabels: countLabels(practice),
    heldOutLabels: countLabels(unseen),
  };
}
