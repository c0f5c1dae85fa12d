import type { Usage } from '../../backends/backend.ts';
import type { Comparison } from './comparison.ts';
import type { Rate } from './statistics.ts';

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.095 ? 4 : 2)}`;
}

/** Where the price is not known, the tokens stand in its place. */
export function describeCost({ costUsd, inputTokens, outputTokens }: Usage, costKnown: boolean): string {
  return costKnown ? dollars(costUsd) : `${(inputTokens + outputTokens).toLocaleString('en')} tokens`;
}

export function describeInterval({ low, high }: Rate): string {
  return `95% interval ${percent(low)} to ${percent(high)}`;
}

export function describeRate(rate: Rate): string {
  if (rate.total === 0) return 'no case has a result';
  return `${rate.passed} of ${rate.total} cases passed (${describeInterval(rate)})`;
}

export function describeComparison({ wins, losses, ties, p, conclusion }: Comparison): string {
  return `${wins} won, ${losses} lost, ${ties} tied: ${conclusion} (sign test, p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`})`;
}
