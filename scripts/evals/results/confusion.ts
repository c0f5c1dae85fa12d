import { readLabel } from '../../checks/label.ts';
import { foldCell, groupBy } from '../../dataset/groups.ts';
import { type Confusion, OTHER, OTHER_CHECK, SEVERAL } from '../../formats/confusion.ts';
import { listAnswerValues } from '../../formats/label-lists.ts';
import { listCaseAnswers } from '../accepted.ts';
import type { CaseResult } from '../policy/cases.ts';
import { listFailedChecks, readLastReply, type TrialResult } from '../policy/trials.ts';

export type LabelPair = Omit<Confusion, 'count'>;

/** Whether the checks that hold the label passed, and another failed. */
function failsElsewhere(trial: TrialResult, answers: string[]): boolean {
  const values = answers.flatMap(listAnswerValues).map(foldCell);
  const onLabel = trial.testCase.checks.filter(({ args }) =>
    args.some((arg) => values.some((value) => foldCell(arg).includes(value))),
  );
  const hasPassed = (id: string): boolean => trial.checks.some((check) => check.id === id && check.status === 'passed');
  return onLabel.length > 0 && onLabel.every(({ id }) => hasPassed(id)) && listFailedChecks(trial).length > 0;
}

/** Only known labels are named. A wrong row never gets its own label, so the diagonal is the right rows. */
export function pairLabels({ testCase, status, trials: [trial] }: CaseResult, labels: string[]): LabelPair | undefined {
  if (labels.length === 0 || !trial) return undefined;
  const answers = listCaseAnswers(testCase);
  const expected = answers.length > 1 ? SEVERAL : (labels.find((label) => label === answers[0]) ?? '(a rare label)');
  if (trial.chosen === false) return { expected, got: '(not chosen)' };
  if (status === 'passed') return { expected, got: expected };
  const named = readLabel(readLastReply(trial), labels);
  if (named && !answers.includes(named)) return { expected, got: named };
  return { expected, got: named && failsElsewhere(trial, answers) ? OTHER_CHECK : OTHER };
}

export function countConfusion(pairs: (LabelPair | undefined)[]): Confusion[] {
  const known = pairs.filter((pair) => pair !== undefined);
  return [...groupBy(known, (pair) => JSON.stringify(pair)).values()]
    .map((same) => ({ ...(same[0] as LabelPair), count: same.length }))
    .sort((a, b) => a.expected.localeCompare(b.expected) || b.count - a.count || a.got.localeCompare(b.got));
}
