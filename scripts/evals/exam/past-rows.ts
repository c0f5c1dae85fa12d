// More past rows make a new version of the agent, but not a new rate: otherwise `--reveal` would wipe out its misses.
// A rate goes on while every row is there that any of its replies could have used. Without one, it starts again.
import type { Examples } from '../../dataset/examples.ts';
import { hashRow } from '../../dataset/groups.ts';
import { hashValue } from '../../workspace/hash.ts';
import { number, object, string } from '../../workspace/shape.ts';
import type { Storage } from '../../workspace/storage.ts';
import type { Variant } from '../types.ts';
import { readNotes } from './log.ts';

const DIGITS = 10;

/** The practice rows with which an agent took its exam. */
export interface PastRowsNote {
  /** The agent's identity without its rows. */
  agent: string;
  /** The identity under which the exam's replies are stored. */
  identity: string;
  /** Among one agent's identities, the later has the higher number. */
  order: number;
  /** The start of each row's `hashRow`, sorted and joined. */
  rows: string;
}

export const PAST_ROWS_NOTE = object<PastRowsNote>({ agent: string, identity: string, order: number, rows: string });

const splitRows = ({ rows }: PastRowsNote): string[] => rows.match(new RegExp(`.{${DIGITS}}`, 'g')) ?? [];

/** Nothing for an agent that looks nothing up. `shared` are the notes that evidence brings from other machines. */
export function identifyPastRows(
  { identityWithoutRows: agent }: Variant,
  examples: Examples,
  records: Storage,
  shared: PastRowsNote[],
): PastRowsNote | undefined {
  if (!agent) return undefined;
  const present = new Set(examples.practice.map((row) => hashRow(row, examples).slice(0, DIGITS)));
  const rows = [...present].sort().join('');
  const notes = [...readNotes(records, `past-rows/${agent}`, PAST_ROWS_NOTE), ...shared]
    .filter((note) => note.agent === agent)
    .sort((a, b) => b.order - a.order || (a.identity < b.identity ? -1 : 1));
  const ended = new Set(
    notes.filter((note) => splitRows(note).some((row) => !present.has(row))).map(({ identity }) => identity),
  );
  const continued = notes.find(({ identity }) => !ended.has(identity));
  if (continued) return { agent, identity: continued.identity, order: continued.order, rows };
  const order = (notes[0]?.order ?? 0) + 1;
  return { agent, identity: hashValue([agent, rows, order]).slice(0, 24), order, rows };
}

export function notePastRows(records: Storage, note: PastRowsNote): void {
  records.write(`past-rows/${note.agent}/${hashValue(note).slice(0, 16)}`, JSON.stringify(note));
}
