// What must be remembered of an exam: which versions took it, and which rows were seen. Each note is kept both beside
// the agent and outside the workspace, so that removing one copy resets nothing.
import { foldText } from '../../checks/text.ts';
import { hashValue } from '../../workspace/hash.ts';
import { parseObject } from '../../workspace/records.ts';
import { array, fits, object, string } from '../../workspace/shape.ts';
import type { Storages } from '../store/trials.ts';
import type { Variant } from '../types.ts';

const NOTE = object<{ inputs: string[] }>({ inputs: array(string) });

/** An attempt names this many of its rows, which tells whether it was at the present exam or at one since revealed. */
const ROWS_NAMED = 20;

export function hashInput(input: string): string {
  return hashValue(foldText(input).trim().toLowerCase()).slice(0, 16);
}

function readNotes({ records, failures }: Storages, folder: string): { name: string; inputs: string[] }[] {
  return [records, failures].flatMap((storage) =>
    storage.list(folder).flatMap((name) => {
      const note = parseObject(String(storage.read(`${folder}/${name}`)));
      return fits(NOTE, note) ? [{ name, ...note }] : [];
    }),
  );
}

function writeNote({ records, failures }: Storages, folder: string, prefix: string, inputs: string[]): void {
  const hashes = inputs.map(hashInput).sort();
  const name = `${folder}/${prefix}.${hashValue(hashes).slice(0, 16)}`;
  for (const storage of [failures, records]) storage.write(name, JSON.stringify({ inputs: hashes }));
}

/** The hashes in every note, by its path. */
export function listNotes(storages: Storages): Record<string, string[]> {
  const notes = ['attempts', 'seen'].flatMap((folder) =>
    readNotes(storages, folder).map(({ name, inputs }) => [`${folder}/${name}`, inputs] as const),
  );
  return Object.fromEntries(notes.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** By `hashInput`. */
export function readSeen(storages: Storages): Set<string> {
  return new Set(readNotes(storages, 'seen').flatMap(({ inputs }) => inputs));
}

export function noteSeen(storages: Storages, inputs: string[]): void {
  if (inputs.length > 0) writeNote(storages, 'seen', 'rows', inputs);
}

/** The versions, of prompt or of model, that have taken an exam on any of these inputs. */
export function countAttempts(storages: Storages, inputs: string[]): number {
  const present = new Set(inputs.map(hashInput));
  const attempts = readNotes(storages, 'attempts').filter((note) => note.inputs.some((input) => present.has(input)));
  return new Set(attempts.map(({ name }) => name.split('.')[0])).size;
}

export function noteAttempt(storages: Storages, { identity, model, defaultEndpoint }: Variant, inputs: string[]): void {
  writeNote(
    storages,
    'attempts',
    hashValue([identity, model, defaultEndpoint]).slice(0, 16),
    inputs.slice(0, ROWS_NAMED),
  );
}
