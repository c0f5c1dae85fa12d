import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { addUsage, type Cause, type Fault, NO_USAGE, type Usage } from '../../backends/backend.ts';
import type { CallControl } from './executor.ts';

/** Faults that the next call would meet as well. */
const FATAL: Cause[] = ['login', 'limit', 'overloaded', 'unreachable', 'missing-cli'];

/** The waits before trying again. A usage limit must show within 20 s, so it gets fewer. */
const BACK_OFF_MS: Partial<Record<Cause, number[]>> = {
  limit: [1000, 2000, 4000],
  unreachable: [1000, 2000],
  overloaded: [1000, 3000, 8000, 15_000],
};

/** Ends a job without a result. It is never a score. */
export class TrialError extends Error {
  constructor(readonly fault: Fault & { exhausted?: boolean }) {
    super(fault.message);
  }
}

export interface Limits {
  concurrency: number;
  maxCost: number;
  /** By earlier evaluations of the same command. */
  alreadySpent?: number;
  /** Seconds for one turn. */
  timeout: number;
  signal: AbortSignal;
}

/** Lets a run's model calls start: so many at a time, within the budget, until one shows that the rest are pointless. */
export class Scheduler {
  spent: Usage = NO_USAGE;
  usageIncomplete = false;
  calls = 0;
  /** Why the run ended early. */
  stopped?: Fault;

  private readonly slots;
  private readonly ending = new AbortController();

  constructor(private readonly limits: Limits) {
    this.slots = pLimit(limits.concurrency);
    setMaxListeners(0, this.signal);
    const interrupt = (): void => this.stop({ cause: 'cancelled', message: 'The run was interrupted.' });
    if (limits.signal.aborted) interrupt();
    else limits.signal.addEventListener('abort', interrupt);
  }

  get signal(): AbortSignal {
    return this.ending.signal;
  }

  stop(reason: Fault): void {
    this.stopped ??= reason;
    this.ending.abort();
  }

  /** What one model call runs under. It throws once no call may start. */
  admitCall(): CallControl {
    this.refuseIfStopped();
    return {
      timeoutMs: this.limits.timeout * 1000,
      maxCostUsd: this.limits.maxCost,
      signal: this.signal,
      slot: (work) =>
        this.slots(() => {
          this.refuseIfStopped();
          this.calls++;
          return work();
        }),
      onUsage: (usage) => {
        this.spent = addUsage(this.spent, usage);
      },
      onUnknownUsage: () => {
        this.usageIncomplete = true;
      },
    };
  }

  /** Repeats `attempt` from its start while the API's trouble looks temporary. */
  async withRetry<T>(attempt: () => Promise<T>): Promise<T> {
    for (let tries = 0; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof TrialError)) throw error;
        const { cause, exhausted, message } = error.fault;
        const wait = exhausted ? undefined : BACK_OFF_MS[cause]?.[tries];
        if (wait === undefined && FATAL.includes(cause))
          this.stop({ cause, message: cause === 'limit' ? `A usage limit was reached: ${message}` : message });
        if (wait === undefined || this.stopped) throw error;
        await sleep(wait, undefined, { signal: this.signal }).catch(() => undefined);
      }
    }
  }

  /** Calls in flight are left to finish when the budget runs out, since they are already paid for. */
  private refuseIfStopped(): void {
    const { maxCost, alreadySpent = 0 } = this.limits;
    if (alreadySpent + this.spent.costUsd >= maxCost)
      this.stopped ??= { cause: 'budget', message: `The run reached --max-cost of $${maxCost}.` };
    if (this.stopped) throw new TrialError({ cause: 'cancelled', message: this.stopped.message });
  }
}
