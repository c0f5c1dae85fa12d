// From a table to the rows that can be split. Warnings name lines, and quote nothing but the spellings of a label.
import { parseEcho } from '../formats/mock-replies.ts';
import { listPlaceholders } from '../formats/placeholders.ts';
import type { SuiteCase } from '../formats/suite.ts';
import { findColumn, type Row, type Table } from '../formats/table.ts';
import { SUITE } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { clip, count } from '../workspace/text.ts';
import { readTimes } from './dates.ts';
import {
  areCategories,
  compareText,
  countLabels,
  foldCell,
  groupBy,
  hashCell,
  joinLabels,
  listWords,
  readCell,
} from './groups.ts';

const MOST_LISTED = 10;
const KEEP_BLANKS =
  ' If a blank is an answer too, leaving those rows out flatters the agent. To keep them, fill in a word such as "none", and split again.';

/** Rows on their way into an agent's examples. */
export interface NewRows {
  columns: string[];
  input: string;
  label?: string;
  rows: Row[];
  modelWritten: boolean;
  group?: string;
  time?: string;
  times?: Map<Row, number>;
}

type Entry = Table['rows'][number];

const isBlank = (cell: string): boolean => !/\w/.test(cell) && !foldCell(cell);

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

function describeConflicts(sameInputs: Entry[][], label: string | undefined): string[] {
  const conflicts = sameInputs.filter((group) =>
    joinLabels(
      group.map(({ row }) => row),
      label,
    ).includes('\n'),
  );
  if (conflicts.length === 0) return [];
  const lines = listSome(conflicts.map(nameLines), '; ');
  return [
    `Two labels or more for the same input (${count(conflicts.length, 'input')}): ${lines}. No agent can be right on both. Correct the table, and split it again.`,
  ];
}

export function cleanTable(
  table: Table,
  names: { file: string; input: string; label?: string; group?: string; time?: string },
  earlier: Row[] = [],
): { batch: NewRows; duplicates: number; warnings: string[] } {
  const input = requireColumn(table.columns, names.input, '--input');
  const [label, group, time] = (['label', 'group', 'time'] as const).map((flag) => {
    const name = names[flag];
    return name === undefined ? undefined : requireColumn(table.columns, name, `--${flag}`);
  });
  if (input === label) throw new Failure('usage', '--input and --label name the same column. Name two different ones.');
  if (group !== undefined && group === label)
    throw new Failure(
      'usage',
      '--group and --label name the same column, so no label would be on both sides. For --group, name the thread or the customer.',
    );

  const findEmpty = ({ row }: Entry): string => {
    if (isBlank(readCell(row, input))) return 'input';
    return label !== undefined && isBlank(readCell(row, label)) ? 'label' : '';
  };
  const byEmpty = groupBy(table.rows, findEmpty);
  const entries = byEmpty.get('');
  if (!entries) {
    const wanted = label === undefined ? `"${input}"` : `both "${input}" and "${label}"`;
    throw new Failure('usage', `No row has a value in ${wanted}. Name other columns.`);
  }
  const leftOut = [...byEmpty].flatMap(([what, rows]) =>
    what
      ? [
          `Left out ${count(rows.length, 'row')} with an empty ${what}: ${nameLines(rows)}.${what === 'label' ? KEEP_BLANKS : ''}`,
        ]
      : [],
  );
  const { entries: unified, warnings } =
    label === undefined ? { entries, warnings: [] } : unifyLabels(entries, label, earlier);
  const times = time === undefined ? undefined : readTimes(names.file, unified, time);
  if (times && times.size > 1 && new Set(times.values()).size === 1)
    warnings.push(`Every row has the same date in "${time}", so the held-out rows are no newer than the others.`);
  const rows = unified.map(({ row }) => row);
  const sameInputs = [...groupBy(entries, ({ row }) => hashCell(readCell(row, input))).values()];
  return {
    batch: { columns: table.columns, input, label, group, time, times, rows, modelWritten: false },
    duplicates: entries.length - sameInputs.length,
    warnings: [
      ...leftOut,
      ...warnings,
      ...(label === undefined ? [] : describeRespellings(unified, label, earlier)),
      ...describeConflicts(
        sameInputs.filter((group) => group.length > 1),
        label,
      ),
    ],
  };
}
