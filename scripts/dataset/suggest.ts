// The `## Examples` section that suits a table's columns.

import { listReadings } from '../checks/values.ts';
import { readWords } from './alike/wording.ts';
import { listLabels, listRightAnswers } from './columns.ts';
import type { Examples } from './examples.ts';
import { listGivenColumns } from './files/row-file.ts';
import { areCategories, listWords } from './groups.ts';
import { sampleRows } from './rows.ts';

/** In words. A field, such as an address, may be longer than a label and still have one right wording. */
const LONGEST = { label: 8, field: 20 };
const SHORTEST_SENTENCE = 4;
/** A column of numbers or dates may have a few stray cells, which `lint` then reports. */
const NEARLY_ALL = 0.9;
/** As a number, 002575 would equal 2575. */
const CODE = /^0\d|^\d{10,}$/;

function isProse(value: string, longest: number): boolean {
  const { length } = readWords(value);
  return length > longest || (length >= SHORTEST_SENTENCE && /[\p{Ll}\p{Lo}][.!?。！？]$/u.test(value));
}

function suggestCheck(examples: Examples, label: string): string {
  const columns = { label, readsLists: examples.readsLists };
  const values = [examples.practice, examples.heldOut]
    .flatMap(sampleRows)
    .flatMap((row) => listRightAnswers(row, columns))
    .filter(Boolean);
  const share = (test: (value: string) => boolean): number => values.filter(test).length / (values.length || 1);
  const fits = (type: 'number' | 'date'): boolean => share((value) => listReadings(type, value).size > 0) >= NEARLY_ALL;
  const isField = examples.labels !== undefined;
  const cell = `\`{{${label}}}\``;
  if (share((value) => isProse(value, isField ? LONGEST.field : LONGEST.label)) > 1 / 2)
    return `judge: The reply says in substance: {{${label}}}`;
  if (!isField && areCategories(new Set(values).size, values.length)) return `reply is ${cell}`;
  const field = `field \`${nameField(label, listLabels(examples))}\``;
  const hasMarks = share((value) => /^\d+$/.test(value)) < 1 / 2;
  if (hasMarks && fits('date') && !fits('number')) return `${field} is date ${cell}`;
  if (fits('number') && !values.some((value) => CODE.test(value))) return `${field} is number ${cell}`;
  return isField ? `${field} is ${cell}` : `reply is ${cell}`;
}

/** "Due date" is `due_date`. Columns that would get the same name are numbered. */
function nameField(label: string, labels: string[]): string {
  const toKey = (column: string): string => listWords(column).join('_') || 'field';
  const same = labels.filter((other) => toKey(other) === toKey(label));
  return same.length > 1 ? `${toKey(label)}_${same.indexOf(label) + 1}` : toKey(label);
}

export function suggestChecks(examples: Examples): string[] {
  if (examples.modelWritten) return ['judge: The reply does this: {{expect}}'];
  const labels = listLabels(examples);
  return labels.length > 0
    ? labels.map((label) => suggestCheck(examples, label))
    : ['judge: <what every right answer does>'];
}

/** The lines of the turn. */
export function suggestPrompt(examples: Examples): string[] {
  return listGivenColumns(examples).map((input) => `${examples.inputs ? `${input}: ` : ''}{{${input}}}`);
}
