// Where the spreadsheets of an exam's replies lie. They hold unseen rows, so the hooks keep Claude from them.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listEntries, readText, writeAtomic } from './files.ts';
import { hash } from './hash.ts';
import { resolveWritePath, stateFolder } from './paths.ts';

const notesFolder = (): string => join(stateFolder(), 'review-exports');
const notePath = (file: string): string => join(notesFolder(), hash(resolveWritePath(file)).slice(0, 16));

export function noteExport(file: string): void {
  writeAtomic(notePath(file), resolveWritePath(file));
}

export function forgetExport(file: string): void {
  rmSync(notePath(file), { force: true });
}

/** The real paths of those that are still there. */
export function listExports(): string[] {
  return listEntries(notesFolder())
    .flatMap(({ name }) => readText(join(notesFolder(), name)) || [])
    .filter((file) => existsSync(file));
}
