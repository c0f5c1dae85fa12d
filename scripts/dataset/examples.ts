import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { escapeFormula, joinPieces, parseCsv, unescapeFormula } from '../formats/csv.ts';
import { error, type Loaded, warning } from '../formats/finding.ts';
import { findColumn, type Row } from '../formats/table.ts';
import { type Agent, HELD_OUT, PRACTICE } from '../workspace/agent.ts';
import { decode, encode } from '../workspace/encoding.ts';
import { ifPresent } from '../workspace/files.ts';
import { hashFileCached } from '../workspace/hash.ts';
import { array, boolean, fits, literal, number, object, optional, record, string } from '../workspace/shape.ts';
import { listInputs, listLabels, readAnswer, readInput, type TaskColumns } from './columns.ts';
import { type RowFiles, rowFilesShape } from './files/types.ts';
import type { FixIds } from './fix-ids.ts';
import { groupByInput } from './groups.ts';
import { limitGarbage } from './memory.ts';

export type { Row };

export { HELD_OUT, listInputs, listLabels, PRACTICE };

/** An exam with fewer unseen rows decides nothing. */
export const FEWEST_ROWS = 20;

/** A goal to suggest, in percent. Hidden tests fail some good fixes too, so that for commits is lower. */
export const suggestGoal = (examples?: Pick<Examples, 'history'>): number => (examples?.history ? 50 : 85);

const FORMAT = 1;

/** For the `hashRow` of a row that counts together with another, the name of their family. */
export type Families = Record<string, string>;

export interface Examples extends TaskColumns {
  columns: string[];
  practice: Row[];
  heldOut: Row[];
  modelWritten: boolean;
  /** For the hash of each input that was ever a practice row, the hash of the labels that its table gave it. */
  practiced?: Record<string, string>;
  /** Found when the table is split, so that the rows that count never change between two splits. */
  heldOutFamilies?: Families;
  practiceFamilies?: Families;
  /**
   * For the `hashCell` of each input that was split before there were families, how many rows it had then. Those go
   * on counting as they did. Every newer file has this key, so one without it holds only such rows.
   */
  olderRows?: Record<string, number>;
  /** For an input that is stored as an older release read it, such as `2575`, what the agent is given: `002575`. */
  shownInputs?: Record<string, string>;
  /** The columns that `--group` and `--time` named. */
  group?: string;
  time?: string;
  /** The rows are commits, from `--from-git`. Then `input` is their id and not their task: see commit-rows.ts. */
  history?: MinedHistory;
  /** Each row has a file. Then `input` is its id and not its name: see files/types.ts. */
  files?: RowFiles;
}

export interface MinedHistory {
  /** The last commit that the builder may read. */
  lastReadable: string;
  /** A model worded the tasks. */
  tasksWritten: boolean;
  fixIds?: FixIds;
}

/** What held-out.bin holds. */
export interface HeldOut extends Omit<Examples, 'practice'> {
  practiced: Record<string, string>;
}

const heldOutShape = object<HeldOut & { format: typeof FORMAT }>({
  format: literal(FORMAT),
  columns: array(string),
  input: string,
  inputs: optional(array(string)),
  label: optional(string),
  labels: optional(array(string)),
  readsLists: optional(boolean),
  modelWritten: boolean,
  heldOut: array(record(string)),
  practiced: record(string),
  heldOutFamilies: optional(record(string)),
  practiceFamilies: optional(record(string)),
  olderRows: optional(record(number)),
  shownInputs: optional(record(string)),
  group: optional(string),
  time: optional(string),
  files: optional(rowFilesShape),
  history: optional(
    object<MinedHistory>({ lastReadable: string, tasksWritten: boolean, fixIds: optional(record(array(string))) }),
  ),
});

/** JSON with each row on a line of its own, so that neither writing nor reading needs the whole as one string. */
export function encodeHeldOut(stored: HeldOut): Buffer {
  const { columns, input, label, modelWritten, practiced, heldOutFamilies, practiceFamilies, group, time } = stored;
  const head = JSON.stringify({
    format: FORMAT,
    columns,
    input,
    inputs: stored.inputs,
    label,
    labels: stored.labels,
    readsLists: stored.readsLists ?? true,
    modelWritten,
    practiced,
    heldOutFamilies,
    practiceFamilies,
    olderRows: stored.olderRows ?? {},
    shownInputs: stored.shownInputs,
    group,
    time,
    history: stored.history,
    files: stored.files,
  });
  function* listLines(): Generator<string> {
    yield `${head.slice(0, -1)},"heldOut":[\n`;
    for (const [at, row] of stored.heldOut.entries()) yield `${at > 0 ? ',' : ''}${JSON.stringify(row)}\n`;
    yield ']}';
  }
  return encode(joinPieces(listLines));
}

/** A file that is all on one line is read whole. */
function parseHeldOut(plain: Buffer): unknown {
  const headEnd = plain.indexOf('"heldOut":[\n');
  if (headEnd < 0) return JSON.parse(plain.toString());
  const heldOut: unknown[] = [];
  let start = plain.indexOf('\n', headEnd) + 1;
  for (let end = plain.indexOf('\n', start); end >= 0; end = plain.indexOf('\n', start)) {
    heldOut.push(JSON.parse(plain.toString('utf8', start + Number(heldOut.length > 0), end)));
    start = end + 1;
  }
  return { ...JSON.parse(`${plain.toString('utf8', 0, headEnd - 1)}}`), heldOut };
}

export function readHeldOut(agent: Agent): Loaded<HeldOut> {
  const file = join(agent.dir, HELD_OUT);
  const bytes = ifPresent(() => readFileSync(file));
  return bytes ? decodeHeldOut(file, bytes) : { findings: [] };
}

export function decodeHeldOut(file: string, bytes: Buffer): Loaded<HeldOut> {
  const plain = decode(bytes);
  limitGarbage(plain?.length ?? 0);
  const value: unknown = plain && parseHeldOut(plain);
  if (fits(heldOutShape, value)) return { value: { ...value, readsLists: value.readsLists ?? false }, findings: [] };
  const message = plain
    ? 'Another version of agentspawn wrote this file. Update agentspawn.'
    : 'This file is damaged. Restore it from version control or a backup.';
  return { findings: [error({ file, line: 1 }, 'examples', message)] };
}

/** Every row of examples.csv, with any columns that the user added. No value when there is no such file. */
export function readPractice(agent: Agent, stored: HeldOut): Loaded<{ columns: string[]; rows: Row[] }> {
  const file = join(agent.dir, PRACTICE);
  const bytes = ifPresent(() => readFileSync(file));
  if (!bytes) {
    const message = 'The practice rows are missing. Restore the file, or split the table again.';
    return { findings: [warning({ file, line: 1 }, 'examples', message)] };
  }
  return parsePractice(file, bytes, stored);
}

function parsePractice(
  file: string,
  bytes: Buffer,
  { columns, input }: Pick<Examples, 'columns' | 'input'>,
): Loaded<{ columns: string[]; rows: Row[]; lines: number[] }> {
  const { value: table, findings } = parseCsv(file, bytes, escapeFormula(input));
  if (!table) return { findings };
  const names = table.columns.map(unescapeFormula).map((name) => findColumn(columns, name) ?? name);
  const missing = columns.filter((column) => !names.includes(column));
  if (missing.length > 0) {
    const message = `The header lacks ${missing.map((name) => `"${name}"`).join(', ')}. Put the column back.`;
    return { findings: [error({ file, line: 1 }, 'examples', message)] };
  }
  const rows = table.rows.map(({ row }) =>
    Object.fromEntries(table.columns.map((column, at) => [names[at], unescapeFormula(row[column] ?? '')])),
  );
  return { value: { columns: names, rows, lines: table.rows.map(({ line }) => line) }, findings: [] };
}

/** Where the rows that pass `test` begin in examples.csv. It reads the file again, so ask only when there are some. */
export function findPracticeLines(agent: Agent, examples: Examples, test: (row: Row) => boolean): number[] {
  const file = join(agent.dir, PRACTICE);
  const { rows = [], lines = [] } = parsePractice(file, readFileSync(file), examples).value ?? {};
  return lines.filter((_, at) => test(rows[at] as Row));
}

export function findOlderRows(stored: HeldOut, practice: Row[]): Record<string, number> {
  const { olderRows, heldOut } = stored;
  if (olderRows) return olderRows;
  const inputs = [...groupByInput(practice, stored), ...groupByInput(heldOut, stored)];
  return Object.fromEntries(inputs.map(([key, rows]) => [key, rows.length]));
}

function listCompleteRows(rows: Row[], columns: TaskColumns): Row[] {
  return rows.filter((row) => readInput(row, columns) && (columns.label === undefined || readAnswer(row, columns)));
}

/** With the rows of another version of examples.csv. Unchanged if that has the same rows, or lacks the input or the label. */
export function replacePractice(examples: Examples, content: Buffer): Examples {
  const columns = [...listInputs(examples), ...listLabels(examples)];
  const table = parsePractice(PRACTICE, content, { input: examples.input, columns }).value;
  const practice = table ? listCompleteRows(table.rows, examples) : examples.practice;
  return isDeepStrictEqual(practice, examples.practice) ? examples : { ...examples, practice };
}

function loadExamples(agent: Agent): Loaded<Examples> {
  const { value: stored, findings } = readHeldOut(agent);
  if (!stored) return { findings };
  const read = readPractice(agent, stored);
  const practice = listCompleteRows(read.value?.rows ?? [], stored);
  return { value: { ...stored, practice, olderRows: findOlderRows(stored, practice) }, findings: read.findings };
}

let lastRead: { stamp: string; loaded: Loaded<Examples> } | undefined;

/**
 * No value and no findings when the agent has no exam. A finding never quotes a row.
 * One command asks several times, so callers share the rows while the files stay the same, and must not change them.
 */
export function readExamples(agent: Agent): Loaded<Examples> {
  const files = [HELD_OUT, PRACTICE].map((path) => join(agent.dir, path));
  const stamp = [agent.dir, ...files.map((file) => ifPresent(() => hashFileCached(file, statSync(file))))].join();
  if (lastRead?.stamp !== stamp) lastRead = { stamp, loaded: loadExamples(agent) };
  return lastRead.loaded;
}
