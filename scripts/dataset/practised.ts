// A row that was ever practice is never unseen again, so the notes of such rows must outlive the agent's own files.

import { join } from 'node:path';
import { findColumn, type Table } from '../formats/table.ts';
import type { Agent } from '../workspace/agent.ts';
import { listEntries, readText, writeAtomic } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { examStateFolder } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import { listFingerprints } from './alike/fingerprints.ts';
import { type InputColumns, readCell, readInput, toTaskColumns } from './columns.ts';
import type { Examples, Row } from './examples.ts';
import { spellInput } from './files/row-file.ts';
import { FILE_ID } from './files/types.ts';
import { noteFixIds } from './fix-ids.ts';
import { hashCell } from './groups.ts';

/** For the `hashCell` of each input, its fingerprints as they are stored: each is a space and a number in base 36. */
export type PractisedInputs = Map<string, string>;

/** The orders of more columns are too many to try. Fingerprints still recognise their wording. */
const MOST_REORDERED = 3;

const NOTE = /^([0-9a-f]{16})((?: [0-9a-z]+)*)$/gm;

const listFolders = (agent: Agent): string[] => [
  join(examStateFolder(agent.name), 'practice'),
  programPath(agent, 'practice'),
];

function formatFingerprints(input: string): string {
  return listFingerprints(input)
    .map((fingerprint) => ` ${fingerprint.toString(36)}`)
    .join('');
}

function readNotes(folder: string, notes: PractisedInputs = new Map()): PractisedInputs {
  for (const { name } of listEntries(folder).filter((entry) => entry.isFile()))
    for (const [, key = '', fingerprints = ''] of readText(join(folder, name))?.matchAll(NOTE) ?? [])
      if (!notes.get(key)) notes.set(key, fingerprints);
  return notes;
}

/** Every input that is known to have been a practice row, or revealed. */
export function readPractisedInputs(agent: Agent, examples: Examples | undefined): PractisedInputs {
  const notes: PractisedInputs = new Map();
  for (const folder of listFolders(agent)) readNotes(folder, notes);
  for (const row of examples?.practice ?? []) {
    const input = readInput(row, examples as Examples);
    const key = hashCell(input);
    if (!notes.has(key)) notes.set(key, formatFingerprints(spellInput(row, examples as Examples)));
  }
  for (const key of Object.keys(examples?.practiced ?? {})) if (!notes.has(key)) notes.set(key, '');
  for (const commits of Object.values(examples?.history?.fixIds ?? {})) {
    const keys = commits.map(hashCell);
    if (keys.some((key) => notes.has(key))) for (const key of keys) notes.set(key, notes.get(key) ?? '');
  }
  return notes;
}

/** Whether the row was practice in a split that named only some of these columns, or named them in another order. */
export function wasPractisedOtherwise(practised: PractisedInputs, row: Row, { inputs }: InputColumns): boolean {
  if (!inputs || practised.size === 0) return false;
  const isKnown = (chosen: string[]): boolean =>
    (chosen.length > 0 && practised.has(hashCell(readInput(row, toTaskColumns(chosen, []))))) ||
    (chosen.length < MOST_REORDERED && inputs.some((next) => !chosen.includes(next) && isKnown([...chosen, next])));
  return isKnown([]);
}

/**
 * A split without `--files` showed a row's answers beside its file's name, so that file is practised too. `named` is
 * the table with the names as they were written, and `attached` the same with its files.
 */
export function addPractisedFiles(practised: PractisedInputs, named: Table, attached: Table, input: string[]): void {
  const columns = toTaskColumns(
    input.flatMap((name) => findColumn(named.columns, name) ?? []),
    [],
  );
  const wasShown = (row: Row): boolean =>
    practised.has(hashCell(readInput(row, columns))) || wasPractisedOtherwise(practised, row, columns);
  const lines = new Set(named.rows.filter(({ row }) => wasShown(row)).map(({ line }) => line));
  for (const { line, row } of attached.rows) {
    const key = hashCell(readCell(row, FILE_ID));
    if (lines.has(line) && !practised.has(key)) practised.set(key, '');
  }
}

/** Those of the inputs that are not `present`. One that is can be compared word by word, which is more exact. */
export function collectFingerprints(practised: PractisedInputs, present: { key: string }[]): Set<number> {
  const keys = new Set(present.map(({ key }) => key));
  const all = new Set<number>();
  for (const [key, fingerprints] of practised)
    if (!keys.has(key)) for (const digits of fingerprints.split(' ').slice(1)) all.add(Number.parseInt(digits, 36));
  return all;
}

/** What is new goes into a file of its own, so that two commands at once cannot lose each other's notes. */
export function notePractisedInputs(agent: Agent, examples: Examples): void {
  noteFixIds(agent, examples.history?.fixIds);
  const all = readPractisedInputs(agent, examples);
  for (const folder of listFolders(agent)) {
    const noted = readNotes(folder);
    const keys = [...all.keys()].filter((key) => !noted.has(key)).sort();
    const text = keys.map((key) => `${key}${all.get(key)}\n`).join('');
    if (text) writeAtomic(join(folder, `${hash(text).slice(0, 16)}.txt`), text);
  }
}
