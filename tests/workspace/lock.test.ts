import { spawn } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { identifySelf } from '../../scripts/workspace/holder.ts';
import { withLock } from '../../scripts/workspace/lock.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

function putLock(content) {
  const file = join(openLab().root, 'lock');
  put(file, content);
  return file;
}

const take = (file) => withLock(file, () => 'taken', { signal: AbortSignal.timeout(10_000) });

test.for([
  ['whose id was reused', { ...identifySelf(), pid: process.ppid }],
  ['from another boot or machine', { pid: process.pid, started: 'another-boot 1' }],
  ['that is empty', ''],
])('a lock %s is cleared', async ([, holder]) => {
  expect(await take(putLock(holder))).toBe('taken');
});

test("an earlier version's lock is cleared if its id is now a younger process's, or another program's", async () => {
  const old = putLock(String(process.pid));
  utimesSync(old, 1, 1);
  const other = spawn('sleep', ['60']);
  onTestFinished(() => void other.kill());
  expect([await take(old), await take(putLock(String(other.pid)))]).toEqual(['taken', 'taken']);
});

test.for([
  [{ ...identifySelf(), command: 'validate' }, ' (agentspawn validate)'],
  [String(process.pid), ''],
])('a wait for the live holder %j names the file and the holder', async ([holder, command]) => {
  const file = putLock(holder);
  const controller = new AbortController();
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const waiting = withLock(file, () => 'taken', { signal: controller.signal, onWait: () => controller.abort() });
  await expect(waiting).rejects.toThrow('aborted');
  expect(write.mock.calls).toEqual([[`Waiting for the lock ${file}, which process ${process.pid}${command} holds.\n`]]);
});
