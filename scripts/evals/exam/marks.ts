import { foldText } from '../../checks/text.ts';
import { type Confusion, OTHER } from '../../formats/confusion.ts';
import { leastScore, type Tier } from '../../formats/tiers.ts';
import { type CaseResult, groupBy } from '../results/cases.ts';
import { isCurrent, type TrialResult } from '../results/trial.ts';

/** How one row went. */
export interface Mark {
  isRight: boolean;
  /** The trial that decides it. */
  result: TrialResult;
}

/** A row is right when all its checks pass and its scores, if it has any, meet the bar. Nothing, if it has no result. */
export function markRow({ allTrials }: CaseResult, tier: Tier): Mark | undefined {
  const current = allTrials.filter(isCurrent);
  const wrong = current.find(
    ({ status, scores }) =>
      status === 'failed' || scores.some(({ dimension, score }) => score < leastScore(tier, dimension)),
  );
  if (wrong) return { isRight: false, result: wrong };
  const right = current.find(({ status }) => status === 'passed');
  return right && { isRight: true, result: right };
}

export function readLastReply({ trial }: TrialResult): string {
  return trial.turns.at(-1)?.reply ?? '';
}

const fold = (text: string): string => foldText(text).trim().toLowerCase();

/** The label that a reply is, or the only one that it holds. A longer label hides a shorter one inside it. */
function findLabel(reply: string, labels: string[]): string | undefined {
  const held = labels.filter((label) => fold(reply).includes(fold(label)));
  const outermost = held.filter(
    (label) => !held.some((other) => fold(other) !== fold(label) && fold(other).includes(fold(label))),
  );
  return labels.find((label) => label === reply.trim()) ?? (outermost.length === 1 ? outermost[0] : undefined);
}

/** Only known labels are named. A wrong reply that holds the right label is `OTHER`, so the diagonal is the right rows. */
export function countConfusion(rows: { expected?: string; mark: Mark }[], labels: string[]): Confusion[] {
  if (labels.length === 0) return [];
  const pairs = rows.map(({ expected: own = '', mark }) => {
    const expected = labels.includes(own) ? own : '(a rare label)';
    if (mark.result.chosen === false) return { expected, got: '(not chosen)' };
    const named = mark.isRight ? undefined : findLabel(readLastReply(mark.result), labels);
    return { expected, got: mark.isRight ? expected : named && named !== expected ? named : OTHER };
  });
  return [...groupBy(pairs, (pair) => JSON.stringify(pair)).values()]
    .flatMap((same) => same.slice(0, 1).map((pair) => ({ ...pair, count: same.length })))
    .sort((a, b) => a.expected.localeCompare(b.expected) || b.count - a.count || a.got.localeCompare(b.got));
}
