import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { ifPresent, writeAtomic } from '../workspace/files.ts';
import { parseObject } from '../workspace/records.ts';
import { clip } from '../workspace/text.ts';
import { type Backend, type Event, type Fault, type Launch, NO_USAGE, type Turn } from './backend.ts';
import { type Exit, findProgram, start } from './process.ts';
import { watchRetries } from './retry-timeout.ts';
import { foldEvents, type Outcome } from './transcript.ts';

const MAX_OUTPUT_CHARS = 64 * 1024 * 1024;
const LINGER_MS = 3000;

export interface Control {
  /** Counted from when the prompt is sent. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** Runs `work` once a model call may begin. The work ends with the answer, ahead of the CLI's exit. */
  slot?<T>(work: () => Promise<T>): Promise<T>;
  /** Sees each event. True ends the turn early, without a fault. */
  watch?(event: Event): boolean | undefined;
}

const CANCELLED: Fault = { cause: 'cancelled', message: 'The run was cancelled.' };

function refused(fault: Fault, exitCode: number | null = 127): Outcome {
  return { reply: '', texts: [], calls: [], usage: NO_USAGE, exitCode, fault };
}

function silentExit(backend: Backend, { code, stdout, stderr }: Exit): Fault {
  const said = clip(stderr.trim() || stdout.trim() || 'It printed nothing.', 2000);
  return { cause: 'failed', message: `${backend.name} ended (exit code ${code}) without an answer: ${said}` };
}

async function drive(backend: Backend, turn: Turn, launch: Launch, control: Control): Promise<Outcome> {
  const events: Event[] = [];
  const timers: NodeJS.Timeout[] = [];
  let cut: { fault?: Outcome['fault'] } | undefined;
  let answered = (): void => undefined;
  let chars = 0;

  const stop = (fault?: Outcome['fault']): void => {
    cut ??= { fault };
    void running.stop();
  };
  const onRetry = watchRetries(({ fault }) => stop({ ...fault, exhausted: true }));
  const onLine = (line: string, stream: 'stdout' | 'stderr'): void => {
    chars += line.length;
    if (chars > MAX_OUTPUT_CHARS) stop({ cause: 'failed', message: `${backend.name} printed more than 64 MB.` });
    for (const event of stream === 'stdout' ? backend.read(parseObject(line) ?? {}) : (backend.readLog?.(line) ?? [])) {
      events.push(event);
      onRetry(event);
      if (control.watch?.(event)) stop();
      if (event.type !== 'end') continue;
      answered();
      timers.push(setTimeout(stop, LINGER_MS));
    }
  };
  const running = start([backend.command, ...launch.args], {
    cwd: turn.cwd,
    env: { ...turn.env, ...launch.env },
    onLine,
  });
  const cancel = (): void => stop(CANCELLED);
  control.signal?.addEventListener('abort', cancel);

  const converse = async (): Promise<void> => {
    if (cut) return;
    const message = `${backend.name} gave no answer within ${control.timeoutMs / 1000} s.`;
    timers.push(setTimeout(stop, control.timeoutMs, { cause: 'timeout', message }));
    running.send(launch.input);
    await Promise.race([running.exit, new Promise<void>((done) => (answered = done))]);
  };
  try {
    await (control.slot?.(converse) ?? converse());
    const exit = await running.exit;
    const outcome = { ...foldEvents(events, backend, turn), exitCode: exit.code };
    const isAnswered = events.some((event) => event.type === 'end');
    if (isAnswered && !outcome.fault) return outcome;
    return { ...outcome, fault: cut?.fault ?? outcome.fault ?? (cut ? undefined : silentExit(backend, exit)) };
  } finally {
    await running.stop();
    timers.forEach(clearTimeout);
    control.signal?.removeEventListener('abort', cancel);
  }
}

function explained(backend: Backend, outcome: Outcome): Outcome {
  const { fault, exitCode } = outcome;
  if (!fault) return outcome;
  const cause = (fault.cause === 'failed' && backend.classifyExit?.(exitCode)) || fault.cause;
  const message = cause === 'login' ? `${fault.message} ${backend.login}` : fault.message;
  return { ...outcome, fault: { ...fault, cause, message } };
}

/** Runs one turn to its end. Whatever goes wrong with the CLI comes back as `fault`; no process is left. */
export async function runTurn(backend: Backend, turn: Turn, control: Control): Promise<Outcome> {
  if (control.slot && !backend.waitsForInput)
    return control.slot(() => runTurn(backend, turn, { ...control, slot: undefined }));
  if (control.signal?.aborted) return refused(CANCELLED, null);
  if (!ifPresent(() => statSync(turn.cwd))?.isDirectory()) {
    return refused({
      cause: 'missing-folder',
      message: `The working folder ${turn.cwd} does not exist. Give one that does.`,
    });
  }
  if (!findProgram(backend.command, turn.env)) {
    return refused({
      cause: 'missing-cli',
      message: `The ${backend.command} CLI is not on the PATH. ${backend.install}`,
    });
  }
  const scratch = mkdtempSync(join(turn.env.TMPDIR ?? tmpdir(), 'agentspawn-turn-'));
  const saved = [scratch];
  try {
    const launch = backend.launch(turn, (name, content) => {
      const file = resolve(scratch, name);
      saved.unshift(file);
      writeAtomic(file, content, 0o600);
      return file;
    });
    const outcome = explained(backend, await drive(backend, turn, launch, control));
    const isUnnamed = outcome.session && !outcome.model;
    return isUnnamed ? { ...outcome, model: await backend.resolveModel(turn.model, turn.env, turn.cwd) } : outcome;
  } finally {
    for (const path of saved) rmSync(path, { recursive: true, force: true });
  }
}
