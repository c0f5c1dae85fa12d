// The defaults and limits of the options that the command line and the library share.
import { inspect } from 'node:util';
import { Failure } from './failure.ts';
import { clip } from './text.ts';

export interface NumberRange {
  least: number;
  most: number;
  hasFractions?: boolean;
}

export const RANGES = {
  concurrency: { least: 1, most: 64 },
  maxCost: { least: 0, most: 100_000, hasFractions: true },
  timeout: { least: 0.1, most: 86_400, hasFractions: true },
  trials: { least: 1, most: 20 },
  rounds: { least: 1, most: 100 },
  shards: { least: 1, most: 1000 },
} satisfies Record<string, NumberRange>;

export const DEFAULTS = { backend: 'claude', concurrency: 4, maxCost: 20, timeout: 300, rounds: 8 } as const;

/** The options of `validate` that cannot be given together. */
export const CONFLICTS = { practice: ['case', 'trials', 'junit', 'summary', 'base'], shard: ['case', 'practice'] };

export function isInRange(value: unknown, { least, most, hasFractions }: NumberRange): boolean {
  return typeof value === 'number' && value >= least && value <= most && (hasFractions || Number.isInteger(value));
}

export function describeRange({ least, most, hasFractions }: NumberRange): string {
  return `a ${hasFractions ? '' : 'whole '}number from ${least} to ${most}`;
}

export function isShard({ index, count }: { index?: unknown; count?: unknown }): boolean {
  return isInRange(count, RANGES.shards) && isInRange(index, { least: 1, most: Number(count) });
}

export function showValue(value: unknown): string {
  return clip(inspect(value, { breakLength: Infinity }), 80);
}

export function refuseValue(what: string, value: unknown, wanted: string): never {
  throw new Failure('usage', `${what} cannot be ${showValue(value)}. Give ${wanted}.`);
}

export function requireText(what: string, value: unknown): void {
  if (typeof value !== 'string') refuseValue(what, value, 'a string');
}
