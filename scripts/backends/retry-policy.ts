import { randomInt } from 'node:crypto';
import { LONGEST_WAIT_MS } from './api-errors.ts';
import type { Cause, Fault } from './backend.ts';

/**
 * How long errors that announce no wait are retried, before and after the API has first answered. Before, a limit has
 * to show within 20 s. After, it is most likely one that resets each minute. Left alone, a CLI goes on for minutes.
 */
const TIMEOUT_MS: Partial<Record<Cause, { before: number; after: number }>> = {
  login: { before: 1500, after: 1500 },
  limit: { before: 12_000, after: 100_000 },
  overloaded: { before: 60_000, after: 100_000 },
  unreachable: { before: 15_000, after: 15_000 },
  failed: { before: 15_000, after: 15_000 },
};
/** How long announced waits may follow one another with no answer in between. */
const ANNOUNCED_TIMEOUT_MS = 10 * 60_000;
const LONGEST_BACK_OFF_MS = 30_000;
/** Of one job, while no other finishes. Its tries may each get some way, and each be paid for. */
const MOST_TRIES = 12;
const TEMPORARY: Cause[] = ['limit', 'overloaded', 'unreachable'];

export type OnWait = (cause: Cause, ms: number) => void;

/** Ends early, and without an error, on `signal`. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

/** For the user. It has none of the provider's words, which may quote a held-out row. */
export function describeWait(cause: Cause, ms: number): string {
  const trouble =
    { limit: 'is limiting requests', overloaded: 'is overloaded' }[cause as string] ?? 'cannot be reached';
  return `The API ${trouble}. Waiting ${Math.ceil(ms / 1000)} s.`;
}

/** Decides whether an error is worth waiting out, for a CLI's own retries and for ours. The calls of a run share one. */
export class RetryPolicy {
  private hasAnswered = false;
  /** Since the last answer: when each kind of error began, and when its last announced wait ends. */
  private readonly streaks = new Map<Cause, { start: number; announcedEnd: number }>();

  constructor(private readonly onWait?: OnWait) {}

  recordAnswer(): void {
    this.hasAnswered = true;
    this.streaks.clear();
  }

  /** Records an error, and grants or refuses another try after `delayMs`. */
  requestRetry({ cause, waitMs, exhausted }: Fault, delayMs: number): boolean {
    const timeout = TIMEOUT_MS[cause];
    if (exhausted || !timeout || (waitMs ?? 0) > LONGEST_WAIT_MS) return false;
    const now = Date.now();
    const streak = this.streaks.get(cause) ?? { start: now, announcedEnd: now };
    this.streaks.set(cause, streak);
    if (waitMs !== undefined) streak.announcedEnd = Math.max(streak.announcedEnd, now + delayMs);
    const isGranted =
      now - streak.start <= ANNOUNCED_TIMEOUT_MS &&
      now + delayMs - streak.announcedEnd <= timeout[this.hasAnswered ? 'after' : 'before'];
    if (isGranted && delayMs > 0 && TEMPORARY.includes(cause)) this.onWait?.(cause, delayMs);
    return isGranted;
  }

  /** For a CLI that has ended with `fault`: the wait before starting it again, or nothing if that is no use. */
  requestRestart(fault: Fault, tries: number): number | undefined {
    if (!TEMPORARY.includes(fault.cause) || tries >= MOST_TRIES) return undefined;
    const delayMs = fault.waitMs ?? Math.min(1000 * 2 ** (tries - 1), LONGEST_BACK_OFF_MS);
    // The jitter also puts the job behind those that it held up, so that one bad job cannot starve the rest.
    return this.requestRetry(fault, delayMs) ? delayMs + randomInt(1, 2 + Math.floor(delayMs / 10)) : undefined;
  }
}
