// One way to say whether a version is better or worse than another, for compare, tune, validate and deliver.
import { clip, count } from '../../workspace/text.ts';
import { mean, normalQuantile, signTest } from './statistics.ts';

const SIGNIFICANT = 0.05;
/** The advice on more rows aims at a difference of at least this share, found four times in five. */
const SMALLEST_DIFFERENCE = 0.05;
const POWER = 0.8;

/** How one version did on one case or row. */
export interface TaskResult {
  id: string;
  passed: boolean;
  /** The mean over dimensions, or 0 where nothing is scored. */
  score: number;
}

export interface Difference {
  /** The tasks that have a result on both sides. */
  total: number;
  fixed: string[];
  broken: string[];
  /** Those that passed or failed on both sides, with another score. */
  scoredHigher: string[];
  scoredLower: string[];
  /** Of a two-sided sign test, corrected for the number of comparisons. */
  p: number;
  conclusion: 'better' | 'worse' | 'unclear';
  /** When unclear: about how many more tasks would tell. With 0, these were enough to show the smallest difference. */
  moreRows?: number;
}

type Tally = Omit<Difference, 'p' | 'conclusion'>;

export const countWins = ({ fixed, scoredHigher }: Tally): number => fixed.length + scoredHigher.length;
export const countLosses = ({ broken, scoredLower }: Tally): number => broken.length + scoredLower.length;

export function tallyChanges(before: TaskResult[], after: TaskResult[]): Tally {
  const earlier = new Map(before.map((result) => [result.id, result]));
  const pairs = after.flatMap((now) => {
    const then = earlier.get(now.id);
    return then
      ? [
          {
            id: now.id,
            pass: Number(now.passed) - Number(then.passed),
            score: then.score && now.score && now.score - then.score,
          },
        ]
      : [];
  });
  const list = (isOne: (pair: (typeof pairs)[number]) => boolean): string[] => pairs.filter(isOne).map(({ id }) => id);
  return {
    total: pairs.length,
    fixed: list(({ pass }) => pass > 0),
    broken: list(({ pass }) => pass < 0),
    scoredHigher: list(({ pass, score }) => pass === 0 && score > 0),
    scoredLower: list(({ pass, score }) => pass === 0 && score < 0),
  };
}

const isSmall = (tally: Tally): boolean =>
  Math.abs(countWins(tally) - countLosses(tally)) < SMALLEST_DIFFERENCE * tally.total;

/** The usual sample size for a paired test, at the difference that was seen. */
function estimateMoreRows(tally: Tally, comparisons: number): number {
  const [wins, losses, total] = [countWins(tally), countLosses(tally), tally.total || 1];
  const difference = Math.max(Math.abs(wins - losses) / total, SMALLEST_DIFFERENCE);
  const changed = Math.max((wins + losses) / total, difference);
  const z = normalQuantile(1 - SIGNIFICANT / comparisons / 2) + normalQuantile(POWER);
  const more = Math.ceil((z ** 2 * changed) / difference ** 2 - tally.total);
  return more <= 0 && isSmall(tally) ? 0 : Math.max(5, Number(more.toPrecision(2)));
}

/** Each of `others` against `reference`. Holm's correction keeps the chance of any false claim at 5%. */
export function compareVersions(reference: TaskResult[], others: TaskResult[][]): Difference[] {
  const tallies = others.map((other) => tallyChanges(reference, other));
  const raw = tallies.map((tally) => signTest(countWins(tally), countLosses(tally)));
  const ascending = raw.toSorted((a, b) => a - b);
  return tallies.map((tally, index) => {
    const upTo = ascending.slice(0, ascending.indexOf(raw[index] as number) + 1);
    const p = Math.min(1, Math.max(...upTo.map((value, rank) => value * (raw.length - rank))));
    if (p < SIGNIFICANT) return { ...tally, p, conclusion: countWins(tally) > countLosses(tally) ? 'better' : 'worse' };
    return { ...tally, p, conclusion: 'unclear', moreRows: estimateMoreRows(tally, raw.length) };
  });
}

export function computePassShare(results: TaskResult[]): number {
  return mean(results.map(({ passed }) => Number(passed)));
}

function adviseOnRows(difference: Difference, noun: string): string {
  const { moreRows } = difference;
  const smallest = `a difference of ${SMALLEST_DIFFERENCE * 100} points`;
  if (moreRows === undefined) return '';
  if (moreRows === 0) return ` With this many ${noun}s, ${smallest} would most likely have shown.`;
  return ` About ${moreRows} more ${noun}s would tell${isSmall(difference) ? ` ${smallest}` : ''}.`;
}

/** For example: `worse. Of 40 tasks, 1 fixed (a), 9 broken (b, c, …)`. */
export function describeDifference(difference: Difference, noun: string, name = (id: string): string => id): string {
  const { total, fixed, broken, scoredHigher, scoredLower, conclusion } = difference;
  if (total === 0) return `unclear, since no ${noun} has a result on both sides.`;
  const parts = Object.entries({ fixed, broken, 'scored higher': scoredHigher, 'scored lower': scoredLower }).flatMap(
    ([word, ids]) => (ids.length > 0 ? [`${ids.length} ${word} (${clip(ids.map(name).join(', '), 160)})`] : []),
  );
  const lead = countWins(difference) - countLosses(difference);
  const leaning = conclusion === 'unclear' && lead !== 0 ? `, leaning ${lead > 0 ? 'better' : 'worse'}` : '';
  return `${conclusion}${leaning}. Of ${count(total, noun)}, ${parts.join(', ') || 'none changed'}.${adviseOnRows(difference, noun)}`;
}
