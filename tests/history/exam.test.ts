import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { hashCell } from '../../scripts/dataset/groups.ts';
import { revealRows } from '../../scripts/dataset/split.ts';
import { mineExam } from '../../scripts/history/exam.ts';
import { extractCause } from '../../scripts/history/skips.ts';
import { describeSides } from '../../scripts/report/examples.ts';
import { describeMining, describeNoResult, describeTooFew } from '../../scripts/report/mining.ts';
import { createHistory, findBug, rowsOf } from '../support/history.ts';

const dir = mkdtempSync(join(tmpdir(), 'history-'));
afterAll(() => rmSync(dir, { recursive: true }));
const { fixes, first, git, commit } = createHistory(dir, { bugs: 46 });
const rows = rowsOf(fixes);
const idOf = (bug) => fixes[bug - 1].commit;

/** `skips` has the cause for each bug that is no task. */
function createProver(skips = {}) {
  const known = new Map();
  const prover = {
    tried: 0,
    recall: ({ commit }) => known.get(commit),
    async prove({ commit }) {
      prover.tried++;
      const skip = skips[rows.findIndex((row) => row.commit === commit) + 1] ?? skips.all;
      if (skip?.code !== 'no-result') known.set(commit, { skip });
      return { skip };
    },
  };
  return prover;
}

const mine = (bugs, more = {}) =>
  mineExam({
    dir,
    ref: idOf(bugs),
    template: { hidden: ['test/**'], files: {}, turns: [] },
    practised: new Set(),
    prover: createProver(),
    concurrency: 2,
    signal: new AbortController().signal,
    ...more,
  });

test('the newest half is held out, and later runs add older and newer fixes without moving a row', async () => {
  const prover = createProver();
  const { split } = await mine(44, { prover, limit: 40 });
  expect(split).toMatchObject({ practice: rows.slice(4, 24), heldOut: rows.slice(24, 44) });
  expect(split.history.lastReadable).toBe(idOf(24));
  const later = await mine(46, { prover, old: split });
  expect(later).toMatchObject({ tried: 6, split: { practice: rows.slice(0, 24), heldOut: rows.slice(24) } });
  const edited = { ...later.split, practice: [{ ...rows[1], task: 'Mine' }, ...rows.slice(2, 24)] };
  expect((await mine(46, { prover, old: edited, since: fixes[0].parent })).split).toEqual(edited);
});

test('a practice fix stays one under the id that a rebase gives it', async () => {
  const { split } = await mine(46);
  git('checkout', '--quiet', '--detach', first);
  commit('Add a page', { 'README.md': 'The shop.' });
  git('cherry-pick', `${first}..${idOf(46)}`);
  const practised = new Set(Object.keys(split.practiced));
  const again = await mine(46, {
    ref: git('rev-parse', 'HEAD'),
    practised,
    notedIds: split.history.fixIds,
    percent: 100,
  });
  expect(again.split.heldOut.map(({ task }) => task)).toEqual(split.heldOut.map(({ task }) => task));
});

test("the split's precision is shown at the goal", () => {
  const counts = { practice: 20, heldOut: 20, heldOutCounted: 20, practised: 0 };
  expect(describeSides(counts, 50).at(-1)).toContain('a score of 50% means a true rate of 30% to 70%');
});

test('nothing that the builder could read is held out later', async () => {
  const revealed = revealRows((await mine(40)).split);
  expect(revealed.history.lastReadable).toBe(idOf(40));
  expect(await mine(46, { old: revealed })).toMatchObject({ isEnough: false, split: { heldOut: rows.slice(40) } });
  const { split } = await mine(46, { practised: new Set([hashCell(idOf(25))]), since: idOf(25), percent: 100 });
  expect(split).toMatchObject({ heldOut: rows.slice(25), history: { lastReadable: idOf(25) } });
});

test('changed checks remove the rows that they disprove, and a failed download removes none', async () => {
  const { split: old } = await mine(46);
  const prover = createProver({ 2: { code: 'unsolved' }, 45: { code: 'flaky' }, 46: { code: 'no-result' } });
  const mining = await mine(46, { old, prover });
  expect(mining.split.heldOut).toEqual([...rows.slice(23, 44), rows[45]]);
  expect(describeMining(mining)).toMatch(/Removed 2 earlier rows[\s\S]*1: flaky/);
  expect(JSON.stringify(mining.skipped)).not.toContain(idOf(46));
  expect((await mine(46, { old: mining.split })).split).toEqual(old);
});

test('too few tasks give the way out, and no output from after a held-out commit', async () => {
  const prover = createProver({ 1: { code: 'unsolved', output: 'old' }, 30: { code: 'unsolved', output: 'secret' } });
  const text = describeTooFew(await mine(30, { prover }), false);
  expect(text).toMatch(/gave 28[\s\S]*\nold\n[\s\S]*--held-out 72/);
  expect(text).not.toContain('secret');
  expect(await mine(30, { prover, percent: 72 })).toMatchObject({ isEnough: true, tried: 0 });
});

test('a short run shows no output from commits that a full one holds out', async () => {
  const prover = createProver({ 44: { code: 'unsolved', output: 'secret' } });
  for (const part of [{ limit: 3 }, { since: idOf(43) }])
    expect((await mine(46, { prover, ...part })).sample).toBeUndefined();
});

test('it stops early when nothing can run, or when it is interrupted', async () => {
  const reason = 'The set-up `npm ci` failed.\nnpm error code EUSAGE\nsecret\nCorrect it.';
  const cause = extractCause({ command: 'npm ci', reason });
  const prover = createProver({ all: { code: 'no-result', output: reason, cause } });
  const mining = await mine(46, { prover });
  expect(mining).toMatchObject({ endedBy: 'no-result', sample: undefined });
  expect(describeNoResult(mining)).toContain('The set-up failed.\nnpm error code EUSAGE\nCorrect it.');
  expect(describeNoResult(mining)).not.toContain('secret');
  expect(extractCause({ command: 'jest secret', reason: '`jest secret` could not run.' }, 'jest {{tests}}')).toBe(
    'The check (jest {{tests}}) could not run.',
  );
  expect(prover.tried).toBeLessThan(8);
  const stop = new AbortController();
  const control = { prover: createProver(), concurrency: 1 };
  await expect(mine(46, { ...control, signal: stop.signal, onStep: () => stop.abort() })).rejects.toThrow(
    'Interrupted',
  );
  expect((await mine(46, control)).tried).toBe(45);
});

test('written tasks are paid for once, and one that quotes the fix is refused', async () => {
  const known = new Map();
  const asked = [];
  const writer = {
    memory: { recall: (facts) => known.get(String(facts)), remember: (facts, task) => known.set(String(facts), task) },
    async ask({ prompt }) {
      const { source, fixed } = findBug(prompt);
      asked.push(source);
      return { task: source === 'src/fee3.js' ? `Write ${fixed}` : `${source} is wrong.` };
    },
  };
  const { split, skipped } = await mine(42, { writer });
  expect(split.history.tasksWritten).toBe(true);
  expect(split.heldOut.at(-1).task).toBe('src/fee42.js is wrong.');
  expect(skipped).toContainEqual({ commit: idOf(3), code: 'quotes-fix' });
  asked.length = 0;
  await mine(42, { writer, since: idOf(3) });
  expect(asked).toEqual([]);
  await expect(mine(43, { old: split })).rejects.toThrow('Add --write-tasks');
});
