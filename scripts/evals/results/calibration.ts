// Corrects a judge's rate by the user's marks on a random part of the same rows.
import { wilson } from './statistics.ts';

/** The rows to which the judge gave one verdict, how many of them the user marked, and how many as good. */
export interface Stratum {
  rows: number;
  marked: number;
  good: number;
}

export interface Strata {
  passes: Stratum;
  failures: Stratum;
  /** The rows that code failed. They stay wrong, whatever their mark. */
  wrong: number;
}

export interface MarkedRow {
  passed: boolean;
  /** A check that code decides failed, or the agent gave no answer. */
  failedByCode?: boolean;
  mark?: 'good' | 'bad';
}

export interface Agreement {
  marks: number;
  agreed: number;
  /** The judge passed these and the user did not, and the other way round. */
  tooLenient: number;
  tooHarsh: number;
}

export interface CorrectedRate extends Agreement {
  /** The share of new work that the user would call good, with its 95% interval. */
  rate: number;
  low: number;
  high: number;
}

export function countStrata(rows: MarkedRow[]): Strata {
  const judged = rows.filter(({ failedByCode }) => !failedByCode);
  const tally = (same: MarkedRow[]): Stratum => ({
    rows: same.length,
    marked: same.filter(({ mark }) => mark).length,
    good: same.filter(({ mark }) => mark === 'good').length,
  });
  return {
    passes: tally(judged.filter(({ passed }) => passed)),
    failures: tally(judged.filter(({ passed }) => !passed)),
    wrong: rows.length - judged.length,
  };
}

export function countAgreement({ passes, failures }: Strata): Agreement {
  const tooLenient = passes.marked - passes.good;
  const tooHarsh = failures.good;
  const marks = passes.marked + failures.marked;
  return { marks, agreed: marks - tooLenient - tooHarsh, tooLenient, tooHarsh };
}

/**
 * The rate's posterior mean, and how many rows, all marked, would tell as much.
 * Each stratum's share has a Beta(½, ½) posterior. The strata's sizes
 * are uncertain too, since new work will split otherwise than these rows did.
 */
function computePosterior(strata: Stratum[], total: number): { mean: number; size: number } {
  let mean = 0;
  let meanSquare = 0;
  let ofShares = 0;
  for (const { rows, marked, good } of strata) {
    const weight = rows / total;
    const share = (good + 0.5) / (marked + 1);
    const variance = (share * (1 - share)) / (marked + 2);
    mean += weight * share;
    meanSquare += weight * (share ** 2 + variance);
    ofShares += weight ** 2 * variance;
  }
  const ofSizes = (meanSquare - mean ** 2 - ofShares) / (total + 1);
  return { mean, size: Math.max(1, Math.min(total, (mean * (1 - mean)) / (ofShares + ofSizes) - 1)) };
}

/** The user's pass rate among the judge's passes and among its failures, weighted by the size of each. */
export function correctRate(strata: Strata): CorrectedRate {
  const { passes, failures, wrong } = strata;
  const total = passes.rows + failures.rows + wrong;
  const agreement = countAgreement(strata);
  if (total === wrong) return { ...agreement, rate: 0, low: 0, high: wilson(0, total).high };
  // Where no mark fell, a failure stays one and a pass is in doubt, so that having no marks lifts nothing.
  const estimate = ({ rows, marked, good }: Stratum, unmarked: number): number =>
    marked > 0 ? (rows * good) / marked : rows * unmarked;
  const [ofPasses, ofFailures] = [estimate(passes, 0.5), estimate(failures, 0)];
  const rate = (ofPasses + ofFailures) / total;
  const { mean, size } = computePosterior([passes, failures], total);
  // Half a row either way, since few marks move the rate in steps, and the interval would miss too often near 100%.
  const { low } = wilson(Math.max(0, rate * size - 0.5), size);
  const { high } = wilson(Math.min(size, Math.max(rate, mean) * size + 0.5), size);
  // A small stratum gets few marks or none, so the interval also spans all that either one's own marks leave open.
  const reach = (end: 'low' | 'high'): number[] => [
    (passes.rows * wilson(passes.good, passes.marked)[end] + ofFailures) / total,
    (ofPasses + failures.rows * wilson(failures.good, failures.marked)[end]) / total,
  ];
  return { ...agreement, rate, low: Math.min(low, ...reach('low')), high: Math.max(high, ...reach('high')) };
}
