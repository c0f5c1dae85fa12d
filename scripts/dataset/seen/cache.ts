// Remembers on this machine what a search found in each conversation or large file, so that none is read twice.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../../workspace/failure.ts';
import { ifPresent, listEntries, readRange, writeAtomic } from '../../workspace/files.ts';
import { hashBlocks, hashValue, isSettled, toStamp } from '../../workspace/hash.ts';
import { stateFolder } from '../../workspace/paths.ts';
import { readObject } from '../../workspace/records.ts';
import { computeSeal, isSealed } from '../../workspace/seal.ts';
import { type FileExtent, PIECE_BYTES } from './pieces.ts';

/** Raise this with any change to what a search finds or stores. */
const VERSION = 5;
/** Each agent needs up to three, and more after a change to its rows. */
const CACHES_KEPT = 100;

interface CachedScan<T> {
  /** Absent when the file was so new that it could have changed again within the same tick of its clock. */
  stamp?: string;
  inode: number;
  size: number;
  /** A hash of the first and last bytes, which tells a file that grew from one that was written anew. */
  edges: string;
  scan: T;
}

type CachedScans<T> = Record<string, CachedScan<T>>;

/** `earlier` is the scan of a shorter version of the same file. */
export type Scanner<T> = (extent: FileExtent, earlier?: T) => T;

const cacheFolder = (): string => join(stateFolder(), 'seen');

function hashEdges({ file, size }: FileExtent): string {
  const length = Math.min(size, PIECE_BYTES);
  return hashBlocks([readRange(file, 0, length), readRange(file, size - length, length)]);
}

function updateScan<T>(file: string, cached: CachedScan<T> | undefined, scanner: Scanner<T>): CachedScan<T> {
  const stats = statSync(file);
  if (cached?.stamp === toStamp(stats)) return cached;
  const stamp = isSettled(stats) ? toStamp(stats) : undefined;
  const { ino: inode, size } = stats;
  const hasGrown =
    cached?.inode === inode && cached.size < size && cached.edges === hashEdges({ file, size: cached.size });
  const edges = hashEdges({ file, size });
  return { stamp, inode, size, edges, scan: scanner({ file, size }, hasGrown ? cached.scan : undefined) };
}

/** The cache only saves time, so a state folder that cannot be used must not stop the search. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (errorCode(error)) return undefined;
    throw error;
  }
}

/** An edited cache could hide a seen row, so one counts only with this machine's seal. */
function readCache<T>(name: string): CachedScans<T> | undefined {
  const { scans, seal } = readObject(join(cacheFolder(), name));
  return isSealed({ name, scans }, seal) ? (scans as CachedScans<T>) : undefined;
}

function writeCache<T>(name: string, scans: CachedScans<T>): void {
  writeAtomic(join(cacheFolder(), name), JSON.stringify({ scans, seal: computeSeal({ name, scans }) }), 0o600);
  const newestFirst = listEntries(cacheFolder())
    .map((entry) => join(cacheFolder(), entry.name))
    .map((file) => ({ file, time: statSync(file).mtimeMs }))
    .sort((a, b) => b.time - a.time);
  for (const { file } of newestFirst.slice(CACHES_KEPT)) rmSync(file, { force: true });
}

/** Scans what is new in each file. `question` is all that a scan depends on, apart from the file. */
export function scanFiles<T>(question: string[], files: string[], scanner: Scanner<T>): Map<string, T> {
  const name = hashValue([VERSION, process.versions.unicode, ...question]);
  const before = ifPossible(() => readCache<T>(name)) ?? {};
  const after: CachedScans<T> = {};
  for (const file of files) {
    const updated = ifPresent(() => updateScan(file, before[file], scanner));
    if (updated) after[file] = updated;
  }
  if (files.some((file) => after[file] !== before[file])) ifPossible(() => writeCache(name, after));
  return new Map(Object.entries(after).map(([file, { scan }]) => [file, scan]));
}
