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

/** The coarsest clock of a file system. A file that changed more recently could change again with the same stamp. */
const SETTLED_MS = 2000;

const known = new Map<string, { stamp: string; digest: string | undefined }>();

/** As `hashFile`, but a file that has not changed since this process hashed it is not read again. */
export function hashFileCached(file: string, { ino, size, mtimeMs, ctimeMs }: Stats): string | undefined {
  const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  const entry = known.get(file);
  if (entry?.stamp === stamp) return entry.digest;
  const isSettled = Date.now() - ctimeMs > SETTLED_MS;
  const digest = hashFile(file);
  if (isSettled) known.set(file, { stamp, digest });
  return digest;
}
