import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listFiles, readText, writeAtomic } from '../workspace/files.ts';
import { hash, hashFile, isSettled } from '../workspace/hash.ts';

const LOCKFILE = 'package-lock.json';

/** A build is named for the content of the sources, then of the lockfile, which an installed package lacks. */
function computeName(root: string, sources: string[]): string {
  const digest = createHash('sha256');
  for (const path of sources) digest.update(`\0${path}\0`).update(readFileSync(`${root}/${path}`, 'utf8'));
  return `${digest.digest('hex').slice(0, 16)}-${hashFile(join(root, LOCKFILE))?.slice(0, 8) ?? ''}`;
}

/** Reading every source would slow every command, so the name is kept in `folder` until a file's size or time changes. */
export function findBuildName(root: string, folder: string): string {
  const sources = ['package.json', ...listFiles(root, 'scripts')];
  const stats = [...sources, LOCKFILE].map((path) => statSync(`${root}/${path}`, { throwIfNoEntry: false }));
  const stamp = hash(`${sources}${stats.map((file) => `${file?.size} ${file?.mtimeMs} ${file?.ctimeMs}`)}`);
  const record = join(folder, 'name');
  const [recorded, known] = readText(record)?.split(' ') ?? [];
  if (recorded === stamp && known) return known;

  const isStable = stats.every((file) => !file || isSettled(file));
  const name = computeName(root, sources);
  try {
    if (isStable && existsSync(folder)) writeAtomic(record, `${stamp} ${name}`);
  } catch {
    // An install that is read-only just starts more slowly.
  }
  return name;
}
