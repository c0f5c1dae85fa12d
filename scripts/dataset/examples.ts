import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { escapeFormula, parseCsv, unescapeFormula } from '../formats/csv.ts';
import { error, type Loaded, warning } from '../formats/finding.ts';
import { findColumn, type Row } from '../formats/table.ts';
import type { Agent } from '../workspace/agent.ts';
import { decode, encode } from '../workspace/encoding.ts';
import { ifPresent } from '../workspace/files.ts';
import { array, boolean, fits, literal, object, optional, record, string } from '../workspace/shape.ts';

export type { Row };

export const PRACTICE = 'evals/examples.csv';
export const HELD_OUT = 'evals/held-out.bin';

/** An exam with fewer unseen rows decides nothing. */
export const FEWEST_ROWS = 20;

const FORMAT = 1;

/** For the `hashRow` of a row that counts together with another, the name of their family. */
export type Families = Record<string, string>;

export interface Examples {
  columns: string[];
  input: string;
  label?: string;
  practice: Row[];
  heldOut: Row[];
  modelWritten: boolean;
  /** For the hash of each input that was ever a practice row, the hash of the labels that its table gave it. */
  practiced?: Record<string, string>;
  /** Found when the table is split, so that the rows that count never change between two splits. */
  heldOutFamilies?: Families;
  practiceFamilies?: Families;
  /** The columns that `--group` and `--time` named. */
  group?: string;
  time?: string;
}

/** What held-out.bin holds. */
export interface HeldOut extends Omit<Examples, 'practice'> {
  practiced: Record<string, string>;
}

const heldOutShape = object<HeldOut & { format: typeof FORMAT }>({
  format: literal(FORMAT),
  columns: array(string),
  input: string,
  label: optional(string),
  modelWritten: boolean,
  heldOut: array(record(string)),
  practiced: record(string),
  heldOutFamilies: optional(record(string)),
  practiceFamilies: optional(record(string)),
  group: optional(string),
  time: optional(string),
});

export function encodeHeldOut(stored: HeldOut): Buffer {
  const { columns, input, label, modelWritten, heldOut, practiced, heldOutFamilies, practiceFamilies, group, time } =
    stored;
  return encode(
    JSON.stringify({
      format: FORMAT,
      columns,
      input,
      label,
      modelWritten,
      heldOut,
      practiced,
      heldOutFamilies,
      practiceFamilies,
      group,
      time,
    }),
  );
}

export function readHeldOut(agent: Agent): Loaded<HeldOut> {
  const file = join(agent.dir, HELD_OUT);
  const bytes = ifPresent(() => readFileSync(file));
  if (!bytes) return { findings: [] };
  const plain = decode(bytes);
  const value: unknown = plain && JSON.parse(plain.toString());
  if (fits(heldOutShape, value)) return { value, findings: [] };
  const message = plain
    ? 'Another version of agentspawn wrote this file. Update agentspawn.'
    : 'This file is damaged. Restore it from version control or a backup.';
  return { findings: [error({ file, line: 1 }, 'examples', message)] };
}

/** Every row of examples.csv, with any columns that the user added. No value when there is no such file. */
export function readPractice(agent: Agent, { columns, input }: HeldOut): Loaded<{ columns: string[]; rows: Row[] }> {
  const file = join(agent.dir, PRACTICE);
  const bytes = ifPresent(() => readFileSync(file));
  if (!bytes) {
    const message = 'The practice rows are missing. Restore the file, or split the table again.';
    return { findings: [warning({ file, line: 1 }, 'examples', message)] };
  }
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
  return { value: { columns: names, rows }, findings: [] };
}

/** No value and no findings when the agent has no exam. A finding never quotes a row. */
export function readExamples(agent: Agent): Loaded<Examples> {
  const { value: stored, findings } = readHeldOut(agent);
  if (!stored) return { findings };
  const { input, label } = stored;
  const read = readPractice(agent, stored);
  const practice = read.value?.rows.filter((row) => row[input] && (label === undefined || row[label])) ?? [];
  return { value: { ...stored, practice }, findings: read.findings };
}
