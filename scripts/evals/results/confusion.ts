import { readLabel } from '../../checks/label.ts';
import { groupBy } from '../../dataset/groups.ts';
import { type Confusion, OTHER, SEVERAL } from '../../formats/confusion.ts';
import { listCaseAnswers } from '../accepted.ts';
import type { CaseResult } from '../policy/cases.ts';
import { readLastReply } from '../policy/trials.ts';

export type LabelPair = Omit<Confusion, 'count'>;

/** Only known labels are named. A wrong reply that holds the right label is `OTHER`, so the diagonal is the right rows. */
export function pairLabels({ testCase, status, trials: [trial] }: CaseResult, labels: string[]): LabelPair | undefined {
  if (labels.length === 0 || !trial) return undefined;
  const answers = listCaseAnswers(testCase);
  const expected = answers.length > 1 ? SEVERAL : (labels.find((label) => label === answers[0]) ?? '(a rare label)');
  if (trial.chosen === false) return { expected, got: '(not chosen)' };
  if (status === 'passed') return { expected, got: expected };
  const named = readLabel(readLastReply(trial), labels);
  return { expected, got: named && !answers.includes(named) ? named : OTHER };
}

export function countConfusion(pairs: (LabelPair | undefined)[]): Confusion[] {
  const known = pairs.filter((pair) => pair !== undefined);
  return [...groupBy(known, (pair) => JSON.stringify(pair)).values()]
    .map((same) => ({ ...(same[0] as LabelPair), count: same.length }))
    .sort((a, b) => a.expected.localeCompare(b.expected) || b.count - a.count || a.got.localeCompare(b.got));
}
