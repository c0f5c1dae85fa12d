// Figures in words, the same in every view.

import type { Usage } from '../backends/backend.ts';
import type { Setting } from '../evals/policy/cases.ts';
import type { Choices } from '../evals/results/choice.ts';
import type { EveryTime } from '../evals/results/every-time.ts';
import type { Rate } from '../evals/results/statistics.ts';
import { type BaselineComparison, hasFewCases } from '../evals/validation/baseline.ts';
import { count } from '../workspace/text.ts';

/** In cents, with more digits only where a small amount has them: $0.15, $0.07, $0.014. */
export function dollars(amount: number): string {
  if (amount <= 0 || amount >= 0.1) return `$${amount.toFixed(2)}`;
  return `$${Number(amount.toPrecision(2))
    .toFixed(6)
    .replace(/0{1,4}$/, '')}`;
}

/** Where the price is not known, the tokens stand in its place. */
export function describeCost({ costUsd, inputTokens, outputTokens }: Usage, costKnown: boolean): string {
  return costKnown ? dollars(costUsd) : `${groupDigits(inputTokens + outputTokens)} tokens`;
}

export function describeSpent(usage: Usage, costKnown: boolean, calls: number): string {
  return `Cost: ${costKnown ? '' : 'unknown. '}${describeCost(usage, costKnown)} in ${count(calls, 'call')}`;
}

/** Rounded down, so that 84.96% does not read as meeting a goal of 85. */
export function describeShare(share: number): string {
  return `${Math.floor(share * 1000 + 1e-6) / 10}%`;
}

/** For where the goal is not at hand: 84.6 must not read as meeting a goal of 85, nor 199 of 200 as all. */
export const floorToHundred = (share: number): number => Math.floor(share * 100 + 1e-9);

/** The nearest whole number in 100, but never rounded up to the goal, or to all 100. */
export function roundToHundred(share: number, goal = 100): number {
  const exact = share * 100 + 1e-9;
  const nearest = Math.round(exact);
  return [goal, 100].some((bar) => exact < bar && nearest >= bar) ? Math.floor(exact) : nearest;
}

/** The 95% interval, in 100. Both ends are rounded down. */
export function describeLikelyRange({ low, high }: Pick<Rate, 'low' | 'high'>): string {
  return `very likely ${floorToHundred(low)} to ${floorToHundred(high)}`;
}

/** With no interval or percentage: the builder has seen these cases, so this is no measure of accuracy. */
export function describeRate({ passed, total }: Rate): string {
  return total === 0 ? 'no case has a result' : `${passed} of ${total} cases passed their checks`;
}

export function describeConclusion(baseline: BaselineComparison): string {
  if (baseline.conclusion !== 'unclear') return `${baseline.conclusion} than the baseline`;
  return hasFewCases(baseline) ? 'too few cases to tell' : 'no clear difference from the baseline';
}

/** To follow a sentence. */
export function describeOdds(p: number): string {
  const odds = p < 0.01 ? 'under 1' : Math.round(p * 100);
  return p < 1 ? `. Two equal agents would differ this much in ${odds} of 100 runs` : '';
}

export function describeComparison(baseline: BaselineComparison): string {
  const { wins, losses, ties, p } = baseline;
  return `${wins} won, ${losses} lost, ${ties} tied: ${describeConclusion(baseline)}${describeOdds(p)}`;
}

/** To follow the suite's comparison, which would otherwise seem to contradict the exam's. */
export const EXAM_DECIDES = "The exam's comparison is the one to go by.";

export function describeChoices({ chosenAndRight, chosenAndWrong, notChosen }: Choices, unit: string): string {
  const total = count(chosenAndRight + chosenAndWrong + notChosen, unit);
  return `Of ${total}: ${chosenAndRight} chosen and right, ${chosenAndWrong} chosen and wrong, ${notChosen} not chosen`;
}

export function describeSetting({ model, userModel, defaultEndpoint }: Setting): string {
  return `${model ?? 'another model'}${defaultEndpoint ? '' : ' at a custom endpoint'}${userModel ? ` with ${userModel} as the user` : ''}`;
}

/** As in 12,345. The first `toLocaleString` takes as long as starting Node does. */
export function groupDigits(amount: number): string {
  return String(Math.round(amount)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function describeEveryTime({ trials, passed, total, single }: EveryTime): string {
  const times = `${single.total > trials * total ? 'at least ' : ''}${trials} trials each`;
  return `Passed every time, in ${times}: ${passed} of ${count(total, 'case')}. Single trials: ${single.passed} of ${single.total}.`;
}
