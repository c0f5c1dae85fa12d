/** pass^k. A user meets one trial at a time, so a case that mostly passes still lets some of them down. */
export interface EveryTime {
  /** The fewest trials that a repeated case has. */
  trials: number;
  /** Of `total` cases, those that passed in all their trials. */
  passed: number;
  total: number;
  /** The same trials, counted one by one. */
  single: { passed: number; total: number };
}

interface Outcome {
  status: string;
}

/** Over the cases that have a result and several trials. One that failed counts even if it got no second trial. */
export function countEveryTime(cases: (Outcome & { trials: Outcome[] })[]): EveryTime | undefined {
  const repeated = cases.filter(({ status, trials }) => status !== 'incomplete' && trials.length > 1);
  if (repeated.length === 0) return undefined;
  const counted = cases.filter((result) => result.status === 'failed' || repeated.includes(result));
  const tally = (results: Outcome[]): EveryTime['single'] => ({
    passed: results.filter(({ status }) => status === 'passed').length,
    total: results.length,
  });
  return {
    trials: Math.min(...repeated.map(({ trials }) => trials.length)),
    ...tally(counted),
    single: tally(counted.flatMap(({ trials }) => trials)),
  };
}
