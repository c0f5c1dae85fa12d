import { lstatSync, mkdtempSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { ifPresent, writeAtomic } from '../workspace/files.ts';
import { hashValue } from '../workspace/hash.ts';
import { isAlive } from '../workspace/holder.ts';
import type { Save } from './backend.ts';
import { cleanUpOnDeath } from './watchdog.ts';

const SCRATCH_NAME = /^agentspawn-([0-9a-f]{6})-(\d+)-[a-zA-Z0-9]{6}$/;
const DAY_MS = 24 * 60 * 60 * 1000;

/** A process id means nothing on another machine, or in another container, that shares the temporary folder. */
function identifyMachine(): string {
  return hashValue([hostname(), ifPresent(() => readlinkSync('/proc/self/ns/pid'))]).slice(0, 6);
}

/** Its name says which process owns it. */
export function createScratchFolder(base: string): string {
  return mkdtempSync(join(base, `agentspawn-${identifyMachine()}-${process.pid}-`));
}

/** Whether a path lies in such a folder, as that of every trial does. */
export function isInScratchFolder(path: string): boolean {
  return path.split(sep).some((name) => SCRATCH_NAME.test(name));
}

const keptUntilExit: string[] = [];

/** One listener serves all such folders, since Node prints a warning when a long-lived process has added many. */
export function removeOnExit(path: string): void {
  if (keptUntilExit.push(path) > 1) return;
  process.once('exit', () => {
    for (const kept of keptUntilExit) rmSync(kept, { recursive: true, force: true });
  });
}

/** This user's scratch folders whose owner has died or, where that cannot be told, that are a day old. */
export function listAbandonedFolders(base: string): string[] {
  const isAbandoned = (name: string): boolean => {
    const [, machine, pid] = SCRATCH_NAME.exec(name) ?? [];
    const stats = machine ? lstatSync(join(base, name), { throwIfNoEntry: false }) : undefined;
    if (!stats?.isDirectory() || stats.uid !== process.getuid?.()) return false;
    return machine === identifyMachine() ? !isAlive(Number(pid)) : Date.now() - stats.mtimeMs > DAY_MS;
  };
  return readdirSync(base)
    .filter(isAbandoned)
    .map((name) => join(base, name));
}

/** Runs `work`, then removes every file that it saved. */
export async function withScratchFiles<T>(env: NodeJS.ProcessEnv, work: (save: Save) => Promise<T>): Promise<T> {
  const scratch = createScratchFolder(resolve(env.TMPDIR || tmpdir()));
  const track = (path: string): { path: string; release(): void } => ({ path, release: cleanUpOnDeath({ path }) });
  const saved = [track(scratch)];
  try {
    return await work((name, content) => {
      const file = resolve(scratch, name);
      saved.unshift(track(file));
      writeAtomic(file, content, 0o600);
      return file;
    });
  } finally {
    for (const { path, release } of saved) {
      rmSync(path, { recursive: true, force: true });
      release();
    }
  }
}
