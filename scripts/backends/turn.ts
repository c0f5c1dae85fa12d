import { statSync } from 'node:fs';
import { ifPresent } from '../workspace/files.ts';
import { parseObject } from '../workspace/records.ts';
import { type Backend, type End, type Event, type Fault, type Launch, NO_USAGE, type Turn } from './backend.ts';
import { findFault } from './ending.ts';
import { withHostLookup } from './host-lookup.ts';
import { findProgram, start } from './process.ts';
import { pause, RetryPolicy } from './retry-policy.ts';
import { withScratchFiles } from './scratch.ts';
import { foldEvents, type Outcome } from './transcript.ts';
import { TurnClock } from './turn-clock.ts';

const LINGER_MS = 3000;
/** About the time that a CLI takes to start and send its first request. */
const HEAD_START_MS = 350;

export interface Control {
  /** Counted from when the prompt is sent, less the waits between retries. */
  timeoutMs: number;
  retries?: RetryPolicy;
  signal?: AbortSignal;
  /** Runs `work` once a model call may begin. The work ends when the usage is known, ahead of the CLI's exit. */
  slot?<T>(work: () => Promise<T>): Promise<T>;
  /** Whether a call would have to wait for its slot. */
  isFull?(): boolean;
  /** Sees each event, with at most one `end`, whose usage is the outcome's. True ends the turn early, without a fault. */
  watch?(event: Event): boolean | undefined;
}

const CANCELLED: Fault = { cause: 'cancelled', message: 'The run was cancelled.' };

function refused(fault: Fault, exitCode: number | null = 127): Outcome {
  return { reply: '', texts: [], calls: [], usage: NO_USAGE, exitCode, fault };
}

/** The end as it concerns this turn: less the usage of earlier turns, and with no fault for an interrupt of our own. */
function adjustEnd(end: End, backend: Backend, turn: Turn, isCut: boolean): End {
  const usage = { ...end.usage };
  for (const key of backend.cumulative) usage[key] = Math.max(0, usage[key] - (turn.resume?.usage[key] ?? 0));
  return { ...end, usage, fault: isCut && end.fault?.cause === 'cancelled' ? undefined : end.fault };
}

/** `open` gives the process that takes the turn. */
export async function drive(
  backend: Backend,
  turn: Turn,
  launch: Launch,
  control: Control,
  open = start,
): Promise<Outcome> {
  const events: Event[] = [];
  const timers: NodeJS.Timeout[] = [];
  let cut: { fault?: Outcome['fault'] } | undefined;
  let end: End | undefined;
  let onEnd = (): void => undefined;
  const ended = new Promise<void>((done) => (onEnd = done));

  const interrupt = async (): Promise<void> => {
    if (!launch.interrupt || events.length === 0 || end) return;
    running.write(launch.interrupt);
    await Promise.race([running.exit, ended]);
  };
  const stop = (fault?: Outcome['fault']): void => {
    cut ??= { fault };
    void running.stop(interrupt);
  };
  const { retries = new RetryPolicy(), timeoutMs } = control;
  const clock = new TurnClock(() =>
    stop({ cause: 'timeout', message: `${backend.name} gave no answer within ${timeoutMs / 1000} s.` }),
  );
  const onRetry = (fault: Fault, delayMs = fault.waitMs ?? 0): void => {
    if (retries.requestRetry(fault, delayMs)) clock.addWait(delayMs);
    else stop({ ...fault, exhausted: true });
  };
  const onEvent = (read: Event): void => {
    if (end) return;
    const event = read.type === 'end' ? adjustEnd(read, backend, turn, cut !== undefined) : read;
    events.push(event);
    if (event.type === 'text' || event.type === 'call') retries.recordAnswer();
    if (event.type === 'retry' && !cut) onRetry(event.fault, event.delayMs);
    if (control.watch?.(event)) stop();
    if (event.type === 'halt') stop(event.fault);
    if (launch.poll && !cut && (event.type === 'call' || event.type === 'result')) running.write(launch.poll);
    if (read.type !== 'end') return;
    end = read;
    onEnd();
    running.closeInput();
    timers.push(setTimeout(stop, LINGER_MS));
  };
  const onLine = (line: string, stream: 'stdout' | 'stderr'): void => {
    (stream === 'stdout' ? backend.read(parseObject(line) ?? {}) : backend.readLog?.(line))?.forEach(onEvent);
  };
  const running = open([backend.command, ...launch.args], {
    cwd: turn.cwd,
    env: { ...turn.env, ...launch.env },
    onLine,
  });
  const cancel = (): void => stop(CANCELLED);
  control.signal?.addEventListener('abort', cancel);

  const converse = async (): Promise<void> => {
    if (cut) return;
    clock.start(timeoutMs);
    running.write(launch.input);
    if (!launch.interrupt) running.closeInput();
    await Promise.race([running.exit, ended]);
  };
  try {
    await (control.slot?.(converse) ?? converse());
    const exit = await running.exit;
    exit.stderr = backend.readErrors?.() ?? exit.stderr;
    events.push(...(backend.flush?.(events) ?? []));
    if (!cut && !exit.overflow) backend.finish?.(exit.code, events).forEach(onEvent);
    const outcome = { ...foldEvents(events), exitCode: exit.code, waitedMs: clock.stop() };
    return { ...outcome, fault: findFault({ backend, turn, events, end, cut, exit, outcome }) };
  } finally {
    await running.stop();
    clock.stop();
    timers.forEach(clearTimeout);
    control.signal?.removeEventListener('abort', cancel);
  }
}

export function explain(backend: Backend, outcome: Outcome): Outcome {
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
  // Starting a CLI would slow the calls that have just got their slots, and this one has to wait anyway.
  if (control.slot && control.isFull?.()) await pause(HEAD_START_MS, control.signal);
  if (control.signal?.aborted) return refused(CANCELLED, null);
  if (!ifPresent(() => statSync(turn.cwd))?.isDirectory()) {
    return refused({
      cause: 'missing-folder',
      message: `The working folder ${turn.cwd} does not exist. Give one that does.`,
      isSetup: true,
    });
  }
  if (!findProgram(backend.command, turn.env)) {
    return refused({
      cause: 'missing-cli',
      message: `The ${backend.command} CLI is not on the PATH. ${backend.install}`,
      isSetup: true,
    });
  }
  const fault = backend.checkLogin?.(turn.env);
  if (fault) return explain(backend, refused(fault, null));
  const adapted = { ...backend, ...(await backend.adapt?.(turn)) };
  if (control.signal?.aborted) return refused(CANCELLED, null);
  const outcome = await withHostLookup(turn, control.signal, (sent) =>
    withScratchFiles(turn.scratch ? { TMPDIR: turn.scratch } : turn.env, (save) =>
      drive(adapted, sent, adapted.launch(sent, save), control),
    ),
  );
  const isUnnamed = outcome.session && !outcome.model;
  const model = isUnnamed ? await backend.resolveModel(turn.model, turn.env, turn.cwd) : (outcome.model ?? turn.model);
  return explain(backend, { ...outcome, model });
}
