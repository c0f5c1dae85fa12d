import { expect, test } from 'vitest';
import { lowerMedian, signTest, wilson } from '../../scripts/evals/statistics.ts';
import { verdictOf } from '../../scripts/evals/verdict.ts';

const cases = (amount, keys = {}) =>
  Array.from({ length: amount }, (_, id) => ({
    id: `c${id}`,
    kind: 'representative',
    missing: 0,
    failures: [],
    scores: { correctness: 5, tone: 5 },
    ...keys,
  }));
const low = { scores: { correctness: 5, tone: 2 } };
const fair = { scores: { correctness: 3, tone: 5 } };

test.for([
  ['80% score 3 or more', 2, [cases(8), cases(2, low)], 'ship'],
  ['70% do', 2, [cases(7), cases(3, low)], 'no-ship'],
  ['only edge cases score low', 2, [cases(5), cases(5, { ...low, kind: 'edge' })], 'ship'],
  ['one hard check fails in an edge case', 1, [cases(9), cases(1, { kind: 'edge', failures: ['x'] })], 'no-ship'],
  ['a trial is missing', 1, [cases(4), cases(1, { missing: 1, scores: {} })], 'incomplete'],
  ['one is missing and one failed', 1, [cases(1, { missing: 1 }), cases(1, { failures: ['x'] })], 'no-ship'],
  ['90% score 4 on correctness', 3, [cases(9), cases(1, fair)], 'ship'],
  ['80% score 4 on correctness', 3, [cases(8), cases(2, fair)], 'no-ship'],
  ['80% score 4 on correctness', 2, [cases(8), cases(2, fair)], 'ship'],
])('when %s, at Tier %i', ([, tier, groups, verdict]) => {
  expect(verdictOf(groups.flat(), tier).verdict).toBe(verdict);
});

test.for([
  [8, 10, 0.4902, 0.9433],
  [10, 10, 0.7225, 1],
  [0, 5, 0, 0.4345],
])('the Wilson interval of %i in %i', ([passed, total, low, high]) => {
  expect(wilson(passed, total)).toMatchObject({ low: expect.closeTo(low, 3), high: expect.closeTo(high, 3) });
});

test('the sign test is exact and two-sided', () => {
  expect([signTest(5, 0), signTest(0, 6), signTest(9, 1), signTest(3, 3), signTest(0, 0)]).toEqual([
    2 / 32,
    2 / 64,
    22 / 1024,
    1,
    1,
  ]);
});

test('a tie between two trials takes the lower score', () => {
  expect([lowerMedian([5, 2]), lowerMedian([5, 1, 4]), lowerMedian([])]).toEqual([2, 4, undefined]);
});
