import { InvalidArgumentError } from 'commander';
import { describeRange, isInRange, isShard, type NumberRange, RANGES } from '../workspace/options.ts';

export function within(range: NumberRange): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (isInRange(value, range)) return value;
    throw new InvalidArgumentError(`Give ${describeRange(range)}.`);
  };
}

export const between = (least: number, most: number): ((text: string) => number) => within({ least, most });

export function parseShard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (isShard({ index, count })) return { index, count };
  throw new InvalidArgumentError(`Give K/N, such as 2/4, with K from 1 to N and N up to ${RANGES.shards.most}.`);
}

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];
export const idList = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',')];
