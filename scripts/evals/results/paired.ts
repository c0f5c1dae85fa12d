// The one test of whether a version is better than another: for the baseline, compare, tune and "since it shipped".
import { normalQuantile, signTest } from './statistics.ts';

const SIGNIFICANT = 0.05;
/** The advice on more rows aims at a difference of at least this share, found four times in five. */
export const SMALLEST_DIFFERENCE = 0.05;
const POWER = 0.8;

/** How one version did on one case or row. */
export interface TaskResult {
  id: string;
  /** A number is the share of its trials that passed. */
  passed: boolean | number;
  /** The mean over dimensions, which breaks a tie. */
  score?: number;
  brokenGates?: string[];
}

export interface GateChange {
  gate: string;
  task: string;
}

/** What changed from a reference to another version, by the ids of the tasks. */
export interface Tally {
  /** The tasks that have a result on both sides. */
  total: number;
  fixed: string[];
  broken: string[];
  /** Those that passed or failed on both sides, with another score. */
  scoredHigher: string[];
  scoredLower: string[];
  /** Gates that only the other version breaks on a task, and those that only the reference does. */
  gatesBroken: GateChange[];
  gatesFixed: GateChange[];
}

export interface Difference extends Tally {
  /** Of a two-sided sign test, corrected for the number of comparisons. */
  p: number;
  conclusion: 'better' | 'worse' | 'unclear';
  /** When unclear: about how many more tasks would tell. With 0, these were enough to show the smallest difference. */
  moreRows?: number;
}

export const countWins = ({ fixed, scoredHigher }: Tally): number => fixed.length + scoredHigher.length;
export const countLosses = ({ broken, scoredLower }: Tally): number => broken.length + scoredLower.length;

function listGatesOnlyIn(result: TaskResult, other: TaskResult): GateChange[] {
  const gates = (result.brokenGates ?? []).filter((gate) => !other.brokenGates?.includes(gate));
  return gates.map((gate) => ({ gate, task: result.id }));
}

function tallyChanges(reference: TaskResult[], other: TaskResult[]): Tally {
  const byId = new Map(reference.map((result) => [result.id, result]));
  const pairs = other.flatMap((after) => {
    const before = byId.get(after.id);
    if (!before) return [];
    const score = before.score === undefined || after.score === undefined ? 0 : after.score - before.score;
    return [{ before, after, pass: Number(after.passed) - Number(before.passed), score }];
  });
  const list = (isOne: (pair: (typeof pairs)[number]) => boolean): string[] =>
    pairs.filter(isOne).map(({ after }) => after.id);
  return {
    total: pairs.length,
    fixed: list(({ pass }) => pass > 0),
    broken: list(({ pass }) => pass < 0),
    scoredHigher: list(({ pass, score }) => pass === 0 && score > 0),
    scoredLower: list(({ pass, score }) => pass === 0 && score < 0),
    gatesBroken: pairs.flatMap(({ before, after }) => listGatesOnlyIn(after, before)),
    gatesFixed: pairs.flatMap(({ before, after }) => listGatesOnlyIn(before, after)),
  };
}

export function isSmall(tally: Tally): boolean {
  return Math.abs(countWins(tally) - countLosses(tally)) < SMALLEST_DIFFERENCE * tally.total;
}

/** The usual sample size for a paired test, at the difference that was seen. */
function estimateMoreRows(tally: Tally, comparisons: number): number {
  const total = tally.total || 1;
  const difference = Math.max(Math.abs(countWins(tally) - countLosses(tally)) / total, SMALLEST_DIFFERENCE);
  const changed = Math.max((countWins(tally) + countLosses(tally)) / total, difference);
  const z = normalQuantile(1 - SIGNIFICANT / comparisons / 2) + normalQuantile(POWER);
  const more = Math.ceil((z ** 2 * changed) / difference ** 2 - tally.total);
  return more <= 0 && isSmall(tally) ? 0 : Math.max(5, Number(more.toPrecision(2)));
}

export function concludeFromTest(lead: number, p: number, level = SIGNIFICANT): Difference['conclusion'] {
  if (p >= level) return 'unclear';
  return lead > 0 ? 'better' : 'worse';
}

/** A broken gate outranks any gain. Where each side breaks one that the other keeps, neither is better. */
function concludeFromGates({ gatesBroken, gatesFixed }: Tally): Difference['conclusion'] | undefined {
  if (gatesBroken.length > 0) return gatesFixed.length > 0 ? 'unclear' : 'worse';
  return gatesFixed.length > 0 ? 'better' : undefined;
}

/** Each of `others` against `reference`. Holm's correction keeps the chance of any false claim at 5%. */
export function compareVersions(reference: TaskResult[], others: TaskResult[][]): Difference[] {
  const tallies = others.map((other) => tallyChanges(reference, other));
  const raw = tallies.map((tally) => signTest(countWins(tally), countLosses(tally)));
  const ascending = raw.toSorted((a, b) => a - b);
  return tallies.map((tally, index) => {
    const upTo = ascending.slice(0, ascending.indexOf(raw[index] as number) + 1);
    const p = Math.min(1, Math.max(...upTo.map((value, rank) => value * (raw.length - rank))));
    const byGates = concludeFromGates(tally);
    const conclusion = byGates ?? concludeFromTest(countWins(tally) - countLosses(tally), p);
    const needsRows = conclusion === 'unclear' && !byGates;
    return { ...tally, p, conclusion, moreRows: needsRows ? estimateMoreRows(tally, raw.length) : undefined };
  });
}

export function compareTwo(before: TaskResult[], after: TaskResult[]): Difference {
  return compareVersions(before, [after])[0] as Difference;
}

/** The same difference, said of the reference. */
export function reverseDifference(difference: Difference): Difference {
  return {
    ...difference,
    fixed: difference.broken,
    broken: difference.fixed,
    scoredHigher: difference.scoredLower,
    scoredLower: difference.scoredHigher,
    gatesBroken: difference.gatesFixed,
    gatesFixed: difference.gatesBroken,
    conclusion: ({ better: 'worse', worse: 'better', unclear: 'unclear' } as const)[difference.conclusion],
  };
}
