import type { Usage } from '../../backends/backend.ts';
import type { Comparison } from './comparison.ts';
import type { Rate } from './statistics.ts';

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.095 ? 4 : 2)}`;
}

/** Where the price is not known, the tokens stand in its place. */
export function describeCost({ costUsd, inputTokens, outputTokens }: Usage, costKnown: boolean): string {
  return costKnown ? dollars(costUsd) : `${(inputTokens + outputTokens).toLocaleString('en')} tokens`;
}

/** With no interval or percentage: the builder has seen these cases, so this is no measure of accuracy. */
export function describeRate({ passed, total }: Rate): string {
  return total === 0 ? 'no case has a result' : `${passed} of ${total} cases passed their hard checks`;
}

export function describeComparison({ wins, losses, ties, p, conclusion }: Comparison): string {
  const odds = p < 0.01 ? 'under 1' : Math.round(p * 100);
  const chance = p < 1 ? `. Two equal agents would differ this much in ${odds} of 100 runs` : '';
  return `${wins} won, ${losses} lost, ${ties} tied: ${conclusion}${chance}`;
}
