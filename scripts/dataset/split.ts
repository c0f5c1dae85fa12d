// Pure functions from an agent's examples to its next examples.

import type { Row } from '../formats/table.ts';
import { Failure } from '../workspace/failure.ts';
import { count } from '../workspace/text.ts';
import type { NewRows } from './clean.ts';
import type { HeldOut } from './examples.ts';
import { compareText, groupByInput, hashCell, joinLabels, readCell } from './groups.ts';

/** Both files. */
export interface Split extends HeldOut {
  practice: Row[];
}

type Groups = Map<string, Row[]>;

const REVEAL_FIRST = 'End this exam first, with --reveal.';

const findAnswerColumn = ({ label, modelWritten }: NewRows | Split): string | undefined =>
  modelWritten ? 'expect' : label;

export function refuseMixing(old: Split | undefined, modelWritten: boolean): void {
  if (old && old.heldOut.length > 0 && old.modelWritten !== modelWritten)
    throw new Failure('usage', `One exam cannot mix model-written rows and rows of a table. ${REVEAL_FIRST}`);
}

/** The earlier rows, under the input and label columns of the batch. */
function adoptColumns(old: Split, batch: NewRows): Split {
  refuseMixing(old, batch.modelWritten);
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

  const adopt = (row: Row): Row => ({
    ...row,
    ...Object.fromEntries(pairs.map(([to, from]) => [to, readCell(row, from)])),
  });
  return { ...old, practice: old.practice.map(adopt), heldOut: old.heldOut.map(adopt) };
}

/**
 * Walks the groups label by label, in the order of their hashes, and holds one out whenever the held-out side has
 * fallen behind its share. The start is taken from a hash, so that rows that come one at a time are split fairly too.
 */
function chooseHeldOut(groups: Groups, label: string | undefined, percent: number): Set<string> {
  const ordered = [...groups]
    .map(([key, rows]) => ({ key, size: rows.length, labels: joinLabels(rows, label) }))
    .sort((a, b) => compareText(a.labels, b.labels) || b.size - a.size || compareText(a.key, b.key));
  let behind = (Number.parseInt(ordered[0]?.key.slice(-8) ?? '0', 16) % 100) - 50;
  const chosen = new Set<string>();
  for (const { key, size } of ordered) {
    behind += size * percent;
    if (behind < size * 50) continue;
    behind -= size * 100;
    chosen.add(key);
  }
  return chosen;
}

/** An order that owes nothing to the table's. */
function sortGroups(groups: Groups): Groups {
  const sortRows = (rows: Row[]): Row[] => rows.sort((a, b) => compareText(JSON.stringify(a), JSON.stringify(b)));
  return new Map([...groups].sort(([a], [b]) => compareText(a, b)).map(([key, rows]) => [key, sortRows(rows)]));
}

/** Adds a batch. No row changes sides, except that an input which stands among the practice rows is not held out. */
export function addRows(
  earlier: Split | undefined,
  batch: NewRows,
  percent: number,
): { split: Split; warnings: string[] } {
  const { input, label, modelWritten } = batch;
  const old = earlier && adoptColumns(earlier, batch);
  const columns = [...new Set([...(old?.columns ?? []), ...batch.columns])];
  const fill = (row: Row): Row => Object.fromEntries(columns.map((column) => [column, readCell(row, column)]));
  const hashLabels = (rows: Row[]): string => hashCell(joinLabels(rows, label));
  const practice = groupByInput(old?.practice ?? [], input);
  const heldOut = groupByInput(old?.heldOut ?? [], input);
  const practiced = { ...old?.practiced };
  const copied = [...heldOut.keys()].filter((key) => practice.has(key));
  for (const key of copied) heldOut.delete(key);

  const fresh: Groups = new Map();
  let corrected = 0;
  for (const [key, rows] of sortGroups(groupByInput(batch.rows.map(fill), input))) {
    const side = heldOut.has(key) ? heldOut : practice;
    const kept = side.get(key);
    const before = practiced[key];
    if (!kept && before === undefined) {
      fresh.set(key, rows);
      continue;
    }
    // The user deleted the row, or gave it another label than its table did. Either stands.
    if (!kept && old?.practice.length) continue;
    const isEdited = kept && side === practice && old?.label === label && before !== hashLabels(kept);
    if (isEdited) continue;
    const isCorrected = kept !== undefined && hashLabels(kept) !== hashLabels(rows);
    if (isCorrected) corrected++;
    side.set(key, updateGroup(kept ?? [], rows, isCorrected ? label : undefined));
    if (side === practice) practiced[key] = hashLabels(rows);
  }

  const chosen = chooseHeldOut(fresh, label, percent);
  for (const [key, rows] of fresh) {
    (chosen.has(key) ? heldOut : practice).set(key, rows);
    if (!chosen.has(key)) practiced[key] = hashLabels(rows);
  }
  for (const key of practice.keys()) practiced[key] ??= '';

  const flatten = (groups: Groups): Row[] => [...groups.values()].flat().map(fill);
  const warnings = [
    corrected > 0 && `The table gives ${count(corrected, 'input')} another label than before. Its label now counts.`,
    copied.length > 0 && `No longer held out: ${count(copied.length, 'input')} that you copied to the practice rows.`,
  ].filter((warning) => warning !== false);
  return {
    split: { columns, input, label, modelWritten, practiced, practice: flatten(practice), heldOut: flatten(heldOut) },
    warnings,
  };
}

/** Keeps the stored rows of one input, gains the table's further repeats and columns, and takes a corrected label. */
function updateGroup(kept: Row[], incoming: Row[], correctedLabel: string | undefined): Row[] {
  const rows = correctedLabel === undefined && kept.length > incoming.length ? kept : incoming;
  return rows.map((row, index) => {
    const label = correctedLabel === undefined ? {} : { [correctedLabel]: readCell(row, correctedLabel) };
    return { ...row, ...kept[index], ...label };
  });
}

export function revealRows(old: Split): Split {
  const known = groupByInput(old.practice, old.input);
  const revealed = [...groupByInput(old.heldOut, old.input)].filter(([key]) => !known.has(key));
  const labels = revealed.map(([key, rows]) => [key, hashCell(joinLabels(rows, old.label))]);
  return {
    ...old,
    practice: [...old.practice, ...revealed.flatMap(([, rows]) => rows)],
    heldOut: [],
    practiced: { ...old.practiced, ...Object.fromEntries(labels) },
  };
}
