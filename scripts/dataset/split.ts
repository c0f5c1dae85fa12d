// Pure functions from an agent's examples to its next examples.

import type { Row } from '../formats/table.ts';
import { Failure } from '../workspace/failure.ts';
import { count } from '../workspace/text.ts';
import type { NewRows } from './clean.ts';
import { areSameColumns, listInputs, listLabels, readInput, type TaskColumns, toTaskColumns } from './columns.ts';
import { readLatestDate } from './dates.ts';
import { HELD_OUT, type HeldOut, PRACTICE } from './examples.ts';
import { adoptFileNames } from './files/renamed.ts';
import { compareText, foldCell, groupByInput, hashCell, joinLabels, readCell } from './groups.ts';
import { findPracticeFamilies, placeInputs } from './place.ts';
import { collectFingerprints, type PractisedInputs, wasPractisedOtherwise } from './practised.ts';
import { listExamRows } from './rows.ts';
import type { InputRows } from './sides.ts';

/** Both files. */
export interface Split extends HeldOut {
  practice: Row[];
}

type Groups = Map<string, Row[]>;

/** A larger exam costs more than it adds: with this many, a rate of 85% is known to within 4 points. */
const MOST_HELD_OUT = 400;

const REVEAL_FIRST = 'End this exam first, with --reveal. The next one needs new rows.';

const listAnswerColumns = (rows: NewRows | Split): string[] => (rows.modelWritten ? ['expect'] : listLabels(rows));

export function refuseMixing(old: Split | undefined, source: 'table' | 'model' | 'commits' | 'files'): void {
  if (old && (old.history !== undefined) !== (source === 'commits'))
    throw new Failure(
      'usage',
      `One agent cannot mix commits and other rows. To start again, move ${PRACTICE} and ${HELD_OUT} out of its folder.`,
    );
  if (old && (old.files !== undefined) !== (source === 'files'))
    throw new Failure(
      'usage',
      `One agent cannot mix rows that have files and rows that have none. ${old.files ? 'Add' : 'Leave out'} --files, or else start again: move ${PRACTICE} and ${HELD_OUT} out of its folder.`,
    );
  if (old && old.heldOut.length > 0 && old.modelWritten !== (source === 'model'))
    throw new Failure('usage', `One exam cannot mix model-written rows and rows of a table. ${REVEAL_FIRST}`);
}

/** The earlier rows, under the input and label columns of the batch. */
function adoptColumns(old: Split, batch: NewRows): Split {
  refuseMixing(old, batch.modelWritten ? 'model' : batch.files ? 'files' : 'table');
  const isRenamed = !areSameColumns(listInputs(batch), listInputs(old));
  if (isRenamed && old.heldOut.length > 0)
    throw new Failure(
      'usage',
      old.inputs
        ? `The exam was split by the columns "${old.inputs.join('", "')}". Give them the same names in this table, and name each with --input. Or else: ${REVEAL_FIRST}`
        : `The exam was split by the column "${old.input}". Give that column the same name in this table, and use it${batch.inputs ? ' alone' : ''} as --input. Or else: ${REVEAL_FIRST}`,
    );
  // A new column stands for one that is no longer named. Beside the old ones, it is a further column.
  const pairUp = (now: string[], before: string[]): [string, string | undefined][] => {
    const gone = before.filter((column) => !now.includes(column));
    const added = now.filter((column) => !old.columns.includes(column));
    return added.map((column, at) => [column, gone[at]]);
  };
  const pairs = [
    ...pairUp(listInputs(batch), listInputs(old)),
    ...pairUp(listAnswerColumns(batch), listAnswerColumns(old)),
  ].filter(([, from]) => from !== undefined);

  if (pairs.length === 0) return old;
  const adopt = (row: Row): Row => ({
    ...row,
    ...Object.fromEntries(pairs.map(([to, from]) => [to, readCell(row, from)])),
  });
  return { ...old, practice: old.practice.map(adopt), heldOut: old.heldOut.map(adopt) };
}

/** A column that was not the label until now was stored with every spelling, and each would count as a label. */
function adoptSpellings(old: Split, label: string, rows: Row[]): Split {
  if (listLabels(old).includes(label)) return old;
  const spellings = new Map(rows.map((row) => [foldCell(readCell(row, label)), readCell(row, label)]));
  const respell = (row: Row): Row => {
    const spelling = spellings.get(foldCell(readCell(row, label)));
    return spelling === undefined || spelling === row[label] ? row : { ...row, [label]: spelling };
  };
  return { ...old, practice: old.practice.map(respell), heldOut: old.heldOut.map(respell) };
}

/** The order of the flags must not make other rows of the same ones. */
function keepOrder(batch: NewRows, old: Split | undefined): TaskColumns {
  const choose = (list: (columns: TaskColumns) => string[]): string[] =>
    list(old && areSameColumns(list(old), list(batch)) ? old : batch);
  return toTaskColumns(choose(listInputs), choose(listLabels));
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
  const { modelWritten, group, time, files } = batch;
  const task = keepOrder(batch, earlier);
  const labels = listLabels(task);
  const old =
    earlier &&
    labels.reduce(
      (split, label) => adoptSpellings(split, label, batch.rows),
      adoptColumns(adoptFileNames(earlier, batch), batch),
    );
  const hasSameLabels = areSameColumns(labels, listLabels(old ?? {}));
  const columns = [...new Set([...(old?.columns ?? []), ...batch.columns])];
  const fill = (row: Row): Row => fillRow(row, columns);
  const hashLabels = (rows: Row[]): string => hashCell(joinLabels(rows, task));
  const practice = groupByInput(old?.practice ?? [], task);
  const heldOut = groupByInput(old?.heldOut ?? [], task);
  const practiced = { ...old?.practiced };
  const copied = [...heldOut.keys()].filter((key) => practice.has(key));
  for (const key of copied) heldOut.delete(key);

  const fresh: Groups = new Map();
  const deleted: Groups = new Map();
  const corrected = { practice: 0, heldOut: 0 };
  let alreadySplit = 0;
  for (const [key, rows] of sortGroups(groupByInput(batch.rows, task))) {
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
    const isEdited = kept && side === practice && hasSameLabels && before !== hashLabels(kept);
    if (isEdited) continue;
    const isCorrected = kept !== undefined && hashLabels(kept) !== hashLabels(rows);
    if (isCorrected) corrected[side === practice ? 'practice' : 'heldOut']++;
    side.set(key, updateGroup(kept ?? [], rows, isCorrected ? labels : []));
    if (side === practice) practiced[key] = hashLabels(rows);
  }

  const wasPractised = (key: string, [row]: Row[]): boolean =>
    practisedBefore.has(key) || wasPractisedOtherwise(practisedBefore, row as Row, task);
  const describe = (groups: Groups, side?: InputRows['side']): InputRows[] =>
    [...groups].map(([key, rows]) => ({
      key,
      rows,
      isNew: side === undefined,
      side: side ?? (wasPractised(key, rows) ? 'practice' : undefined),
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
  const held = { heldOut: old?.heldOut ?? [], label: old?.label, labels: old?.labels, families: old?.heldOutFamilies };
  const unseen = (old ? listExamRows(old) : [])
    .map((row) => readInput(row, task))
    .filter((text) => !practisedBefore.has(hashCell(text)) && !seen.has(text));
  const share = percent === undefined ? { percent: 50, most: Math.max(0, MOST_HELD_OUT - unseen.length) } : { percent };
  const {
    chosen,
    warnings: placed,
    ...families
  } = placeInputs(inputs, { ...task, group, time, files, ...share, earlier: held, fingerprints });
  const remembered = [...fresh].filter(([key, rows]) => wasPractised(key, rows)).length;
  for (const [key, rows] of fresh) {
    (chosen.has(key) ? heldOut : practice).set(key, rows);
    if (!chosen.has(key)) practiced[key] = hashLabels(rows);
  }
  for (const key of practice.keys()) practiced[key] ??= '';

  // A blank would be graded as the right answer, and nobody gave it.
  const examRows = task.labels ? [...heldOut.values()].flat() : [];
  const lacking = labels.filter((column) => examRows.some((row) => !Object.hasOwn(row, column)));
  if (lacking.length > 0)
    throw new Failure(
      'usage',
      `The exam has rows with no "${lacking.join('" or "')}", from an earlier table. Add those rows to this table. Or else: ${REVEAL_FIRST}`,
    );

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
      ...task,
      files,
      modelWritten,
      group,
      time,
      practiced,
      ...families,
      olderRows: old?.heldOut.length ? old.olderRows : undefined,
      ...(old?.shownInputs && { shownInputs: old.shownInputs }),
      practice: flatten(practice),
      heldOut: flatten(heldOut),
    },
    alreadySplit,
    warnings,
  };
}

/** Keeps the stored rows of one input, gains the table's further repeats and columns, and takes a corrected label. */
function updateGroup(kept: Row[], incoming: Row[], corrected: string[]): Row[] {
  const rows = corrected.length === 0 && kept.length > incoming.length ? kept : incoming;
  return rows.map((row, index) => {
    const label = Object.fromEntries(corrected.map((column) => [column, readCell(row, column)]));
    const old = kept[index];
    // A copy of each unchanged row would be a third set of a large table's rows in memory.
    if (old && corrected.length === 0 && Object.keys(row).every((column) => Object.hasOwn(old, column))) return old;
    return { ...row, ...old, ...label };
  });
}

export function revealRows(old: Split): Split {
  const { history } = old;
  const known = groupByInput(old.practice, old);
  const revealed = [...groupByInput(old.heldOut, old)].filter(([key]) => !known.has(key));
  const labels = revealed.map(([key, rows]) => [key, hashCell(joinLabels(rows, old))]);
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
