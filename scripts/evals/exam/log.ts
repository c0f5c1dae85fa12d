// What must be remembered of an exam beside its trials: the rows that were seen, and those that each agent has taken.
import { foldText } from '../../checks/text.ts';
import type { RowCase } from '../../dataset/rows.ts';
import type { Agent } from '../../workspace/agent.ts';
import { hashValue } from '../../workspace/hash.ts';
import { openRecord, parseObject, sealRecord } from '../../workspace/records.ts';
import { array, fits, object, type Shape, string, unknown } from '../../workspace/shape.ts';
import type { Storage } from '../../workspace/storage.ts';
import type { Storages } from '../dependencies.ts';

const INPUTS = object<{ inputs: string[] }>({ inputs: array(string) });
const TAKEN = object<{ rows: RowCase[] }>({ rows: array(unknown as Shape<RowCase>) });

/** Stored notes name a row by this hash, so it must stay as it is. */
export function hashInput(input: string): string {
  return hashValue(foldText(input).trim().toLowerCase()).slice(0, 16);
}

export function readNotes<T>(storage: Storage, folder: string, shape: Shape<T>): (T & { name: string })[] {
  return storage.list(folder).flatMap((name) => {
    const note = parseObject(String(storage.read(`${folder}/${name}`)));
    return fits(shape, note) ? [{ ...note, name }] : [];
  });
}

/** An older release kept its second copy of each note among the failures. */
export function readInputNotes({ records, failures }: Storages, folder: string): { name: string; inputs: string[] }[] {
  return [records, failures].flatMap((storage) => readNotes(storage, folder, INPUTS));
}

/**
 * Rows that the builder may have seen, those of them that were shown because they broke a gate, and, by
 * `hashLaterFile`, the files that it read as they stand after a held-out fix.
 */
type RowNote = 'seen' | 'shown' | 'later-files';

/** By `hashInput`. */
export function readNotedRows(storages: Storages, kind: RowNote): Set<string> {
  return new Set(readInputNotes(storages, kind).flatMap(({ inputs }) => inputs));
}

export function noteRows({ records }: Storages, kind: RowNote, hashes: string[]): void {
  const noted = new Set(readNotes(records, kind, INPUTS).flatMap(({ inputs }) => inputs));
  const inputs = hashes.filter((digest) => !noted.has(digest)).sort();
  if (inputs.length > 0) records.write(`${kind}/rows.${hashValue(inputs).slice(0, 16)}`, JSON.stringify({ inputs }));
}

/** The rows that were put to the agent for one rate, each as it was last held out. They hold commands, so they are sealed. */
export function readTakenRows(agent: Agent, { records }: Storages, rate: string): RowCase[] {
  const rows = records.list(`taken/${rate}`).flatMap((name) => {
    const path = `taken/${rate}/${name}`;
    const stored = openRecord(agent, path, String(records.read(path)), TAKEN);
    return stored.state === 'verified' ? stored.data.rows : [];
  });
  return [...new Map(rows.map((row) => [row.filled.id, row])).values()];
}

/** The names sort by time, so a row's latest note is read last. */
export function noteTakenRows(agent: Agent, { records }: Storages, rate: string, rows: RowCase[]): void {
  if (rows.length === 0) return;
  const latest = Number.parseInt(records.list(`taken/${rate}`).at(-1) ?? '0', 36);
  const path = `taken/${rate}/${Math.max(Date.now(), latest + 1).toString(36)}.${hashValue(rows).slice(0, 8)}`;
  records.write(path, sealRecord(agent, path, { rows }));
}
