// The agent against the baseline, on the suite.
import type { CaseResult } from '../policy/cases.ts';
import { ignoreRulings, isUsable } from '../policy/trials.ts';
import { compareTwo, type Difference, type TaskResult } from '../results/paired.ts';
import { mean, meanIfAny } from '../results/statistics.ts';

/** With fewer cases than this, only a very large difference could show. */
const FEW_CASES = 30;

export interface BaselineComparison extends Pick<Difference, 'p' | 'conclusion'> {
  /** With the mean score of each side, or 0 where nothing is scored. */
  cases: { id: string; outcome: 'win' | 'loss' | 'tie'; agent: number; baseline: number }[];
  wins: number;
  losses: number;
  ties: number;
}

export function hasFewCases({ cases }: BaselineComparison): boolean {
  return cases.length < FEW_CASES;
}

/** Only finished trials on today's model: a baseline on another would flatter or wrong the agent. */
function toTaskResults(cases: CaseResult[]): TaskResult[] {
  return cases.flatMap(({ id, trials }) => {
    const usable = trials.filter(isUsable).map(ignoreRulings);
    if (usable.length === 0 || usable.some(({ isOpen }) => isOpen)) return [];
    const passed = mean(usable.map(({ status }) => Number(status === 'passed')));
    return { id, passed, score: meanIfAny(usable.flatMap(({ scores }) => scores.map(({ score }) => score))) };
  });
}

export function compareWithBaseline(agent: CaseResult[], baseline: CaseResult[]): BaselineComparison | undefined {
  const own = toTaskResults(agent);
  const others = new Map(toTaskResults(baseline).map((result) => [result.id, result]));
  const difference = compareTwo([...others.values()], own);
  if (difference.total === 0) return undefined;
  const won = new Set([...difference.fixed, ...difference.scoredHigher]);
  const lost = new Set([...difference.broken, ...difference.scoredLower]);
  const cases = own
    .filter(({ id }) => others.has(id))
    .map(({ id, score = 0 }): BaselineComparison['cases'][number] => ({
      id,
      outcome: won.has(id) ? 'win' : lost.has(id) ? 'loss' : 'tie',
      agent: score,
      baseline: others.get(id)?.score ?? 0,
    }));
  const { total, p, conclusion } = difference;
  return { cases, wins: won.size, losses: lost.size, ties: total - won.size - lost.size, p, conclusion };
}
