// Who holds a lock or a journal. A process id alone is not enough: ids are reused, and files travel between machines.

import { errorCode } from './failure.ts';
import { readText } from './files.ts';
import { currentCommand } from './invocation.ts';
import { childProcess } from './lazy.ts';
import { number, object, optional, string } from './shape.ts';

export interface Holder {
  pid: number;
  /** Tells this process from every other that has had its id. */
  started?: string;
  command?: string;
}

export const HOLDER = object<Holder>({ pid: number, started: optional(string), command: optional(string) });

/** `ps` gives whole seconds, and some file systems keep only even ones. */
const CLOCK_SLACK_MS = 3000;

export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function readProcessField(pid: number, field: 'lstart' | 'args'): string | undefined {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}`, TZ: 'UTC', LC_ALL: 'C' };
  const { stdout } = childProcess().spawnSync('ps', ['-o', `${field}=`, '-p', String(pid)], { env, encoding: 'utf8' });
  return stdout?.trim() || undefined;
}

/** On Linux, the boot and the clock tick at which a process started. Nothing, where the system will not say. */
function readStart(pid: number): string | undefined {
  if (process.platform !== 'linux') return readProcessField(pid, 'lstart');
  try {
    const fields = readText(`/proc/${pid}/stat`)?.split(') ').at(-1)?.split(' ');
    if (fields?.[0] === 'Z') return 'ended';
    return fields && `${readText('/proc/sys/kernel/random/boot_id')?.trim()} ${fields[19]}`;
  } catch {
    return undefined;
  }
}

let self: Holder | undefined;

/** It names the command without its arguments, which can hold a prompt. */
export function identifySelf(): Holder {
  self ??= { pid: process.pid, started: readStart(process.pid) };
  return { ...self, command: /^[a-z]+$/.exec(currentCommand() ?? '')?.[0] };
}

/** An earlier version wrote only its id, which is someone else's if that process is not Node or is younger than the file. */
function couldHaveWritten(pid: number, writtenAt: number): boolean {
  const started = Date.parse(`${readProcessField(pid, 'lstart')} UTC`);
  if (Number.isNaN(started)) return true;
  return started <= writtenAt + CLOCK_SLACK_MS && /node|agentspawn/.test(readProcessField(pid, 'args') ?? '');
}

export function isRunning({ pid, started }: Holder, writtenAt = Date.now()): boolean {
  if (!isAlive(pid)) return false;
  return started === undefined ? couldHaveWritten(pid, writtenAt) : (readStart(pid) ?? started) === started;
}
