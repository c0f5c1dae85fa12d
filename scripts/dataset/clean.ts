// From a table to the rows that can be split. Warnings name lines, and quote nothing but the spellings of a label.

import { listMembers, parseLabelList } from '../formats/label-lists.ts';
import { parseEcho } from '../formats/mock-replies.ts';
import { listPlaceholders } from '../formats/placeholders.ts';
import type { SuiteCase } from '../formats/suite.ts';
import { findColumn, type Row, type Table } from '../formats/table.ts';
import { SUITE } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { clip, count } from '../workspace/text.ts';
import { type LabelColumns, listRightAnswers, readInput, type TaskColumns, toTaskColumns } from './columns.ts';
import { readTimes } from './dates.ts';
import type { RowFiles } from './files/types.ts';
import { areCategories, compareText, countLabels, foldCell, groupBy, hashCell, listWords, readCell } from './groups.ts';

const MOST_LISTED = 10;
const KEEP_BLANKS =
  ' If a blank is an answer too, leaving those rows out flatters the agent. To keep them, fill in a word such as "none", and split again.';

/** Rows on their way into an agent's examples. */
export interface NewRows extends TaskColumns {
  columns: string[];
  rows: Row[];
  modelWritten: boolean;
  group?: string;
  time?: string;
  times?: Map<Row, number>;
  files?: RowFiles;
}

type Entry = Table['rows'][number];

const isBlank = (cell: string): boolean => !/\w/.test(cell) && !foldCell(cell);

const isBlankLabel = (cell: string): boolean => isBlank(cell) || parseLabelList(cell)?.length === 0;

export function listSome(items: (string | number)[], separator = ', '): string {
  const more = items.length > MOST_LISTED ? ` and ${items.length - MOST_LISTED} more` : '';
  return items.slice(0, MOST_LISTED).join(separator) + more;
}

function nameLines(entries: Entry[]): string {
  return `${entries.length === 1 ? 'line' : 'lines'} ${listSome(entries.map(({ line }) => line))}`;
}

export function requireColumn(columns: string[], name: string, usedBy: string): string {
  const column = findColumn(columns, name);
  if (column !== undefined) return column;
  throw new Failure('usage', `There is no column "${name}" for ${usedBy}. Name one of: ${columns.join(', ')}.`);
}

export function requirePlaceholders(template: SuiteCase | undefined, columns: string[]): void {
  const names = template ? listPlaceholders(template).filter((name) => !parseEcho(name)) : [];
  for (const name of names) requireColumn(columns, name, `{{${name}}} in ${SUITE}`);
}

/** The most common comes first. */
function listSpellings(labels: string[]): string[] {
  return [...countLabels(labels)]
    .sort(([a, withA], [b, withB]) => withB - withA || compareText(a, b))
    .map(([spelling]) => spelling);
}

/** Gives every label its most common spelling: in `earlier` rows, if they have it. */
function unifyLabels(entries: Entry[], label: string, earlier: Row[]): { entries: Entry[]; warnings: string[] } {
  const chosen = groupBy(listSpellings(earlier.map((row) => readCell(row, label))), foldCell);
  const groups = groupBy(entries, ({ row }) => foldCell(readCell(row, label)));
  // A label that few rows share is free text, and as private as an input.
  const isCategory = areCategories(groups.size, entries.length);
  const notes: string[] = [];
  const unified = [...groups].flatMap(([key, group]) => {
    const spellings = listSpellings(group.map(({ row }) => readCell(row, label)));
    const kept = chosen.get(key)?.[0] ?? (spellings[0] as string);
    const changed = group.filter(({ row }) => row[label] !== kept);
    const others = spellings.filter((spelling) => spelling !== kept).map((spelling) => `"${clip(spelling, 60)}"`);
    if (changed.length > 0)
      notes.push(
        isCategory ? `${listSome(others)} as "${clip(kept, 60)}" (${nameLines(changed)})` : nameLines(changed),
      );
    return group.map((entry) =>
      entry.row[label] === kept ? entry : { ...entry, row: { ...entry.row, [label]: kept } },
    );
  });
  const message = `Labels that differ only in case or spacing are read as one: ${listSome(notes, '; ')}.`;
  return { entries: unified.sort((a, b) => a.line - b.line), warnings: notes.length > 0 ? [message] : [] };
}

/** A list's members are spelt as the same labels are elsewhere, or the reply that is right on one row would be wrong on another. */
function unifyMembers(entries: Entry[], label: string, earlier: Row[]): Entry[] {
  const cells = entries.map(({ row }) => readCell(row, label));
  if (!cells.some(parseLabelList)) return entries;
  const known = [cells.filter((cell) => !parseLabelList(cell)), earlier.map((row) => readCell(row, label)), cells];
  const spellings = groupBy(
    known.flatMap((own) => listSpellings(own.flatMap(listMembers))),
    foldCell,
  );
  return entries.map((entry) => {
    const members = parseLabelList(readCell(entry.row, label)) ?? [];
    const spelt = members.map((member) => spellings.get(foldCell(member))?.[0] ?? member);
    if (spelt.every((member, at) => member === members[at])) return entry;
    return { ...entry, row: { ...entry.row, [label]: JSON.stringify(spelt) } };
  });
}

function describeLists(entries: Entry[], label: string): string[] {
  const lists = entries.filter(({ row }) => (parseLabelList(readCell(row, label)) ?? []).length > 1);
  if (lists.length === 0) return [];
  return [
    `The label is a list in ${count(lists.length, 'row')} (${nameLines(lists)}), and any one of its members counts as right. If the answer must have them all, write them without brackets, and split again.`,
  ];
}

/** Only one of several labels can be empty in a row that is kept. */
function describeBlanks(entries: Entry[], label: string): string[] {
  const blanks = entries.filter(({ row }) => isBlank(readCell(row, label)));
  if (blanks.length === 0) return [];
  return [
    `The cell is empty in ${count(blanks.length, 'row')} (${nameLines(blanks)}), so the right answer there is that there is none. If it was only not filled in, fill it in, and split again.`,
  ];
}

/** A label without its accents, or anything between its words. */
const toLetters = (label: string): string =>
  listWords(label.normalize('NFKD').replace(/[\u0300-\u036f]/g, '')).join('');

/** These are not read as one, since punctuation can matter, as in "C" and "C++". */
function describeRespellings(entries: Entry[], label: string, earlier: Row[]): string[] {
  const old = new Set(earlier.map((row) => readCell(row, label)));
  if (old.size === 0 || !areCategories(old.size, earlier.length)) return [];
  const byLetters = groupBy([...old], toLetters);
  const notes = [...groupBy(entries, ({ row }) => readCell(row, label))].flatMap(([spelling, same]) => {
    const letters = toLetters(spelling);
    const like = letters && !old.has(spelling) && byLetters.get(letters)?.[0];
    return like ? `"${clip(spelling, 60)}" for "${clip(like, 60)}" (${count(same.length, 'row')})` : [];
  });
  if (notes.length === 0) return [];
  return [
    `The table has labels that differ from earlier ones only in spelling, and they count as other labels: ${listSome(notes, '; ')}. If they mean the same, spell them alike in the table, and split it again.`,
  ];
}

function describeConflicts(sameInputs: Entry[][], columns: LabelColumns): string[] {
  const conflicts = sameInputs.filter((group) => {
    const [first = [], ...others] = group.map(({ row }) => listRightAnswers(row, columns).map(foldCell));
    return !first.some((answer) => others.every((answers) => answers.includes(answer)));
  });
  if (conflicts.length === 0) return [];
  const lines = listSome(conflicts.map(nameLines), '; ');
  return [
    `Two labels or more for the same input (${count(conflicts.length, 'input')}): ${lines}. No agent can be right on both. Correct the table, and split it again.`,
  ];
}

export function cleanTable(
  table: Table,
  names: { file: string; input: string | string[]; label?: string | string[]; group?: string; time?: string },
  earlier: Row[] = [],
): { batch: NewRows; duplicates: number; warnings: string[] } {
  const requireAll = (flag: keyof typeof names): string[] => [
    ...new Set([names[flag] ?? []].flat().map((name) => requireColumn(table.columns, name, `--${flag}`))),
  ];
  const inputs = requireAll('input');
  const labels = requireAll('label');
  const [group] = requireAll('group');
  const [time] = requireAll('time');
  const task = toTaskColumns(inputs, labels);
  if (inputs.some((input) => labels.includes(input)))
    throw new Failure('usage', '--input and --label name the same column. Name two different ones.');
  if (group !== undefined && labels.includes(group))
    throw new Failure(
      'usage',
      '--group and --label name the same column, so no label would be on both sides. For --group, name the thread or the customer.',
    );

  const findEmpty = ({ row }: Entry): string => {
    if (inputs.every((input) => isBlank(readCell(row, input)))) return 'input';
    // Of several labels, one may well be blank, as a field that a document lacks is.
    return labels.length > 0 && labels.every((label) => isBlankLabel(readCell(row, label))) ? 'label' : '';
  };
  const byEmpty = groupBy(table.rows, findEmpty);
  const entries = byEmpty.get('');
  if (!entries) {
    const quote = (columns: string[]): string => `"${columns.join('" or "')}"`;
    const wanted = labels.length === 0 ? quote(inputs) : `both ${quote(inputs)} and ${quote(labels)}`;
    throw new Failure('usage', `No row has a value in ${wanted}. Name other columns.`);
  }
  const leftOut = [...byEmpty].flatMap(([what, rows]) =>
    what
      ? [
          `Left out ${count(rows.length, 'row')} with an empty ${what}: ${nameLines(rows)}.${what === 'label' ? KEEP_BLANKS : ''}`,
        ]
      : [],
  );
  let unified = entries;
  const warnings: string[] = [];
  for (const label of labels) {
    const spelt = unifyLabels(unified, label, earlier);
    unified = unifyMembers(spelt.entries, label, earlier);
    const found = [
      ...spelt.warnings,
      ...describeRespellings(unified, label, earlier),
      ...describeLists(unified, label),
      ...describeBlanks(unified, label),
    ];
    warnings.push(...found.map((warning) => (labels.length > 1 ? `In "${label}": ${warning}` : warning)));
  }
  const times = time === undefined ? undefined : readTimes(names.file, unified, time);
  if (times && times.size > 1 && new Set(times.values()).size === 1)
    warnings.push(`Every row has the same date in "${time}", so the held-out rows are no newer than the others.`);
  const rows = unified.map(({ row }) => row);
  const sameInputs = [...groupBy(entries, ({ row }) => hashCell(readInput(row, task))).values()];
  return {
    batch: { columns: table.columns, ...task, group, time, times, rows, modelWritten: false },
    duplicates: entries.length - sameInputs.length,
    warnings: [
      ...leftOut,
      ...warnings,
      ...describeConflicts(
        sameInputs.filter((group) => group.length > 1),
        task,
      ),
    ],
  };
}
