import pLimit, { type LimitFunction } from 'p-limit';
import type { Fault } from './backend.ts';

/**
 * The slots and the money that model calls draw on. Each wait for the API halves the calls at a time, and each
 * finished job adds one back.
 */
export class Capacity {
  readonly calls: LimitFunction;
  /** Twice as many jobs are under way as there are slots for calls, so that a CLI is ready when a slot frees. */
  readonly jobs: LimitFunction;
  pausedUntil = 0;
  /** One that every evaluation would meet. */
  fault?: Fault;

  constructor(
    private readonly concurrency: number,
    /** In US dollars. */
    public spent = 0,
  ) {
    this.calls = pLimit(concurrency);
    this.jobs = pLimit(concurrency * 2);
  }

  isFull(): boolean {
    return this.calls.activeCount + this.calls.pendingCount >= this.calls.concurrency;
  }

  speedUp(): void {
    this.calls.concurrency = Math.min(this.calls.concurrency + 1, this.concurrency);
  }

  /** Says whether it did. The calls in flight all meet the same limit, so those that come during a pause do not count again. */
  slowDown(ms: number): boolean {
    if (Date.now() < this.pausedUntil) return false;
    this.pausedUntil = Date.now() + ms;
    this.calls.concurrency = Math.ceil(this.calls.concurrency / 2);
    return true;
  }

  /** Why no further call may start. */
  findObstacle(maxCost: number): Fault | undefined {
    if (this.spent < maxCost) return this.fault;
    return { cause: 'budget', message: `The run reached --max-cost of $${maxCost}.` };
  }
}
