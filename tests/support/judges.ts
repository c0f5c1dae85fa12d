// Simulated exams in which the truth is known, to see how often an interval holds it.
import { correctRate, countStrata } from '../../scripts/evals/results/calibration.ts';
import { wilson } from '../../scripts/evals/results/statistics.ts';

/** Park and Miller's generator, so that a figure repeats. */
export function createRandom(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** `draw` gives a row as `{ isGood, passed, failedByCode }`. The figures are means over the exams. */
export function simulateExams({ draw, truth, rows, marks, exams }) {
  const sums = { judged: 0, corrected: 0, judgeHolds: 0, correctedHolds: 0, width: 0 };
  const holds = ({ low, high }) => Number(low <= truth && truth <= high);
  for (let exam = 0; exam < exams; exam++) {
    let left = marks;
    const drawn = Array.from({ length: rows }, () => {
      const { isGood, passed, failedByCode } = draw();
      return { passed, failedByCode, mark: !failedByCode && left-- > 0 ? (isGood ? 'good' : 'bad') : undefined };
    });
    const strata = countStrata(drawn);
    const corrected = correctRate(strata);
    sums.judged += strata.passes.rows / rows;
    sums.corrected += corrected.rate;
    sums.judgeHolds += holds(wilson(strata.passes.rows, rows));
    sums.correctedHolds += holds(corrected);
    sums.width += corrected.high - corrected.low;
  }
  return Object.fromEntries(Object.entries(sums).map(([name, sum]) => [name, sum / exams]));
}
