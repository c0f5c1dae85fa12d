import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createWriter } from '../../scripts/api/writer.ts';
import { Scheduler } from '../../scripts/backends/scheduler.ts';
import { cleanTable } from '../../scripts/dataset/clean.ts';
import { addRows, revealRows } from '../../scripts/dataset/split.ts';
import { askForRows } from '../../scripts/dataset/write.ts';
import { holds } from '../support/property.ts';

const make = (total, label = (at) => `queue ${at % 4}`) =>
  Array.from({ length: total }, (_, at) => ({ text: `ticket ${at}`, label: label(at) }));
const clean = (rows) =>
  cleanTable(
    { columns: ['text', 'label'], rows: rows.map((row, at) => ({ line: at + 2, row })) },
    { file: 't.csv', input: 'text', label: 'label' },
  );
const add = (old, rows, percent = 50) => addRows(old, clean(rows).batch, percent).split;
const inputs = (rows) => rows.map(({ text }) => text.toLowerCase());

const row = fc.record({
  text: fc.tuple(fc.constantFrom('ticket', 'Ticket'), fc.nat(40)).map((parts) => parts.join(' ')),
  label: fc.constantFrom('a', 'A', 'b', 'c'),
});
const table = fc.array(row, { minLength: 1, maxLength: 60, size: 'max' });

test('a split keeps every row, owes nothing to their order, and later moves none', () => {
  holds(
    fc.tuple(table, table, fc.nat(100), fc.nat(100)),
    ([rows, more, percent, later]) => {
      const first = add(undefined, rows, percent);
      expect(first.practice.length + first.heldOut.length).toBe(rows.length);
      expect(add(undefined, rows.toReversed(), percent)).toEqual(first);
      expect(add(first, rows, later)).toEqual(first);
      const second = add(first, more, later);
      expect(inputs(second.heldOut)).toEqual(expect.arrayContaining(inputs(first.heldOut)));
      expect(inputs(second.practice)).toEqual(expect.arrayContaining(inputs(first.practice)));
      expect(inputs(second.heldOut).filter((text) => inputs(second.practice).includes(text))).toEqual([]);
      expect(add(revealRows(first), rows, 100).heldOut).toEqual([]);
    },
    50,
  );
});

test('each label is held out in the same share, and so are labels that all differ', () => {
  holds(
    fc.tuple(fc.integer({ min: 1, max: 120 }), fc.nat(100)),
    ([total, percent]) => {
      const rows = make(total);
      const { heldOut } = add(undefined, rows, percent);
      const count = (some, name) => some.filter(({ label }) => label === name).length;
      for (const name of ['queue 0', 'queue 3'])
        expect(Math.abs(count(heldOut, name) - (count(rows, name) * percent) / 100)).toBeLessThan(1);
      const free = add(
        undefined,
        make(total, (at) => `answer ${at}`),
        percent,
      );
      expect(Math.abs(free.heldOut.length - (total * percent) / 100)).toBeLessThan(1);
    },
    60,
  );
});

test("a corrected label counts on either side, and the user's edits and deletions stand", () => {
  const first = add(undefined, make(20));
  const [deleted, edited, ...rest] = first.practice;
  const old = { ...first, practice: [{ ...edited, label: 'mine' }, ...rest] };
  const { split, warnings } = addRows(old, clean(make(20, () => 'new')).batch, 100);
  expect(split.practice.map(({ label }) => label)).toEqual(['mine', ...Array(8).fill('new')]);
  expect(split.heldOut).toEqual(first.heldOut.map((held) => ({ ...held, label: 'new' })));
  expect(inputs(split.heldOut)).not.toContain(deleted.text);
  expect(warnings).toEqual([
    expect.stringMatching(/10 held-out inputs another label.*now counts/),
    expect.stringContaining('8 practice inputs another label'),
  ]);
});

test('a corrected label of a revealed row is not said to count', () => {
  const { warnings } = addRows(revealRows(add(undefined, make(20))), clean(make(20, () => 'new')).batch, 50);
  expect(warnings).toEqual([expect.stringMatching(/20 practice inputs.*keeps the label that it had while held out/)]);
  expect(warnings[0]).not.toContain('now counts');
});

test('empty cells, spellings and an input with two labels are reported by line', () => {
  const odd = [
    { text: '', label: 'x' },
    { text: 'other', label: '' },
    { text: 'TICKET  0', label: 'Queue  1' },
  ];
  const { warnings, duplicates, batch } = clean([...make(8), ...odd]);
  expect([duplicates, batch.rows.length]).toEqual([1, 9]);
  expect(warnings.join('\n')).toMatch(
    /input: line 10.*label: line 11.*such as "none".*"Queue {2}1" as "queue 1" \(line 12\).*lines 2, 12/s,
  );
  expect(warnings.join()).not.toMatch(/ticket/i);
});

function write(total, respond) {
  const scheduler = new Scheduler({ concurrency: 1, maxCost: 20, timeout: 5, signal: new AbortController().signal });
  return askForRows(
    {},
    total,
    ['Request 0'],
    createWriter({ scheduler, executor: { ask: async () => ({ reply: '', ...respond() }) } }),
  );
}
const written = (from) => ({
  structured: { rows: Array.from({ length: 20 }, (_, at) => ({ input: `request ${from + at}`, expect: 'Helps.' })) },
});

test('the writer is asked until there are enough different rows', async () => {
  let calls = 0;
  const { rows } = await write(45, () => written(15 * calls++));
  expect(rows.map(({ input }) => input)).toEqual(Array.from({ length: 45 }, (_, at) => `request ${at + 1}`));
  await expect(write(45, () => written(0))).rejects.toThrow('repeats itself after 19 of 45');
});

test.each([{ structured: {}, reply: 'a secret' }, { fault: { cause: 'failed', message: 'a secret' } }])(
  "the writer's reply is in no error",
  (step) =>
    expect(write(5, () => step)).rejects.toThrow(/^The model gave no usable rows \(failed\)\.\nNothing changed/),
);
