import { setMaxListeners } from 'node:events';
import { findReset } from './api-errors.ts';
import { addUsage, type Cause, type Fault, NO_USAGE, type Usage } from './backend.ts';
import { Capacity } from './capacity.ts';
import { describeWait, pause, RetryPolicy } from './retry-policy.ts';
import type { Control } from './turn.ts';

/** Faults that the next call would meet as well. */
const FATAL: Cause[] = ['login', 'limit', 'overloaded', 'unreachable', 'missing-cli'];

/** Calls whose output cannot be read are paid for and show nothing, so the run ends after this many. */
const MOST_UNOBSERVED = 5;

/** While other jobs finish, a job's count of tries stays here, so that it neither runs out nor waits ever longer. */
const TRIES_WHILE_MOVING = 4;

/** Ends a job without a result. It is never a score. */
export class TrialError extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export interface CallControl extends Control {
  slot: NonNullable<Control['slot']>;
  signal: AbortSignal;
  /** The most that this one call may cost. */
  maxCostUsd: number;
  /** Told before the call's slot frees, so that the next call already sees the cost. */
  onUsage(usage: Usage): void;
  /** The call was cut off in the middle of a request, whose cost no CLI reports. */
  onUnknownUsage(): void;
}

export interface Limits {
  concurrency: number;
  maxCost: number;
  /** By earlier evaluations of the same command. */
  alreadySpent?: number;
  /** For evaluations that run side by side, within one `concurrency` and one `maxCost`. */
  capacity?: Capacity;
  /** Seconds for one turn. */
  timeout: number;
  signal: AbortSignal;
  /** A line about a wait for the API, with none of the provider's words. */
  onWait?(line: string): void;
}

/** Lets a run's model calls start: so many at a time, within the budget, until one shows that the rest are pointless. */
export class Scheduler {
  usage: Usage = NO_USAGE;
  usageIncomplete = false;
  calls = 0;
  /** Why the run ended early. */
  stopped?: Fault;

  readonly capacity: Capacity;

  private readonly ending = new AbortController();
  private readonly retries = new RetryPolicy((cause, ms) => this.slowDown(cause, ms));
  private finishedJobs = 0;
  private unobservedJobs = 0;

  constructor(private readonly limits: Limits) {
    this.capacity = limits.capacity ?? new Capacity(limits.concurrency, limits.alreadySpent);
    setMaxListeners(0, this.signal, limits.signal);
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
      retries: this.retries,
      slot: (work) => this.runInSlot(work),
      isFull: () => this.capacity.isFull(),
      onUsage: (usage) => {
        this.usage = addUsage(this.usage, usage);
        this.capacity.spent += usage.costUsd;
      },
      onUnknownUsage: () => {
        this.usageIncomplete = true;
      },
    };
  }

  /** Repeats `attempt` from its start while the API's trouble looks temporary. */
  async withRetry<T>(attempt: () => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      const finishedBefore = this.finishedJobs;
      try {
        const result = await attempt();
        this.speedUp();
        return result;
      } catch (error) {
        if (!(error instanceof TrialError) || this.stopped) throw error;
        const wait = this.retries.requestRestart(error.fault, tries);
        if (wait === undefined) {
          const isUnreadable = error.fault.cause === 'unobserved' && ++this.unobservedJobs >= MOST_UNOBSERVED;
          if (isUnreadable || FATAL.includes(error.fault.cause)) this.giveUp(error.fault);
          throw error;
        }
        await pause(wait, this.signal);
        if (this.finishedJobs > finishedBefore) tries = Math.min(tries, TRIES_WHILE_MOVING);
      }
    }
  }

  /** A call that gets its slot during a pause gives it back, since there may be fewer slots afterwards. */
  private async runInSlot<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      const done = await this.capacity.calls(async () => {
        this.refuseIfStopped();
        if (Date.now() < this.capacity.pausedUntil) return undefined;
        this.calls++;
        return { result: await work() };
      });
      if (done) return done.result;
      await pause(this.capacity.pausedUntil - Date.now(), this.signal);
    }
  }

  private speedUp(): void {
    this.finishedJobs++;
    this.retries.recordAnswer();
    this.capacity.speedUp();
  }

  private slowDown(cause: Cause, ms: number): void {
    if (this.capacity.slowDown(ms))
      this.limits.onWait?.(`${describeWait(cause, ms)} Calls at a time: ${this.capacity.calls.concurrency}.`);
  }

  private giveUp(fault: Fault): void {
    const { cause, message } = fault;
    const reset = cause === 'limit' && findReset(fault);
    const advice = `Run the command again ${reset ? `after ${reset}` : 'once the limit has reset or been raised'}.`;
    if (cause === 'limit') this.limits.onWait?.(`The API's limit will not reset soon. ${advice}`);
    const reason = `A usage limit was reached: ${message.replace(/\.?$/, '.')} ${advice}`;
    // The other faults may be those of one model, or come at once, so each evaluation finds them for itself.
    if (cause === 'unreachable') this.capacity.fault ??= { cause, message };
    this.stop({ cause, message: cause === 'limit' ? reason : message });
  }

  /** Calls in flight are left to finish when the budget runs out, since they are already paid for. */
  private refuseIfStopped(): void {
    this.stopped ??= this.capacity.findObstacle(this.limits.maxCost);
    if (this.stopped) throw new TrialError({ cause: 'cancelled', message: this.stopped.message });
  }
}
