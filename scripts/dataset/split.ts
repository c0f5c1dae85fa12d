// Pure functions from an agent's examples to its next examples.

import type { Row } from '../formats/table.ts';
import { Failure } from '../workspace/failure.ts';
import { count } from '../workspace/text.ts';
import type { NewRows } from './clean.ts';
import { readLatestDate } from './dates.ts';
import { HELD_OUT, type HeldOut, PRACTICE } from './examples.ts';
import { compareText, foldCell, groupByInput, hashCell, joinLabels, readCell } from './groups.ts';
import { findPracticeFamilies, placeInputs } from './place.ts';
import { collectFingerprints, type PractisedInputs } from './practised.ts';
import { listExamRows } from './rows.ts';
import type { InputRows } from './sides.ts';

/** Both files. */
export interface Split extends HeldOut {
  practice: Row[];
}

type Groups = Map<string, Row[]>;

/** A larger exam costs more than it adds: with this many, a rate of 85% is known to within 4 points. */
const MOST_HELD_OUT = 400;

const REVEAL_FIRST = 'End this exam first, with --reveal.';

const findAnswerColumn = ({ label, modelWritten }: NewRows | Split): string | undefined =>
  modelWritten ? 'expect' : label;

export function refuseMixing(old: Split | undefined, source: 'table' | 'model' | 'commits'): void {
  if (old && (old.history !== undefined) !== (source === 'commits'))
    throw new Failure(
      'usage',
      `One agent cannot mix commits and other rows. To start again, move ${PRACTICE} and ${HELD_OUT} out of its folder.`,
    );
  if (old && old.heldOut.length > 0 && old.modelWritten !== (source === 'model'))
    throw new Failure('usage', `One exam cannot mix model-written rows and rows of a table. ${REVEAL_FIRST}`);
}

/** The earlier rows, under the input and label columns of the batch. */
function adoptColumns(old: Split, batch: NewRows): Split {
  refuseMixing(old, batch.modelWritten ? 'model' : 'table');
  const isRenamed = batch.input !== old.input;
  if (isRenamed && old.heldOut.length > 0)
    throw new Failure(
      'usage',
      `The exam was split by the column "${old.input}". Give that column the same name in this table, and use it as --input. Or else: ${REVEAL_FIRST}`,
    );
  const pairs = [
    [batch.input, old.input],
    [findAnswerColumn(batch), findAnswerColumn(old)],
  ].filter(([to]) => to !== undefined && !old.columns.includes(to));

  if (pairs.length === 0) return old;
  const adopt = (row: Row): Row => ({
    ...row,
    ...Object.fromEntries(pairs.map(([to, from]) => [to, readCell(row, from)])),
  });
  return { ...old, practice: old.practice.map(adopt), heldOut: old.heldOut.map(adopt) };
}

/** A column that was not the label until now was stored with every spelling, and each would count as a label. */
function adoptSpellings(old: Split, { label, rows }: NewRows): Split {
  if (label === undefined || label === old.label) return old;
  const spellings = new Map(rows.map((row) => [foldCell(readCell(row, label)), readCell(row, label)]));
  const respell = (row: Row): Row => {
    const spelling = spellings.get(foldCell(readCell(row, label)));
    return spelling === undefined || spelling === row[label] ? row : { ...row, [label]: spelling };
  };
  return { ...old, practice: old.practice.map(respell), heldOut: old.heldOut.map(respell) };
}

/** A row that has just these columns, in this order, is not copied: a large table would take twice the memory. */
function fillRow(row: Row, columns: string[]): Row {
  const own = Object.keys(row);
  if (own.length === columns.length && own.every((column, at) => column === columns[at])) return row;
  return Object.fromEntries(columns.map((column) => [column, readCell(row, column)]));
}

/** An order that owes nothing to the table's. */
function sortGroups(groups: Groups): [string, Row[]][] {
  for (const rows of groups.values()) rows.sort((a, b) => compareText(JSON.stringify(a), JSON.stringify(b)));
  return [...groups].sort(([a], [b]) => compareText(a, b));
}

/** When an input first occurred. `times` has those of the present table's rows. */
function findTime(rows: Row[], { time, times }: NewRows): number | undefined {
  if (time === undefined) return undefined;
  return rows.reduce(
    (first, row) => Math.min(first, times?.get(row) ?? readLatestDate(readCell(row, time))),
    Number.POSITIVE_INFINITY,
  );
}

/**
 * Adds a batch. No row changes sides, except that an input which stands among the practice rows is not held out.
 * With no `percent`, half of the new rows are held out, until the exam has about `MOST_HELD_OUT` that are not `seen`.
 * `practisedBefore` has the inputs that were practice in any split, also one that has been deleted.
 * `alreadySplit` is how many of the batch's inputs had a side before, so that `percent` did not apply to them.
 */
export function addRows(
  earlier: Split | undefined,
  batch: NewRows,
  percent: number | undefined,
  practisedBefore: PractisedInputs = new Map(),
  seen: { has(input: string): boolean } = new Set(),
): { split: Split; alreadySplit: number; warnings: string[] } {
  const { input, label, modelWritten, group, time } = batch;
  const old = earlier && adoptSpellings(adoptColumns(earlier, batch), batch);
  const columns = [...new Set([...(old?.columns ?? []), ...batch.columns])];
  const fill = (row: Row): Row => fillRow(row, columns);
  const hashLabels = (rows: Row[]): string => hashCell(joinLabels(rows, label));
  const practice = groupByInput(old?.practice ?? [], input);
  const heldOut = groupByInput(old?.heldOut ?? [], input);
  const practiced = { ...old?.practiced };
  const copied = [...heldOut.keys()].filter((key) => practice.has(key));
  for (const key of copied) heldOut.delete(key);

  const fresh: Groups = new Map();
  const deleted: Groups = new Map();
  const corrected = { practice: 0, heldOut: 0 };
  let alreadySplit = 0;
  for (const [key, rows] of sortGroups(groupByInput(batch.rows, input))) {
    const side = heldOut.has(key) ? heldOut : practice;
    const kept = side.get(key);
    const before = practiced[key];
    if (!kept && before === undefined) {
      fresh.set(key, rows);
      continue;
    }
    alreadySplit++;
    // The user deleted the row, or gave it another label than its table did. Either stands.
    if (!kept && old?.practice.length) {
      deleted.set(key, rows);
      continue;
    }
    const isEdited = kept && side === practice && old?.label === label && before !== hashLabels(kept);
    if (isEdited) continue;
    const isCorrected = kept !== undefined && hashLabels(kept) !== hashLabels(rows);
    if (isCorrected) corrected[side === practice ? 'practice' : 'heldOut']++;
    side.set(key, updateGroup(kept ?? [], rows, isCorrected ? label : undefined));
    if (side === practice) practiced[key] = hashLabels(rows);
  }

  const describe = (groups: Groups, side?: InputRows['side']): InputRows[] =>
    [...groups].map(([key, rows]) => ({
      key,
      rows,
      isNew: side === undefined,
      side: side ?? (practisedBefore.has(key) ? 'practice' : undefined),
      time: findTime(rows, batch),
    }));
  const inputs = [
    ...describe(practice, 'practice'),
    ...describe(deleted, 'practice'),
    ...describe(heldOut, 'heldOut'),
    ...describe(fresh),
  ];
  // Under `--time`, resemblance to older rows is real life.
  const fingerprints = time === undefined ? collectFingerprints(practisedBefore, inputs) : new Set<number>();
  const held = { heldOut: old?.heldOut ?? [], label: old?.label, families: old?.heldOutFamilies };
  const unseen = (old ? listExamRows(old) : [])
    .map((row) => readCell(row, input))
    .filter((text) => !practisedBefore.has(hashCell(text)) && !seen.has(text));
  const share = percent === undefined ? { percent: 50, most: Math.max(0, MOST_HELD_OUT - unseen.length) } : { percent };
  const {
    chosen,
    warnings: placed,
    ...families
  } = placeInputs(inputs, { input, label, group, time, ...share, earlier: held, fingerprints });
  const remembered = [...fresh.keys()].filter((key) => practisedBefore.has(key)).length;
  for (const [key, rows] of fresh) {
    (chosen.has(key) ? heldOut : practice).set(key, rows);
    if (!chosen.has(key)) practiced[key] = hashLabels(rows);
  }
  for (const key of practice.keys()) practiced[key] ??= '';

  const flatten = (groups: Groups): Row[] => [...groups.values()].flat().map(fill);
  const warnings = [
    corrected.heldOut > 0 &&
      `The table gives ${count(corrected.heldOut, 'held-out input')} another label than before. The table's label now counts.`,
    corrected.practice > 0 &&
      `The table gives ${count(corrected.practice, 'practice input')} another label than before, and ${PRACTICE} now has it. With \`lookup\`, correcting a row that was there during the exam starts another attempt. Without it, no exam's rate changes: for an unchanged agent, a revealed row keeps the label that it had while held out.`,
    copied.length > 0 && `No longer held out: ${count(copied.length, 'input')} that you copied to the practice rows.`,
    remembered > 0 &&
      `Practice again, with any look-alikes: ${count(remembered, 'input')} that an agent of this name has had as practice or revealed rows on this machine. Such a row is never held out.`,
    ...placed,
  ].filter((warning) => warning !== false);
  return {
    split: {
      columns,
      input,
      label,
      modelWritten,
      group,
      time,
      practiced,
      ...families,
      olderRows: old?.heldOut.length ? old.olderRows : undefined,
      practice: flatten(practice),
      heldOut: flatten(heldOut),
    },
    alreadySplit,
    warnings,
  };
}

/** Keeps the stored rows of one input, gains the table's further repeats and columns, and takes a corrected label. */
function updateGroup(kept: Row[], incoming: Row[], correctedLabel: string | undefined): Row[] {
  const rows = correctedLabel === undefined && kept.length > incoming.length ? kept : incoming;
  return rows.map((row, index) => {
    const label = correctedLabel === undefined ? {} : { [correctedLabel]: readCell(row, correctedLabel) };
    const old = kept[index];
    // A copy of each unchanged row would be a third set of a large table's rows in memory.
    if (old && correctedLabel === undefined && Object.keys(row).every((column) => Object.hasOwn(old, column)))
      return old;
    return { ...row, ...old, ...label };
  });
}

export function revealRows(old: Split): Split {
  const { history } = old;
  const known = groupByInput(old.practice, old.input);
  const revealed = [...groupByInput(old.heldOut, old.input)].filter(([key]) => !known.has(key));
  const labels = revealed.map(([key, rows]) => [key, hashCell(joinLabels(rows, old.label))]);
  return {
    ...old,
    practice: [...old.practice, ...revealed.flatMap(([, rows]) => rows)],
    heldOut: [],
    heldOutFamilies: undefined,
    olderRows: undefined,
    practiceFamilies: history ? undefined : findPracticeFamilies(new Map([...known, ...revealed]), old),
    // Commits are stored oldest first.
    history: history && { ...history, lastReadable: old.heldOut.at(-1)?.commit ?? history.lastReadable },
    practiced: { ...old.practiced, ...Object.fromEntries(labels) },
  };
}
