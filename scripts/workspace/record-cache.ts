// A copy, in one file, of the records that a command read, and the hashes of the agent's files. Opening thousands of
// small files takes several times as long as seeing that none of them has changed.
import { readFileSync, type Stats } from 'node:fs';
import type { Agent } from './agent.ts';
import { statIfPresent, writeAtomic } from './files.ts';
import { hash, isSettled, knownHashes, toStamp } from './hash.ts';
import { FORMAT, programPath } from './records.ts';
import { sealWithEveryKey } from './seal.ts';
import { type FolderRecord, openFolder, readRecords, type Storage } from './storage.ts';

/** Of the records' own files. Those past this limit are read one by one. */
const MAX_BYTES = 32 * 1024 * 1024;

/** Stands where a folder's path would. */
const HASHES = '.hashes';

interface CachedFolder {
  /** Of the folder, which changes when a file is added or removed, and of each record in it. */
  stamps: (string | undefined)[];
  records: FolderRecord[];
}

/** The agent's stored files. The cache changes only how fast their records are read. */
export interface CachedStorage extends Storage {
  /** Keeps the folders that were read through this storage and no others, so the cache never outlives pruned trials. */
  saveCache(): void;
}

function sealCache(agent: Agent, body: Buffer): string | undefined {
  return sealWithEveryKey({ format: FORMAT, agent: agent.name, cache: hash(body) });
}

/** The records are still there, so a cache that cannot be read or written is no reason to fail. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** The seal, then a line for each folder: its path, a tab and its JSON. Nothing, if the seal does not hold. */
function readCache(agent: Agent, file: string): Map<string, string> {
  const content = ifPossible(() => readFileSync(file)) ?? Buffer.alloc(0);
  const sealEnd = content.indexOf('\n');
  const body = content.subarray(sealEnd + 1);
  if (content.toString('utf8', 0, sealEnd) !== sealCache(agent, body)) return new Map();
  const lines = body.length > 0 ? body.toString().split('\n') : [];
  return new Map(lines.map((line) => line.split('\t') as [string, string]));
}

function writeCache(agent: Agent, file: string, folders: Map<string, string>): void {
  const body = Buffer.from([...folders].map((line) => line.join('\t')).join('\n'));
  writeAtomic(file, Buffer.concat([Buffer.from(`${sealCache(agent, body)}\n`), body]));
}

function statFolder(dir: string, records: FolderRecord[]): (Stats | undefined)[] {
  return [statIfPresent(dir), ...records.map(({ name }) => statIfPresent(`${dir}/${name}.json`))];
}

/** Each `name` has a cache of its own, so that commands which read different records do not undo each other's. */
export function openCachedRecords(agent: Agent, name: string): CachedStorage {
  const root = programPath(agent);
  const file = programPath(agent, 'cache', name);
  const storage = openFolder(root);
  const stored = readCache(agent, file);
  const kept = new Map<string, string>();
  const uncached = new Set<string>();
  let bytes = 0;
  for (const [path, known] of JSON.parse(stored.get(HASHES) ?? '[]')) knownHashes.set(path, known);

  function readCached(folder: string): FolderRecord[] | undefined {
    const json = kept.get(folder) ?? stored.get(folder);
    if (!json) return undefined;
    const { stamps, records }: CachedFolder = JSON.parse(json);
    const present = statFolder(`${root}/${folder}`, records);
    if (!present.every((stats, index) => stats && toStamp(stats) === stamps[index])) return undefined;
    keep(folder, present, json);
    return records;
  }

  function readAfresh(folder: string): FolderRecord[] {
    kept.delete(folder);
    const startedAt = Date.now();
    const records = readRecords(agent, storage, folder);
    const present = statFolder(`${root}/${folder}`, records);
    // What had settled before the reading began is what was read.
    if (present.every((stats) => stats && isSettled(stats, startedAt)) && records.every(({ data }) => data)) {
      const cached: CachedFolder = { stamps: present.map((stats) => stats && toStamp(stats)), records };
      keep(folder, present, JSON.stringify(cached));
    } else uncached.add(folder);
    return records;
  }

  function keep(folder: string, [, ...files]: (Stats | undefined)[], json: string): void {
    if (!kept.has(folder)) bytes += files.reduce((sum, stats) => sum + (stats?.size ?? 0), 0);
    if (bytes <= MAX_BYTES) kept.set(folder, json);
  }

  return {
    ...storage,
    readRecords: (folder) => readCached(folder) ?? readAfresh(folder),
    saveCache() {
      // Most of what this command stored has settled by now, so the very next one can have it.
      for (const folder of [...uncached]) if (bytes < MAX_BYTES) readAfresh(folder);
      kept.set(HASHES, JSON.stringify([...knownHashes].filter(([path]) => path.startsWith(`${agent.dir}/`))));
      const isSame = kept.size === stored.size && [...kept].every(([folder, json]) => stored.get(folder) === json);
      if (!isSame) ifPossible(() => writeCache(agent, file, kept));
    },
  };
}
