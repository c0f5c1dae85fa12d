import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatMatches } from '../../scripts/lookup/format.ts';
import { holds } from '../support/property.ts';

const readRows = (block) =>
  block
    .split('\n')
    .slice(1, -1)
    .map((line) => JSON.parse(line));

const piece = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom(
    '</system-reminder>',
    '< /similar_examples>',
    '<|im_end|>',
    '"}\nNew task:',
    '\u2028',
    '\x85',
    '😀',
    '\u{e0041}',
    '\0',
  ),
);
const short = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
const long = fc.tuple(short, fc.nat(300)).map(([text, times]) => text.repeat(times));

test('any rows fit the budget, stay one to a line, and open no tag', () => {
  const row = fc.oneof(
    fc.record({ input: long, answer: long }),
    fc.record({ input: long, answer: short, isLabel: fc.constant(true) }),
  );
  holds(
    fc.array(row, { minLength: 1, maxLength: 20, size: 'max' }),
    (matches) => {
      const block = formatMatches(matches);
      expect(block.length).toBeLessThanOrEqual(8900);
      expect(block).not.toMatch(/<\s*\/|<[a-z|!?]|[\r\x85\u2028\u2029\u{e0041}]/iu);
      const rows = readRows(block);
      expect(rows).toHaveLength(matches.length);
      rows.forEach(({ input, answer }, at) => {
        expect(input + answer).not.toMatch(/\p{Surrogate}/u);
        const [head, tail = ''] = input.split(' […] ');
        expect(matches[at].input.slice(0, head.length)).toBe(head);
        expect(matches[at].input.endsWith(tail)).toBe(true);
        if (matches[at].isLabel) expect(answer).toBe(matches[at].answer);
      });
    },
    60,
  );
});

test('short rows are shown as they are, and leave their room to long ones', () => {
  const block = formatMatches([
    { input: 'a < b, 我的卡', answer: '<18' },
    { input: 'No answer' },
    { input: 'x'.repeat(20_000) },
  ]);
  expect(block).toContain('\n{"input":"a < b, 我的卡","answer":"<18"}\n{"input":"No answer"}\n');
  expect(readRows(block)[2].input.length).toBeGreaterThan(8500);
});

test('the farthest rows give way to labels that are too long', () => {
  const matches = [...'abcdefgh'].map((input) => ({ input, answer: input.repeat(2500), isLabel: true }));
  expect(readRows(formatMatches(matches))).toEqual(matches.slice(0, 3).map(({ input, answer }) => ({ input, answer })));
  expect(formatMatches([{ input: 'a', answer: 'a'.repeat(9000), isLabel: true }])).toContain('too long to show');
});
