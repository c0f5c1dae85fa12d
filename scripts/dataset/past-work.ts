// What `lookup` installs: the input and the answer of each practice row.
import type { PastWork } from '../lookup/types.ts';
import type { Examples } from './examples.ts';
import { listKnownLabels, listPracticeRows } from './rows.ts';

export function selectPastWork(examples: Examples, count: number): PastWork {
  const { input, label } = examples;
  const rows = listPracticeRows(examples).map((row) => ({ input: row[input] ?? '', answer: label && row[label] }));
  return { count, hasLabels: listKnownLabels(examples).length > 0, rows };
}
