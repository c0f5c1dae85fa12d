// Where a command was started, and who hears of its waits. For the CLI that is the process. A call to the library has
// its own, since it shares the process with the caller's program and with other calls.
import type { AsyncLocalStorage } from 'node:async_hooks';
import { asyncHooks } from './lazy.ts';

export interface Invocation {
  folder: string;
  command: string;
  onWait(line: string): void;
}

let calls: AsyncLocalStorage<Invocation> | undefined;

export function invokeAs<T>(invocation: Invocation, work: () => T): T {
  calls ??= new (asyncHooks().AsyncLocalStorage)();
  return calls.run(invocation, work);
}

/** The folder that relative paths start from. */
export function currentFolder(): string {
  return calls?.getStore()?.folder ?? process.cwd();
}

export function currentCommand(): string | undefined {
  return calls?.getStore()?.command ?? process.argv[2];
}

export function announceWait(line: string): void {
  const call = calls?.getStore();
  if (call) call.onWait(line);
  else process.stderr.write(`${line}\n`);
}
