import fc from 'fast-check';
import { expect, test } from 'vitest';
import { correctRate } from '../../scripts/evals/results/calibration.ts';
import { createRandom, simulateExams } from '../support/judges.ts';
import { holds } from '../support/property.ts';

/** How often each passes a good reply, and a bad one. */
const JUDGES = { accurate: [0.95, 0.05], lenient: [0.98, 0.6], harsh: [0.7, 0.05], random: [0.5, 0.5] };

test.for(Object.keys(JUDGES))(
  'with a judge that is %s, the interval holds the truth in 93 of 100 exams or more',
  (name) => {
    const random = createRandom(25);
    const [onGood, onBad] = JUDGES[name];
    for (const truth of [0.5, 0.7, 0.85, 0.95, 0.98, 0.99])
      for (const [rows, marks, byCode] of [
        [20, 20, 0],
        [60, 20, 0],
        [100, 40, 0.04],
        [300, 40, 0],
      ]) {
        const draw = () => {
          const place = random();
          const isGood = place < truth;
          const failedByCode = !isGood && place > 1 - byCode;
          return { isGood, failedByCode, passed: !failedByCode && random() < (isGood ? onGood : onBad) };
        };
        const { correctedHolds, corrected, width } = simulateExams({ draw, truth, rows, marks, exams: 1000 });
        const setting = `${truth} on ${rows} rows`;
        expect(correctedHolds, setting).toBeGreaterThanOrEqual(0.93);
        expect(Math.abs(corrected - truth), setting).toBeLessThan(0.015);
        expect(width, setting).toBeLessThan(2.1 / Math.sqrt(marks));
      }
  },
);

test('each stratum counts by its size, and rows that code failed stay wrong', () => {
  const passes = { rows: 70, marked: 30, good: 27 };
  expect(correctRate({ passes, failures: { rows: 20, marked: 10, good: 5 }, wrong: 10 })).toMatchObject({
    marks: 40,
    agreed: 32,
    tooLenient: 3,
    tooHarsh: 5,
    rate: expect.closeTo(0.73),
  });
  expect(correctRate({ passes, failures: { rows: 30, marked: 0, good: 0 }, wrong: 0 }).rate).toBeCloseTo(0.63);
});

test('the rate always lies in its interval', () => {
  const stratum = fc
    .tuple(fc.nat(50), fc.nat(50), fc.nat(500))
    .map(([good, bad, rest]) => ({ rows: good + bad + rest, marked: good + bad, good }));
  holds(fc.record({ passes: stratum, failures: stratum, wrong: fc.nat(50) }), (strata) => {
    const { low, rate, high } = correctRate(strata);
    return low >= 0 && low <= rate + 1e-9 && rate <= high + 1e-9 && high <= 1;
  });
});
