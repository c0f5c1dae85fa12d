import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { expect, test, vi } from 'vitest';
import { createScratchFolder, listAbandonedFolders } from '../../scripts/backends/scratch.ts';
import { ROOT } from '../support/pack.ts';
import { markedSleep } from '../support/processes.ts';
import { sandbox } from '../support/scratch.ts';

test('after SIGKILL, a child that ignores SIGTERM, its detached child and the paths all go', async () => {
  const box = await sandbox();
  const [stubborn, detached] = [markedSleep(), markedSleep()];
  const [doomed, released, bystander] = ["a b\n'$(c)' *", 'released', 'a'].map((name) => box.path(name));
  for (const path of [doomed, released, bystander]) box.put(`${path}/file`, 'text');
  const detach = `require('child_process').spawn('sleep', ['${detached.command.slice(6)}'], { detached: true })`;
  const contents = `
    import { start } from './scripts/backends/process.ts';
    import { cleanUpOnDeath } from './scripts/backends/watchdog.ts';
    const [doomed, released, ...argv] = process.argv.slice(2);
    cleanUpOnDeath({ path: doomed });
    cleanUpOnDeath({ path: released })();
    start(argv, { cwd: '.', env: process.env });`;
  buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, platform: 'node', outfile: box.path('parent.cjs') });
  const script = `node -e "$0" & trap '' TERM; ${stubborn.command}`;
  const { child } = box.start(['node', 'parent.cjs', doomed, released, 'sh', '-c', script, detach]);
  await Promise.all([stubborn.started(), detached.started()]);
  child.kill('SIGKILL');
  await Promise.all([stubborn.ended(), detached.ended()]);
  await vi.waitFor(() => expect([doomed, released, bystander].map(existsSync)).toEqual([false, true, true]), 10_000);
});

test('only our own folders whose owner is dead are abandoned', async () => {
  const box = await sandbox();
  const base = box.env.TMPDIR;
  const live = createScratchFolder(base);
  const dead = live.replace(`-${process.pid}-`, `-${spawnSync('true').pid}-`);
  const [elsewhere, old, notes] = ['000000-1-abcdef', '000000-2-abcdef', 'notes'].map(
    (name) => `${base}/agentspawn-${name}`,
  );
  for (const dir of [dead, elsewhere, old, notes]) mkdirSync(dir);
  for (const dir of [live, old, notes]) utimesSync(dir, 0, 0);
  symlinkSync(notes, `${dead.slice(0, -6)}linked`);
  expect(listAbandonedFolders(base).sort()).toEqual([old, dead].sort());
});
