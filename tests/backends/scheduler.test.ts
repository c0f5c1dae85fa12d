import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Scheduler, TrialError } from '../../scripts/backends/scheduler.ts';
import { TurnClock } from '../../scripts/backends/turn-clock.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const limit = (more = {}) => ({ cause: 'limit', message: 'The provider quotes a row.', ...more });

/** Runs jobs of one second each. `refuse` gives the fault of a request, if it has one. */
async function runJobs(total, refuse, signal = new AbortController().signal) {
  const [lines, starts] = [[], []];
  const scheduler = new Scheduler({
    concurrency: 4,
    maxCost: 1,
    timeout: 5,
    signal,
    onWait: (line) => lines.push(line),
  });
  let [running, done, endedAt] = [0, 0, 0];
  const call = async (job) => {
    const fault = refuse(done, job);
    if (fault) throw new TrialError(fault);
    starts.push({ at: Date.now(), running: ++running });
    await sleep(1000);
    running--;
    done++;
  };
  const jobs = Array.from({ length: total }, (_, job) =>
    scheduler.withRetry(() => scheduler.admitCall().slot(() => call(job))),
  );
  void Promise.allSettled(jobs).then(() => (endedAt = Date.now()));
  await vi.runAllTimersAsync();
  return { done, endedAt, lines, starts, calls: scheduler.calls, stopped: scheduler.stopped };
}

test.each([true, false])('a limit for each minute is waited out again and again (announced: %s)', async (isTold) => {
  const minutes = [];
  const { done, endedAt, stopped, lines } = await runJobs(60, () => {
    const minute = Math.floor(Date.now() / 60_000);
    if (minutes.filter((other) => other === minute).length < 10) return void minutes.push(minute);
    return limit({ waitMs: isTold ? 60_000 - (Date.now() % 60_000) : undefined });
  });
  expect([done, stopped]).toEqual([60, undefined]);
  expect(endedAt).toBeLessThan(5 * 60_000 * 1.3);
  expect(lines.join()).not.toContain('quotes');
});

test('no call starts during a wait, then fewer do, and then as many as before', async () => {
  const { starts, lines } = await runJobs(20, () => Date.now() === 0 && limit({ waitMs: 15_000 }));
  expect(lines).toEqual([expect.stringMatching(/^The API is limiting requests. Waiting 15 s. Calls at a time: 2.$/)]);
  expect(starts[0].at).toBeGreaterThanOrEqual(15_000);
  expect(starts.filter(({ at }) => at < starts[0].at + 1000)).toHaveLength(2);
  expect(Math.max(...starts.map(({ running }) => running))).toBe(4);
});

test('a lasting limit keeps what finished, tries no further job, and says when to go on', async () => {
  const fault = limit({ exhausted: true, waitMs: 7_200_000 });
  const { done, calls, stopped, lines } = await runJobs(100, (finished) => finished >= 4 && fault);
  expect(done).toBeGreaterThanOrEqual(4);
  expect(calls).toBeLessThan(20);
  expect(stopped.message).toContain('Run the command again after 1970-01-01 02:00 UTC.');
  expect(lines).toEqual(["The API's limit will not reset soon. Run the command again after 1970-01-01 02:00 UTC."]);
});

test.each([
  ['a bad login', { cause: 'login', message: '' }, 1],
  ['a 429 that announces nothing', limit(), 20_000],
  ['a wait that is announced for ever', limit({ waitMs: 60_000 }), 12 * 60_000],
])('with no answer at all, %s ends the run', async (_, fault, mostMs) => {
  const { stopped, endedAt } = await runJobs(8, () => fault);
  expect(stopped.cause).toBe(fault.cause);
  expect(endedAt).toBeLessThan(mostMs);
});

test('one job that always fails lets the others finish', async () => {
  const { done, stopped } = await runJobs(50, (_, job) => job === 0 && { cause: 'overloaded', message: '500' });
  expect([done, stopped.cause]).toEqual([49, 'overloaded']);
});

test('Ctrl-C ends a wait', async () => {
  const user = new AbortController();
  setTimeout(() => user.abort(), 5000);
  const { stopped, endedAt } = await runJobs(8, () => limit({ waitMs: 60_000 }), user.signal);
  expect([stopped.cause, endedAt]).toEqual(['cancelled', 5000]);
});

test("a wait moves a turn's time-out, and counts only as far as it went", () => {
  const onTimeout = vi.fn();
  const clock = new TurnClock(onTimeout);
  clock.start(10_000);
  clock.addWait(60_000);
  vi.advanceTimersByTime(69_999);
  expect(onTimeout).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(onTimeout).toHaveBeenCalledOnce();
  clock.addWait(30_000);
  vi.advanceTimersByTime(1000);
  expect(clock.stop()).toBe(61_000);
});
