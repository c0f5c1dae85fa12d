import type { Stats } from 'node:fs';
import { ifPresent, readBlocks } from './files.ts';
import { crypto } from './lazy.ts';

export function hash(content: string | Buffer): string {
  // The first form is several times faster on small content, and came with Node 20.12.
  return crypto().hash?.('sha256', content) ?? hashBlocks([content]);
}

/** The hash of the blocks joined, without the memory to join them. */
export function hashBlocks(blocks: Iterable<string | Buffer>): string {
  const digest = crypto().createHash('sha256');
  for (const block of blocks) digest.update(block);
  return digest.digest('hex');
}

export function hashValue(value: unknown): string {
  return hash(JSON.stringify(value));
}

export function hashFile(file: string): string | undefined {
  return ifPresent(() => hashBlocks(readBlocks(file)));
}

/** The coarsest clock of a file system. */
const SETTLED_MS = 2000;

/** Until then, a file could change again and keep its times. */
export function isSettled({ ctimeMs }: Pick<Stats, 'ctimeMs'>, now = Date.now()): boolean {
  return now - ctimeMs > SETTLED_MS;
}

/** Differs after any change to a file that had settled. No program can set `ctime` back. */
export function toStamp({ dev, ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${dev} ${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** By path. The record cache carries an agent's from one command to the next. */
export const knownHashes = new Map<string, { stamp: string; digest: string | undefined }>();

/** As `hashFile`, but a file that has not changed since it was hashed is not read again. */
export function hashFileCached(file: string, stats: Stats): string | undefined {
  const stamp = toStamp(stats);
  const entry = knownHashes.get(file);
  if (entry?.stamp === stamp) return entry.digest;
  const isStable = isSettled(stats);
  const digest = hashFile(file);
  if (isStable) knownHashes.set(file, { stamp, digest });
  return digest;
}
