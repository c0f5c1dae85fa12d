import { readFileSync, type Stats } from 'node:fs';
import { ifPresent } from './files.ts';
import { crypto } from './lazy.ts';

export function hash(content: string | Buffer): string {
  return crypto().createHash('sha256').update(content).digest('hex');
}

export function hashValue(value: unknown): string {
  return hash(JSON.stringify(value));
}

export function hashFile(file: string): string | undefined {
  return ifPresent(() => hash(readFileSync(file)));
}

/** The coarsest clock of a file system. */
const SETTLED_MS = 2000;

/** Until then, a file could change again and keep its times. */
export function isSettled({ ctimeMs }: Pick<Stats, 'ctimeMs'>): boolean {
  return Date.now() - ctimeMs > SETTLED_MS;
}

const known = new Map<string, { stamp: string; digest: string | undefined }>();

/** As `hashFile`, but a file that has not changed since this process hashed it is not read again. */
export function hashFileCached(file: string, { ino, size, mtimeMs, ctimeMs }: Stats): string | undefined {
  const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  const entry = known.get(file);
  if (entry?.stamp === stamp) return entry.digest;
  const isStable = isSettled({ ctimeMs });
  const digest = hashFile(file);
  if (isStable) known.set(file, { stamp, digest });
  return digest;
}
