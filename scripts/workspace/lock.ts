import { existsSync, linkSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from './failure.ts';
import { ifPresent, readText, writeInPlace } from './files.ts';
import { HOLDER, type Holder, identifySelf, isRunning } from './holder.ts';
import { announceWait } from './invocation.ts';
import { parseObject } from './records.ts';
import { fits } from './shape.ts';

const POLL_MS = 50;
/** Asking after a holder can take a run of `ps`, so it is not done at each poll. */
const POLLS_PER_CHECK = 10;

function claim(file: string): boolean {
  if (existsSync(file)) return false;
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeInPlace(draft, JSON.stringify(identifySelf()));
    linkSync(draft, file);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** An earlier version's lock holds a bare process id. */
function readHolder(file: string): Holder | undefined {
  const text = readText(file);
  if (text === undefined) return undefined;
  const holder = parseObject(text);
  return fits(HOLDER, holder) ? holder : { pid: Number(text) };
}

function isAbandoned(file: string): boolean {
  const holder = readHolder(file);
  const stats = ifPresent(() => statSync(file));
  return holder !== undefined && stats !== undefined && !isRunning(holder, stats.mtimeMs);
}

/** Clearing a dead holder's lock is itself done under a lock, or two waiters could each clear the other's. */
function clearIfAbandoned(file: string): void {
  const guard = `${file}.clearing`;
  if (!isAbandoned(file)) return;
  if (!claim(guard)) {
    clearIfAbandoned(guard);
    return;
  }
  const holder = readText(file);
  if (isAbandoned(file) && readText(file) === holder) rmSync(file, { force: true });
  rmSync(guard);
}

function describeWait(file: string, { pid, command }: Holder): string {
  return `Waiting for the lock ${file}, which process ${pid}${command ? ` (agentspawn ${command})` : ''} holds.`;
}

/**
 * Runs `work` while no other holds the lock `file`. A lock lasts as long as its process, with no heartbeat to miss
 * during a long synchronous step. A wait is announced. bin/agentspawn needs it before any library is installed.
 */
export async function withLock<T>(
  file: string,
  work: () => T | Promise<T>,
  { onWait, signal }: { onWait?(): void; signal?: AbortSignal } = {},
): Promise<T> {
  let isTold = false;
  for (let polls = 0; !claim(file); polls++) {
    if (polls % POLLS_PER_CHECK === 0) clearIfAbandoned(file);
    const holder = polls > 0 && !isTold && readHolder(file);
    if (holder) {
      isTold = true;
      onWait?.();
      announceWait(describeWait(file, holder));
    }
    await sleep(POLL_MS, undefined, { signal });
  }
  try {
    return await work();
  } finally {
    rmSync(file, { force: true });
  }
}
