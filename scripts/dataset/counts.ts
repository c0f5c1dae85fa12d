import type { SuiteCase } from '../formats/suite.ts';
import { readAnswer, readInput } from './columns.ts';
import type { Examples, Row } from './examples.ts';
import { countLabels, hashCell } from './groups.ts';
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

export function countRows(examples: Examples, practised: PractisedInputs, template?: SuiteCase): RowCounts {
  const { practice, heldOut } = examples;
  const listLabels = (rows: Row[]): string[] => rows.map((row) => readAnswer(row, examples)).filter(Boolean);
  const examRows = listExamRows(examples, template);
  const unseen = examRows.filter((row) => !practised.has(hashCell(readInput(row, examples))));
  return {
    practice: practice.length,
    heldOut: heldOut.length,
    practiceCounted: listPracticeRows(examples, template).length,
    heldOutCounted: unseen.length,
    practised: examRows.length - unseen.length,
    practiceLabels: countLabels(listLabels(practice)).size,
    heldOutLabels: countLabels(listLabels(unseen)).size,
  };
}
