/** A turn's time-out, which leaves out the time that its CLI spends waiting to retry. */
export class TurnClock {
  private timer?: NodeJS.Timeout;
  private deadline = Number.POSITIVE_INFINITY;
  private waitEnd = 0;
  private waitsMs = 0;

  constructor(private readonly onTimeout: () => void) {}

  start(timeoutMs: number): void {
    this.setDeadline(Date.now() + timeoutMs);
  }

  addWait(ms: number): void {
    const now = Date.now();
    const added = Math.max(0, now + ms - Math.max(now, this.waitEnd));
    this.waitEnd = Math.max(this.waitEnd, now + ms);
    this.waitsMs += added;
    if (this.timer) this.setDeadline(this.deadline + added);
  }

  /** Gives the time that was spent waiting. */
  stop(): number {
    clearTimeout(this.timer);
    return this.waitsMs - Math.max(0, this.waitEnd - Date.now());
  }

  private setDeadline(deadline: number): void {
    clearTimeout(this.timer);
    this.deadline = deadline;
    this.timer = setTimeout(this.onTimeout, deadline - Date.now());
  }
}
