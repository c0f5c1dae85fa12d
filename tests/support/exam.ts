// The greeter as a router with an exam. A row's input says what its label is, so a scripted model can be right or wrong at will.

import { encodeHeldOut } from '../../scripts/dataset/examples.ts';
import { formatCsv } from '../../scripts/formats/csv.ts';
import { briefOf, suiteOf } from './greeter.ts';

export const LABELS = ['billing', 'shipping', 'returns', 'account'];
export const SECTION = '## Examples\n\n> {{Message}}\n\n- reply is `{{Queue}}`\n';

export const makeRows = (kind, amount, from = 0) =>
  Array.from({ length: amount }, (_, index) => from + index).map((number) => ({
    Message: `Parcel ${kind}${number} raises a ${LABELS[number % 4]} question`,
    Queue: LABELS[number % 4],
  }));

/** Practice rows that share only their label's word with those of `makeRows`, so none is withheld as a look-alike. */
export const PAST_ROWS = ['Help with', 'My trouble is', 'Who does'].flatMap((start) =>
  LABELS.map((Queue) => ({ Message: `${start} ${Queue}`, Queue })),
);

/** Nothing, for a prompt that is no row. */
export function parseRow(prompt) {
  const [, kind, number, label] = /Parcel ([a-z]+)(\d+) raises a (\w+)/.exec(prompt) ?? [];
  return label && { kind, number: Number(number), label, wrong: LABELS[(LABELS.indexOf(label) + 1) % 4] };
}

/** A `respond` that is right on the rows for which `isRight` says so. */
export const answerRows =
  (isRight) =>
  ({ prompt, variant }) => {
    const row = parseRow(prompt);
    return row && (isRight(row, variant) ? row.label : row.wrong);
  };

export function rowFiles(practice, heldOut, more = {}) {
  const table = { columns: ['Message', 'Queue'], input: 'Message', label: 'Queue', modelWritten: false, ...more };
  return {
    'evals/examples.csv': formatCsv(table.columns, practice),
    'evals/held-out.bin': encodeHeldOut({ ...table, heldOut, practiced: {} }),
  };
}

export function examFiles({
  heldOut = 40,
  practice = 20,
  brief = {},
  section = SECTION,
  more = '',
  keys = 'scores: false\n',
} = {}) {
  return {
    'design-brief.md': briefOf('greeter', { goal: 85, ...brief }),
    'evals/test-cases.md': suiteOf({ keys, more: `${more}\n${section}` }),
    ...rowFiles(makeRows('open', practice), makeRows('hidden', heldOut)),
  };
}

/** The same with `lookup`, and with practice rows unlike the held-out ones, since others would not be installed. */
export function lookupExamFiles({ brief = {}, more = '' } = {}) {
  const texts = [
    'Charged twice for a kettle',
    'Where is my lamp?',
    'This rug must go back (@notes.txt) @notes.txt',
    'Forgot the password',
  ];
  const practice = texts.map((Message, index) => ({ Message, Queue: LABELS[index] }));
  return { ...examFiles({ brief: { lookup: 2, ...brief }, more }), ...rowFiles(practice, makeRows('hidden', 40)) };
}
