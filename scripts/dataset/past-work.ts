// What `lookup` installs: the input and the answer of each practice row that tells nothing of a held-out one.

import type { PastWork } from '../lookup/types.ts';
import { count } from '../workspace/text.ts';
import { listInputs, listLabels, listRightAnswers, readInput } from './columns.ts';
import { type Examples, PRACTICE, type Row } from './examples.ts';
import { hashCell, readCell } from './groups.ts';
import { findTies, listGroupTies } from './kin.ts';
import { listKnownLabels, listPracticeRows } from './rows.ts';
import { findCopies } from './seen/copies.ts';
import { indexRows } from './seen/row-index.ts';

/**
 * A split keeps such rows apart, but anyone can edit examples.csv, and an older split knew no look-alikes. Under
 * `--time`, a row that the split itself made practice may resemble a newer one, as it would in real life.
 */
function createLeakTest(examples: Examples): (row: Row) => boolean {
  const { label, heldOut, time, practiced = {}, olderRows = {} } = examples;
  if (heldOut.length === 0) return () => false;
  const hashInput = (row: Row): string => hashCell(readInput(row, examples));
  const isPlaced = (row: Row): boolean => Boolean(practiced[hashInput(row)]) && !(hashInput(row) in olderRows);
  const listTies = findTies(examples, heldOut);
  const inputs = new Set(heldOut.map(hashInput));
  const groups = new Set(heldOut.flatMap((row) => listGroupTies(row, examples)));
  const ties = new Set(heldOut.flatMap(listTies));
  const texts = heldOut.map((row) => readInput(row, examples));
  // Of several cells, those that practice rows share are no quotation.
  const { index } = indexRows(texts, examples.inputs && { ...examples, practice: examples.practice.filter(isPlaced) });
  const quotes = (text: string): boolean => findCopies(index, text).size > 0;
  const hasFreeText = label !== undefined && listKnownLabels(examples).length === 0;
  return (row) => {
    const key = hashInput(row);
    if (inputs.has(key) || listGroupTies(row, examples).some((tie) => groups.has(tie))) return true;
    const wasSplit = isPlaced(row);
    if ((time === undefined || !wasSplit) && listTies(row).some((tie) => ties.has(tie))) return true;
    return (
      (!wasSplit && quotes(readInput(row, examples))) ||
      (hasFreeText && listLabels(examples).some((column) => quotes(readCell(row, column))))
    );
  };
}

export interface PastRows {
  /** In the order in which they are installed, one for each family. */
  rows: Row[];
  /** How many practice rows are kept back for being like a held-out one. */
  withheld: number;
}

/** One command renders an agent many times, and this reads the whole table. */
const selected = new WeakMap<Examples, PastRows>();

export function selectPastRows(examples: Examples): PastRows {
  let past = selected.get(examples);
  if (!past) {
    const leaks = createLeakTest(examples);
    const practice = examples.practice.filter((row) => !leaks(row));
    past = { rows: listPracticeRows({ ...examples, practice }), withheld: examples.practice.length - practice.length };
    selected.set(examples, past);
  }
  return past;
}

export function selectPastWork(examples: Examples, count: number): PastWork {
  const rows = selectPastRows(examples).rows.map((row) => {
    const [answer, ...alsoRight] = examples.label === undefined ? [] : listRightAnswers(row, examples);
    return { input: readInput(row, examples), answer, ...(alsoRight.length > 0 && { alsoRight }) };
  });
  return { count, hasLabels: listKnownLabels(examples).length > 0, rows };
}

/** What the user is told before an approval and a delivery. Nothing for an agent that looks nothing up. */
export function describeCopiedRows({ brief, examples }: { brief: { lookup?: number }; examples?: Examples }): string[] {
  if (!brief.lookup || !examples) return [];
  const names = [...listInputs(examples), ...listLabels(examples)].map((name) => JSON.stringify(name));
  const columns =
    names.length > 1 ? `columns ${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : `column ${names[0]}`;
  const rows = count(selectPastRows(examples).rows.length, 'practice row');
  return [
    `This agent looks up past work, so your customers' words are copied into the project, or wherever else it is installed: the ${columns} of ${rows} (look-alikes count once). Anyone who can read those files can read them. No other column is copied, and no held-out row. To keep a row out, delete it from ${PRACTICE}.`,
  ];
}
