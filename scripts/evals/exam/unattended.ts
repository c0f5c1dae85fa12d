// How much of the exam needs no person, and how the vote of the nearest rows does with no model at all.
import { compareTwo, type Difference } from '../results/paired.ts';
import { type Rate, wilson } from '../results/statistics.ts';
import type { RowResult } from './results.ts';

/** An agent has these when it looks up rows that have labels. */
export interface UnattendedFigures {
  /** The rows whose answer agrees with the vote. `share` says how many of all the rows they are. */
  unattended: Rate & { share: Rate };
  /** The rows that need a person. */
  flagged: Rate;
  /** The share that the vote alone gets right. */
  withoutModel: number;
  /** The same, against the agent. The wins and the conclusion are the agent's. */
  vote: Rate & Pick<Difference, 'p' | 'conclusion' | 'moreRows'> & { wins: number; losses: number };
}

const rate = (rows: { passed: boolean }[]): Rate => wilson(rows.filter(({ passed }) => passed).length, rows.length);

export function summariseVotes(all: RowResult[]): UnattendedFigures | undefined {
  const rows = all.filter(({ vote }) => vote);
  if (rows.length === 0) return undefined;
  const unattended = rows.filter(({ vote }) => !vote?.needsPerson);
  const votes = rows.map(({ id, vote }) => ({ id, passed: vote?.passed === true }));
  const alone = rate(votes);
  const { fixed, broken, p, conclusion, moreRows } = compareTwo(votes, rows);
  return {
    unattended: { ...rate(unattended), share: wilson(unattended.length, rows.length) },
    flagged: rate(rows.filter(({ vote }) => vote?.needsPerson)),
    withoutModel: alone.passed / alone.total,
    vote: { ...alone, wins: fixed.length, losses: broken.length, p, conclusion, moreRows },
  };
}
