import { execFileSync } from 'node:child_process';
import { expect, vi } from 'vitest';

/** A `sleep` whose length no other process shares, so that a test can tell whether it is still there. */
export function markedSleep() {
  const command = `sleep 600.${Math.floor(Math.random() * 1e9)}`;
  const isRunning = () => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).split('\n').includes(command);
  const until = (state) =>
    vi.waitFor(() => expect(isRunning(), command).toBe(state), { timeout: 30_000, interval: 250 });
  return { command, started: () => until(true), ended: () => until(false) };
}
