import type { CaseResult } from '../policy/cases.ts';

/** pass^k. A user meets one trial at a time, so a case that mostly passes still lets some of them down. */
export interface EveryTime {
  /** The fewest trials that one of these cases has. */
  trials: number;
  /** Of `total` cases, those that passed in all their trials. */
  passed: number;
  total: number;
  /** The same trials, counted one by one. */
  single: { passed: number; total: number };
}

/** Over the cases that have a result and several trials. */
export function countEveryTime(cases: CaseResult[]): EveryTime | undefined {
  const repeated = cases.filter(({ status, trials }) => status !== 'incomplete' && trials.length > 1);
  if (repeated.length === 0) return undefined;
  const tally = (results: { status: string }[]): EveryTime['single'] => ({
    passed: results.filter(({ status }) => status === 'passed').length,
    total: results.length,
  });
  return {
    trials: Math.min(...repeated.map(({ trials }) => trials.length)),
    ...tally(repeated),
    single: tally(repeated.flatMap(({ trials }) => trials)),
  };
}
