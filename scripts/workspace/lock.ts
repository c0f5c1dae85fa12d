import { linkSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from './failure.ts';
import { readText, writeAtomic } from './files.ts';

const POLL_MS = 50;

export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function claim(file: string): boolean {
  const draft = `${file}.${process.pid}`;
  writeAtomic(draft, String(process.pid));
  try {
    linkSync(draft, file);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}

/** Clearing a dead holder's lock is itself done under a lock, or two waiters could each clear the other's. */
function clearIfAbandoned(file: string): void {
  const isAbandoned = (): boolean => {
    const holder = readText(file);
    return holder !== undefined && !isAlive(Number(holder));
  };
  if (!isAbandoned()) return;
  const guard = `${file}.clearing`;
  if (claim(guard)) {
    if (isAbandoned()) rmSync(file, { force: true });
    rmSync(guard);
  } else clearIfAbandoned(guard);
}

/**
 * Runs `work` while no other holds the lock `file`. A lock lasts as long as its process, with no heartbeat to miss
 * during a long synchronous step. bin/agentspawn needs it before any library is installed.
 */
export async function withLock<T>(
  file: string,
  work: () => T | Promise<T>,
  { onWait, signal }: { onWait?(): void; signal?: AbortSignal } = {},
): Promise<T> {
  for (let tries = 0; !claim(file); tries++) {
    clearIfAbandoned(file);
    if (tries === 1) onWait?.();
    await sleep(POLL_MS, undefined, { signal });
  }
  try {
    return await work();
  } finally {
    rmSync(file, { force: true });
  }
}
