import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { applySteps } from '../../scripts/delivery/apply.ts';
import { recover } from '../../scripts/delivery/journal.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

// Counts the writes. After `allowed` of them, one fails; or, as for a killed process, none happens any more.
const disk = vi.hoisted(() => {
  // Modules that another test file loaded hold the real `fs`.
  vi.resetModules();
  return { allowed: Number.POSITIVE_INFINITY, isKill: true, wasHit: false };
});
vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  const faulty = ['cpSync', 'mkdirSync', 'renameSync', 'rmSync', 'rmdirSync', 'writeFileSync'].map((name) => [
    name,
    (...args) => {
      if (disk.allowed-- > 0) return real[name](...args);
      const isHalfDone = !disk.wasHit && args.some((arg) => /(~|journal\.json)$/.test(arg));
      if (isHalfDone && name === 'writeFileSync') real.writeFileSync(args[0], args[1].slice(0, 2));
      if (isHalfDone && name === 'cpSync') real.writeFileSync(args[1], '');
      disk.wasHit = true;
      if (!disk.isKill) disk.allowed = Number.POSITIVE_INFINITY;
      throw Object.assign(new Error('A fault'), { code: 'ENOSPC' });
    },
  ]);
  return { ...real, ...Object.fromEntries(faulty) };
});
afterAll(() => {
  vi.doUnmock('node:fs');
  vi.resetModules();
});

const BEFORE = { 'a.md': 'Old.', 'same.sh': 'Same.', 'dropped/b.md': 'Dropped.', 'mine.md': 'Mine.', 'dir/x': 'X.' };
const AFTER = { 'a.md': 'New.', 'same.sh': 'Same.', 'new/deep/c.md': 'Made.', 'mine.md': 'Forced.', dir: 'A file.' };

function list(dir) {
  const entries = fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((path) => join(dir, path));
  const isLeaf = (path) => fs.statSync(path).isFile() || fs.readdirSync(path).length === 0;
  const read = (path) => (fs.statSync(path).isFile() ? fs.readFileSync(path, 'utf8') : 'an empty folder');
  return Object.fromEntries(entries.filter(isLeaf).map((path) => [relative(dir, path), read(path)]));
}

async function withFault(allowed, isKill, work) {
  Object.assign(disk, { allowed, isKill, wasHit: false });
  try {
    await work();
  } catch (error) {
    if (!disk.wasHit) throw error;
  } finally {
    disk.allowed = Number.POSITIVE_INFINITY;
  }
  return disk.wasHit;
}

function prepare(root) {
  const [project, store] = [join(root, 'project'), join(root, 'store')];
  for (const [path, text] of Object.entries(BEFORE)) put(join(project, path), text);
  const actions = { 'a.md': 'update', 'same.sh': 'update', 'dropped/b.md': 'remove', 'new/deep/c.md': 'create' };
  const steps = Object.keys({ ...actions, ...AFTER }).map((path) => ({
    action: actions[path] ?? 'conflict',
    file: join(project, path),
    content: AFTER[path],
    executable: path.endsWith('.sh'),
  }));
  return { project, store, apply: () => applySteps(steps, { backups: join(store, 'backups'), roots: [project] }) };
}

/** The journal's holder is this process, which lives on. */
function disown(store) {
  for (const file of ['journal.json', 'journal.committed.json'].map((name) => join(store, name)).filter(fs.existsSync))
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/"started":"[^"]*"/, '"started":"long ago"'));
}

test.for([
  ['a kill', true],
  ['a failure', false],
])('%s after each write leaves all or nothing, and no updated file is ever missing', async ([, isKill]) => {
  const { root } = openLab();
  const outcomes = [];
  for (let writes = 0, wasHit = true; wasHit; writes++) {
    const { project, store, apply } = prepare(join(root, String(writes)));
    wasHit = await withFault(writes, isKill, apply);
    for (const path of ['a.md', 'same.sh', 'mine.md'])
      expect([BEFORE[path], AFTER[path]]).toContain(list(project)[path]);
    disown(store);
    await recover(store);
    const isDone = list(project)['a.md'] === 'New.';
    expect(list(project), `after ${writes} writes`).toEqual(isDone ? AFTER : BEFORE);
    expect(fs.statSync(join(project, 'same.sh')).mode & 0o100).toBe(isDone ? 0o100 : 0);
    outcomes.push(isDone ? 'all' : 'nothing');
  }
  expect(outcomes.join(' ')).toMatch(/^(nothing ){20,}(all ){3,}all$/);
});

async function killBeforeCommit(root) {
  for (let writes = 0; ; writes++) {
    const run = prepare(join(root, String(writes)));
    await withFault(writes, true, run.apply);
    if (list(run.project).dir === AFTER.dir) return run;
  }
}

test('a recovery can be killed after each write too', async () => {
  const { root } = openLab();
  const { project, store } = await killBeforeCommit(root);
  disown(store);
  const run = join(store, '..');
  fs.cpSync(run, `${run}-saved`, { recursive: true });
  for (let writes = 0, wasHit = true; wasHit; writes++) {
    fs.rmSync(run, { recursive: true });
    fs.cpSync(`${run}-saved`, run, { recursive: true });
    wasHit = await withFault(writes, true, () => recover(store));
    fs.rmSync(join(store, 'journal.lock'), { force: true });
    await recover(store);
    expect(list(project), `after ${writes} writes`).toEqual(BEFORE);
  }
});

test('recovery leaves a live change, the original of a copied journal, and a later edit', async () => {
  const { project, store } = await killBeforeCommit(openLab().root);
  const halfway = list(project);
  await recover(store);
  disown(store);
  fs.cpSync(store, `${store}-copy`, { recursive: true });
  await recover(`${store}-copy`);
  expect(list(project)).toEqual(halfway);

  put(join(project, 'a.md'), 'Edited.');
  expect(await recover(store)).toEqual([expect.stringContaining('undone')]);
  expect(list(project)).toEqual({ ...BEFORE, 'a.md': 'Edited.' });
});
