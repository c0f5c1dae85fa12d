import { InvalidArgumentError } from 'commander';

export function between(least: number, most: number, { whole = true } = {}): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${whole ? 'whole ' : ''}number from ${least} to ${most}.`);
  };
}

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];
export const idList = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.toLowerCase().split(','),
];
