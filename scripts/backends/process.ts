import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { $, ps, which } from 'zx/core';
import { currentFolder } from '../workspace/invocation.ts';
import { shellWord } from '../workspace/text.ts';
import { cleanUpOnDeath } from './watchdog.ts';

const GRACE_MS = 1500;
const MAX_OUTPUT_MB = 64;

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Set when it was stopped for printing too much. It ends a sentence that begins with the program's name. */
  overflow?: string;
}

export interface Running {
  write(input: string): void;
  closeInput(): void;
  /** Ends the process and all that it started. `windDown` gets a moment first, to hear its last words. */
  stop(windDown?: () => Promise<unknown>): Promise<void>;
  exit: Promise<Exit>;
}

export interface StartOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  onLine?(line: string, stream: 'stdout' | 'stderr'): void;
}

export function findProgram(command: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  return which.sync(command, { path: env.PATH, nothrow: true }) ?? undefined;
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has already gone.
  }
}

const briefly = (work: Promise<unknown>): Promise<unknown> =>
  Promise.race([work, sleep(GRACE_MS, undefined, { ref: false })]);

/** The one place that starts a child. It goes through `sh`, since bash would read the user's .bashrc. */
export function start(argv: string[], { cwd, env, onLine }: StartOptions): Running {
  const shell = process.platform === 'win32' ? findProgram('sh') : '/bin/sh';
  const options = { shell, prefix: 'exec ', quote: shellWord, cwd, env, detached: true, nothrow: true, quiet: true };
  const job = $(options)`${argv}`;
  const { child } = job;
  if (!child?.pid) {
    const exit = (async () => ({ code: 127, stdout: '', stderr: (await job).message }))();
    return { write: () => undefined, closeInput: () => undefined, stop: async () => undefined, exit };
  }
  const { pid } = child;
  const release = cleanUpOnDeath({ pid });

  const output = { stdout: '', stderr: '' };
  let bytes = 0;
  let overflow: string | undefined;
  const readers = (['stdout', 'stderr'] as const).map((stream) => {
    const input = child[stream] as Readable;
    const lines = createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
    lines.on('line', (line) => {
      output[stream] += `${line}\n`;
      onLine?.(line, stream);
    });
    // zx and readline each keep what they read, so the cap counts bytes, not lines, and closes the pipes.
    input.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MAX_OUTPUT_MB * 2 ** 20) return;
      overflow ??= `printed more than ${MAX_OUTPUT_MB} MB on ${stream}, and was stopped. Run it by hand to see what it prints, and make it print less.`;
      closeOutput();
      stopping ??= stop();
    });
    return { input, lines };
  });
  const drained = readers.map(({ lines }) => once(lines, 'close'));
  function closeOutput(): void {
    for (const { input, lines } of readers) {
      lines.close();
      input.destroy();
    }
  }
  // A child that dies without reading its input is reported by its exit, not by the broken pipe.
  child.stdin?.on('error', () => undefined);

  const exited = once(child, 'exit');
  const exit = exited.then(async ([code]) => {
    signal(-pid, 'SIGKILL');
    release();
    await briefly(Promise.all(drained));
    closeOutput();
    return overflow ? { code: null, ...output, overflow } : { code, ...output };
  });

  // The CLIs clean up on SIGTERM, but their shells leave the process group: list those while they still have a parent.
  async function stop(windDown?: () => Promise<unknown>): Promise<void> {
    if (child?.exitCode !== null || child.signalCode) return;
    const descendants = await ps.tree({ pid, recursive: true }).catch(() => []);
    if (windDown) await briefly(windDown());
    signal(pid, 'SIGTERM');
    await briefly(exited);
    for (const descendant of descendants) signal(Number(descendant.pid), 'SIGKILL');
    signal(-pid, 'SIGKILL');
    await exit;
  }
  let stopping: Promise<void> | undefined;
  return {
    write: (input) => child.stdin?.write(input),
    closeInput: () => child.stdin?.end(),
    stop: (windDown) => (stopping ??= stop(windDown)),
    exit,
  };
}

/** For a program that exits at the end of its input, which takes a fraction of the time that stopping it does. */
export async function finish(running: Running): Promise<void> {
  running.closeInput();
  await briefly(running.exit);
  await running.stop();
  await running.exit;
}

/** Runs a command to its end. One that is cut short has the code `null`. */
export async function run(
  argv: string[],
  options: Partial<StartOptions> & { input?: string; signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<Exit> {
  const { cwd = currentFolder(), env = process.env, input = '', timeoutMs = 60_000 } = options;
  const running = start(argv, { cwd, env });
  let isCut = false;
  const cut = (): void => {
    isCut = true;
    void running.stop();
  };
  const timer = setTimeout(cut, timeoutMs);
  options.signal?.addEventListener('abort', cut);
  running.write(input);
  running.closeInput();
  const exit = await running.exit;
  clearTimeout(timer);
  options.signal?.removeEventListener('abort', cut);
  await running.stop();
  return isCut ? { ...exit, code: null } : exit;
}

/** With any suffix, since a nightly build is not the release whose number it has. */
const VERSION = /\d+\.\d+\.\d+(-[\w.-]+)?/;

export async function programVersion(command: string, env = process.env): Promise<string | undefined> {
  return findProgram(command, env) && VERSION.exec((await run([command, '--version'], { env })).stdout)?.[0];
}
