// Puts new inputs on a side, names the families that count once, and says what the user should know about both.

import type { Row } from '../formats/table.ts';
import { count } from '../workspace/text.ts';
import { findFamilies, isFreeText, type Kinship } from './alike/families.ts';
import { type InputColumns, type LabelColumns, listLabels, type TaskColumns } from './columns.ts';
import type { Families } from './examples.ts';
import { spellInput } from './files/row-file.ts';
import { FILE_ID, type RowFiles } from './files/types.ts';
import { compareText, foldCell, groupBy, hashRow, readCell } from './groups.ts';
import { chooseHeldOut, type InputRows, listGroups, type SplitRules } from './sides.ts';

/** In a large table of short questions, about one in 150 holds another whole. */
const QUOTES_BY_CHANCE = 1 / 50;

interface Rules extends SplitRules, InputColumns {
  files?: RowFiles;
  /** The rows that were held out before, and their families. What they count for must not change, unless their label does. */
  earlier: LabelColumns & { heldOut: Row[]; families?: Families };
  /** Of the inputs that were once practice, and are in neither the split nor the table. */
  fingerprints: Set<number>;
}

export interface PlacedInputs {
  /** The keys of the new inputs that are held out. */
  chosen: Set<string>;
  heldOutFamilies?: Families;
  practiceFamilies?: Families;
  warnings: string[];
}

type ReadLabel = (row: Row) => string;

const omitEmpty = (families: Families): Families | undefined =>
  Object.keys(families).length > 0 ? families : undefined;

/** Reads the labels that tell look-alikes apart. A column of free text tells nothing, but the short values beside it do. */
export function createLabelReader(rows: Row[], columns: LabelColumns): ReadLabel {
  const telling = listLabels(columns).filter((label) => !isFreeText(rows.map((row) => readCell(row, label))));
  return (row) => telling.map((label) => foldCell(readCell(row, label))).join('\n');
}

export function findKinship(
  inputs: InputRows[],
  columns: TaskColumns & Pick<Rules, 'files'>,
  fingerprints?: Set<number>,
): Kinship & { readLabel: ReadLabel } {
  const readLabel = createLabelReader(
    inputs.map(({ rows }) => rows[0] as Row),
    columns,
  );
  const labelled = inputs.map(({ rows }) => ({
    text: spellInput(rows[0] as Row, columns),
    labels: rows.map(readLabel),
  }));
  const kinship = findFamilies(labelled, fingerprints);
  // Several questions about one file are several inputs, and a practice row would show the file.
  const readFileId = (at: number): string => readCell(inputs[at]?.rows[0] as Row, FILE_ID);
  if (columns.files)
    for (const same of groupBy([...inputs.keys()], readFileId).values()) kinship.together.joinAll(same);
  return { ...kinship, readLabel };
}

/** Among the inputs at `positions`, each set of rows that count once together, by `hashRow`. */
function listFamilies(
  inputs: InputRows[],
  positions: number[],
  { families, readLabel }: Kinship & { readLabel: ReadLabel },
  columns: TaskColumns,
): string[][] {
  const members = positions.flatMap((at) => {
    const { rows } = inputs[at] as InputRows;
    if (rows.length === 1 && families.countMembers(at) === 1) return [];
    return rows.map((row) => ({ row: hashRow(row, columns), family: `${families.findRoot(at)} ${readLabel(row)}` }));
  });
  return [...groupBy(members, ({ family }) => family).values()].map((family) => family.map(({ row }) => row));
}

/** `apart` is how many rows go on counting by themselves, because they did so before. */
function nameFamilies(
  families: string[][],
  oldRows = new Set<string>(),
  old: Families = {},
): { names: Families; apart: number } {
  const names = { ...old };
  let apart = 0;
  for (const members of families) {
    const oldNames = new Set(members.filter((row) => oldRows.has(row)).map((row) => old[row] ?? row));
    const [name = members[0] as string] = oldNames;
    apart += Math.max(0, oldNames.size - 1);
    for (const row of members) if (!oldRows.has(row) && row !== name) names[row] = name;
  }
  return { names, apart };
}

/** The families of rows that are all practice. */
export function findPracticeFamilies(groups: Map<string, Row[]>, columns: TaskColumns): Families | undefined {
  const inputs = [...groups]
    .map(([key, rows]) => ({ key, rows, isNew: false }))
    .sort((a, b) => compareText(a.key, b.key));
  const families = listFamilies(inputs, [...inputs.keys()], findKinship(inputs, columns), columns);
  return omitEmpty(nameFamilies(families).names);
}

/** How many held-out inputs have a look-alike, or a row of their group, among the practice rows. */
function countExposed(
  inputs: InputRows[],
  sides: Record<'practice' | 'heldOut', number[]>,
  { together }: Kinship,
  { group, time }: Rules,
  scattered: InputRows[],
): number {
  const untied = new Set(scattered);
  const listTies = (at: number): (string | number)[] => [
    ...(time === undefined ? [together.findRoot(at)] : []),
    ...(untied.has(inputs[at] as InputRows) ? [] : listGroups(inputs[at] as InputRows, group)),
  ];
  const practised = new Set(sides.practice.flatMap(listTies));
  return sides.heldOut.filter((at) => listTies(at).some((tie) => practised.has(tie))).length;
}

export function placeInputs(unsorted: InputRows[], rules: Rules): PlacedInputs {
  const inputs = unsorted.toSorted((a, b) => compareText(a.key, b.key));
  const kinship = findKinship(inputs, rules, rules.fingerprints);
  const recognised = kinship.recognised.filter((at) => inputs[at]?.side === undefined);
  for (const at of recognised) inputs[at] = { ...(inputs[at] as InputRows), side: 'practice' };
  const { heldOut: chosen, scattered } = chooseHeldOut(inputs, kinship, rules);
  const isHeldOut = (at: number): boolean => inputs[at]?.side === 'heldOut' || chosen.has(inputs[at]?.key ?? '');
  const positions = [...inputs.keys()];
  const sides = { heldOut: positions.filter(isHeldOut), practice: positions.filter((at) => !isHeldOut(at)) };

  const { earlier } = rules;
  const oldRows = new Set(
    earlier.heldOut.map((row) => hashRow(row, { ...rules, label: earlier.label, labels: earlier.labels })),
  );
  const heldOut = nameFamilies(listFamilies(inputs, sides.heldOut, kinship, rules), oldRows, earlier.families);
  const practice = nameFamilies(listFamilies(inputs, sides.practice, kinship, rules));

  const exposed = countExposed(inputs, sides, kinship, rules, scattered);
  const flaws = [
    exposed > 0 &&
      `${count(exposed, 'held-out input')} with a look-alike${rules.group ? ' or a row of the same group' : ''} among the practice rows`,
    heldOut.apart > 0 && `${count(heldOut.apart, 'held-out row')} counted beside a look-alike`,
  ].filter(Boolean);
  const { kept, parted } = kinship.replies;
  const needsThreads = rules.group === undefined && rules.time === undefined;
  const warnings = [
    recognised.length > 0 &&
      `Not held out: ${count(recognised.length, 'input')} much like a row that an agent of this name once had for practice on this machine.`,
    flaws.length > 0 &&
      `The existing split stays as it is, and has ${flaws.join(', and ')}. Its rate may be too high. For a clean exam, end this one with --reveal, and add new rows.`,
    scattered.length > 0 &&
      `Not kept with their "${rules.group}": ${count(scattered.length, 'input')} that many groups have, such as an automatic reply. Otherwise most of the table would be on one side.`,
    needsThreads &&
      parted > 0 &&
      `Not kept with the row that they quote: ${count(parted, 'input')}. So many rows hold that text that it may be a form. If they are a thread, the practice rows show what is held out. If a column names the thread, give it with --group.`,
    needsThreads &&
      kept > inputs.length * QUOTES_BY_CHANCE &&
      `Kept with the row that they quote: ${count(kept, 'input')}. Documents on one form can look so too. Replies that quote nothing cannot be found this way. If a column names the thread or the customer, give it with --group.`,
  ].filter((warning) => warning !== false);
  return { chosen, heldOutFamilies: omitEmpty(heldOut.names), practiceFamilies: omitEmpty(practice.names), warnings };
}
