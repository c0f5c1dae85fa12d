// A row's input and its right answer, each as one text, however many columns hold them.
import { combine, listMembers } from '../formats/label-lists.ts';
import type { Row } from '../formats/table.ts';

export interface InputColumns {
  /** The first column that `--input` named. */
  input: string;
  /** All of them, where there are several. */
  inputs?: string[];
}

export interface LabelColumns {
  /** The first column that `--label` named. */
  label?: string;
  /** All of them, where there are several. */
  labels?: string[];
  /** False in a split from before a list meant any of its members. Its checks go on taking a list as text. */
  readsLists?: boolean;
}

export type TaskColumns = InputColumns & LabelColumns;

/** Stands between the cells of an input. Within a cell the bar is doubled, so other cells never give the same text. */
const BETWEEN_CELLS = ' ¦\n';

export function listInputs({ input, inputs }: InputColumns): string[] {
  return inputs ?? [input];
}

export function listLabels({ label, labels }: LabelColumns): string[] {
  return labels ?? (label === undefined ? [] : [label]);
}

/** A single column is stored without its list, so that the hashes of such a split stay as they are. */
export function toTaskColumns(inputs: string[], labels: string[]): TaskColumns {
  return {
    input: inputs[0] as string,
    ...(inputs.length > 1 && { inputs }),
    label: labels[0],
    ...(labels.length > 1 && { labels }),
  };
}

export function areSameColumns(columns: string[], others: string[]): boolean {
  return columns.length === others.length && columns.every((column) => others.includes(column));
}

export function readCell(row: Row, column: string | undefined): string {
  return column !== undefined && Object.hasOwn(row, column) ? (row[column] as string) : '';
}

/** Empty when all of its cells are. */
export function readInput(row: Row, { input, inputs }: InputColumns): string {
  if (!inputs) return readCell(row, input);
  const cells = inputs.map((column) => readCell(row, column).replaceAll('¦', '¦¦'));
  return cells.some(Boolean) ? cells.join(BETWEEN_CELLS) : '';
}

/** The cells that `readInput` joined. */
export function splitInput(text: string): string[] {
  return text.split(BETWEEN_CELLS).map((cell) => cell.replaceAll('¦¦', '¦'));
}

/** A row that has this input, and nothing else. */
export function toInputRow(text: string, { input, inputs }: InputColumns): Row {
  if (!inputs) return { [input]: text };
  const cells = splitInput(text);
  return Object.fromEntries(inputs.map((column, at) => [column, cells[at] ?? '']));
}

/** The label, or a JSON object of several. Empty when all of their cells are. */
export function readAnswer(row: Row, { label, labels }: LabelColumns): string {
  if (!labels) return readCell(row, label);
  const cells = labels.map((column) => [column, readCell(row, column)]);
  return cells.some(([, cell]) => cell) ? JSON.stringify(Object.fromEntries(cells)) : '';
}

/** The columns in which a list means any of its members. */
export function listChoiceColumns(columns: LabelColumns): string[] {
  return columns.readsLists === false ? [] : listLabels(columns);
}

/** The right answers of a row that has a list. Nothing for any other row, whose answer says it all. */
export function listAccepted(row: Row, columns: LabelColumns): string[] | undefined {
  const answers = listRightAnswers(row, columns);
  return answers[0] === readAnswer(row, columns) ? undefined : answers;
}

/** Each answer that is right for the row, as `readAnswer` spells it. There is one, unless a label is a list. */
export function listRightAnswers(row: Row, columns: LabelColumns): string[] {
  const names = listChoiceColumns(columns);
  if (!names.some((name) => readCell(row, name).startsWith('['))) return [readAnswer(row, columns)];
  const choices = names.map((name) => listMembers(readCell(row, name)).map((member) => [name, member]));
  return combine(choices).map((cells) => readAnswer(Object.fromEntries(cells), columns));
}
