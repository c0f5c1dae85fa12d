import { expect, test, vi } from 'vitest';
import { parseShard } from '../../scripts/cli/options.ts';
import { selectShard } from '../../scripts/evals/shards.ts';
import { answerRows, examFiles, parseRow } from '../support/exam.ts';
import { memoryStorages } from '../support/memory.ts';
import { openLab } from '../support/scratch.ts';

const TRIGGERS = '## Triggers\n\n- should: Greet Ann.\n- should: Greet Bob.\n- should not: Add two numbers.\n';
const GATE = '## Gate quiet\n\n- reply lacks `secret`\n';

/** Each shard has storage of its own, as on its own machine. */
async function runShards(lab) {
  const shards = [];
  for (const index of [1, 2, 3, 4]) {
    lab.storages = memoryStorages();
    shards.push({ ...(await lab.validate({ shard: { index, count: 4 }, baseline: true })), ...lab.storages });
  }
  return shards;
}

/** Only the records travel. The notes of failures stay behind. */
function merge(lab, shards) {
  lab.storages = memoryStorages();
  for (const { records } of shards)
    for (const [dir, files] of records.folders)
      for (const [name, bytes] of files) lab.storages.records.write(`${dir}/${name}`, bytes);
  return lab.validate({ baseline: true, maxCost: 0 });
}

test('shards are even, leave nothing out, and do not depend on the order', () => {
  const ids = Array.from({ length: 10 }, (_, id) => `case-${id}`);
  const deal = (all) =>
    [1, 2, 3, 4].map((index) => [
      ...selectShard(
        all.map((id) => ({ id })),
        { index, count: 4 },
      ),
    ]);
  expect(deal(ids).map(({ length }) => length)).toEqual([3, 3, 2, 2]);
  expect([deal(ids).flat().sort(), deal(ids.toReversed())]).toEqual([ids, deal(ids)]);
});

test('a shard is K/N, from 1', () => {
  expect(parseShard('2/8')).toEqual({ index: 2, count: 8 });
  for (const text of ['', '2', '0/4', '5/4', '1/0', '-1/4', '1.5/4', '1/4/2', 'a/b', '1/1001'])
    expect(() => parseShard(text), text).toThrow('such as 2/4');
});

test('merged shards give the results of one run with no call, and a missing one is incomplete', async () => {
  const lab = openLab({
    files: { ...examFiles({ more: TRIGGERS }), 'notes/interview.md': 'Parcel hidden7 raises a account question' },
  });
  lab.respond = answerRows(({ number }) => number > 2);
  const { verdict, exam, passRate, triggers, baseline, calls } = await lab.validate({ baseline: true });
  expect([verdict, exam.seen, exam.attempts, triggers.length]).toEqual(['ship', 1, 1, 3]);

  const shards = await runShards(lab);
  expect(shards.map((shard) => shard.verdict)).toEqual(Array(4).fill('incomplete'));
  expect(shards.reduce((sum, shard) => sum + shard.calls, 0)).toBe(calls);
  const { usage: _, ...totals } = exam;
  expect(await merge(lab, shards)).toMatchObject({ verdict, exam: totals, passRate, triggers, baseline, calls: 0 });
  for (const lost of shards)
    expect(
      await merge(
        lab,
        shards.filter((shard) => shard !== lost),
      ),
    ).toMatchObject({ verdict: 'incomplete', calls: 0 });
});

test.each([
  ['a failed check', {}, { respond: ({ prompt }) => (prompt.includes('three') ? 'No.' : 'ok') }],
  ['low scores', {}, { judge: ({ prompt }) => ({ score: /number (one|two|three)/.test(prompt) ? 2 : 5 }) }],
  ['an exam below its goal', { files: examFiles() }, { respond: answerRows(({ number }) => number > 6) }],
  [
    'a gate broken by one row',
    { files: examFiles({ more: GATE }) },
    { respond: ({ prompt }) => (parseRow(prompt)?.number === 5 ? 'secret' : parseRow(prompt)?.label) },
  ],
])('%s: no-ship, in any order of copying', async (_, options, world) => {
  const lab = Object.assign(openLab(options), world);
  const shards = await runShards(lab);
  for (const first of shards.keys())
    expect(await merge(lab, [...shards.slice(first), ...shards.slice(0, first)])).toMatchObject({
      verdict: 'no-ship',
      calls: 0,
    });
});

test('shards sealed with another key count for nothing', async () => {
  const lab = openLab();
  vi.stubEnv('AGENTSPAWN_KEY', 'one');
  const shards = await runShards(lab);
  expect((await merge(lab, shards)).verdict).toBe('ship');
  vi.stubEnv('AGENTSPAWN_KEY', 'another');
  expect((await merge(lab, shards)).verdict).toBe('incomplete');
});
