import { InvalidArgumentError } from 'commander';
import type { Shard } from '../evals/shards.ts';

const MOST_SHARDS = 1000;

export function between(least: number, most: number, { whole = true } = {}): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${whole ? 'whole ' : ''}number from ${least} to ${most}.`);
  };
}

export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Give K/N, such as 2/4, with K from 1 to N and N up to ${MOST_SHARDS}.`);
}

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];
export const idList = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.toLowerCase().split(','),
];
