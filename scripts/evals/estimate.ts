import type { CostEstimate } from '../public/results.ts';
import type { CaseSummary } from '../workspace/evidence.ts';
import type { Job } from './plan.ts';
import { meanIfAny } from './results/statistics.ts';
import { countMostTurns, countMostUserCalls } from './turns.ts';
import type { TrialContext } from './types.ts';

export function addEstimates(parts: CostEstimate[]): CostEstimate {
  const sum = (key: keyof CostEstimate): number => parts.reduce((total, part) => total + part[key], 0);
  return { calls: sum('calls'), costUsd: sum('costUsd'), unpriced: sum('unpriced') };
}

const meanPrice = (prices: number[]): number | undefined => meanIfAny(prices.filter((price) => price > 0));

const priceTrials = (contexts: TrialContext[]): number | undefined =>
  meanPrice(contexts.map(({ trial }) => trial.usage.costUsd + (trial.user?.usage.costUsd ?? 0)));

const priceJudging = (contexts: TrialContext[]): number | undefined =>
  meanPrice(contexts.map(({ grades }) => grades.reduce((sum, { usage }) => sum + (usage?.costUsd ?? 0), 0)));

/**
 * A trial is priced by the stored ones of its case, on whatever model, or else by the agent's others, or else by the
 * cases of its last verdict. A judge that has no price of its own is taken to cost as much as a trial.
 */
export function estimateCost(jobs: Job[], lastCases: CaseSummary[]): CostEstimate {
  const stored = [...new Set(jobs.flatMap(({ cell }) => cell.contexts))];
  const usualTrial = priceTrials(stored) ?? meanPrice(lastCases.map(({ costUsd }) => costUsd));
  const usualJudging = priceJudging(stored) ?? usualTrial;
  return addEstimates(
    jobs.flatMap(({ cell: { variant, testCase, contexts }, context, needsJudge }) => {
      const charge = (calls: number, price: number | undefined): CostEstimate =>
        variant.costKnown && price !== undefined
          ? { calls, costUsd: price, unpriced: 0 }
          : { calls, costUsd: 0, unpriced: calls };
      const turns = countMostTurns(testCase) + countMostUserCalls(testCase);
      return [
        ...(context ? [] : [charge(turns, priceTrials(contexts) ?? usualTrial)]),
        ...(needsJudge ? [charge(1, usualJudging)] : []),
      ];
    }),
  );
}
