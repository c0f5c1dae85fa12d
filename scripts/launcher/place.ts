import { lstatSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, writeAtomic } from '../workspace/files.ts';
import type { Launcher, Platform } from './launcher.ts';

/** All of them or none. */
function renameAll(moves: [from: string, to: string][]): void {
  const done: typeof moves = [];
  try {
    for (const move of moves) {
      renameSync(...move);
      done.unshift(move);
    }
  } catch (error) {
    for (const [from, to] of done) renameSync(to, from);
    throw error;
  }
}

/** Builds the launcher beside its place, then swaps it in. Gives the backups of what `force` pushed aside. */
export function place(platform: Platform, launcher: Launcher, force: boolean): string[] {
  const { name, dest } = launcher;
  const files = platform.renderFiles(launcher);
  const owned = platform.ownedIn(dest, name);
  const foreign = [...new Set(files.map(({ path }) => path.replace(/\/.*/, '')))]
    .filter((entry) => !owned.includes(entry))
    .map((entry) => join(dest, entry))
    .filter((path) => ifPresent(() => lstatSync(path)));
  if (foreign.length > 0 && !force) {
    throw new Failure(
      'no',
      `agentspawn did not make ${foreign.join(' or ')}. Choose another name, or pass --force to replace it and keep a backup.`,
    );
  }

  mkdirSync(dest, { recursive: true });
  const stage = mkdtempSync(join(dest, '.agentspawn-'));
  const backups = foreign.map((path): [string, string] => [path, `${path}.backup-${Date.now()}`]);
  try {
    const built = join(stage, 'new');
    for (const { path, content, executable } of files)
      writeAtomic(join(built, path), content, executable ? 0o755 : 0o644);
    renameAll([
      ...backups,
      ...owned.map((entry): [string, string] => [join(dest, entry), join(stage, entry)]),
      ...readdirSync(built).map((entry): [string, string] => [join(built, entry), join(dest, entry)]),
    ]);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
  return backups.map(([, backup]) => backup);
}
