// The agent against the version that was last delivered.
import type { CaseSummary, ExamTotals } from '../../workspace/evidence.ts';
import type { ExamResult } from '../exam/summary.ts';
import type { CaseResult } from '../policy/cases.ts';
import { isUsable } from '../policy/trials.ts';
import { compareTwo, countLosses, countWins, type Difference, type TaskResult } from '../results/paired.ts';
import { mean } from '../results/statistics.ts';

export interface CaseChange {
  id: string;
  change: 'new' | 'removed' | 'fixed' | 'broken' | 'scored differently' | 'same' | 'no result';
  before?: CaseSummary;
  after?: CaseSummary;
}

export interface SinceShipped {
  changes: CaseChange[];
  difference: Difference;
  /** The rate then and now, where both exams were finished. */
  exam?: { before: number; after: number; judged?: boolean };
  /** More got worse than better, whether or not that could be chance. */
  mayBeWorse: boolean;
}

export function toCaseSummary({ id, status, scores, trials }: CaseResult): CaseSummary {
  const costUsd = mean(trials.filter(isUsable).map(({ trial }) => trial.usage.costUsd));
  return { id, status, score: mean(Object.values(scores)), costUsd };
}

function classifyChange(before?: CaseSummary, after?: CaseSummary): CaseChange['change'] {
  if (!before) return 'new';
  if (!after) return 'removed';
  if (after.status === 'incomplete') return 'no result';
  if (before.status !== after.status) return after.status === 'passed' ? 'fixed' : 'broken';
  return before.score === after.score ? 'same' : 'scored differently';
}

function listCaseChanges(before: CaseSummary[], after: CaseSummary[]): CaseChange[] {
  const then = new Map(before.map((summary) => [summary.id, summary]));
  const now = new Map(after.map((summary) => [summary.id, summary]));
  return [...new Set([...now.keys(), ...then.keys()])].map((id) => ({
    id,
    change: classifyChange(then.get(id), now.get(id)),
    before: then.get(id),
    after: now.get(id),
  }));
}

/** A stored summary has the score 0 where nothing was scored. */
function toTaskResults(cases: CaseSummary[]): TaskResult[] {
  return cases
    .filter(({ status }) => status !== 'incomplete')
    .map(({ id, status, score }) => ({ id, passed: status === 'passed', score: score || undefined }));
}

export function compareCases(
  before: CaseSummary[],
  after: CaseSummary[],
): Pick<SinceShipped, 'changes' | 'difference'> {
  return {
    changes: listCaseChanges(before, after),
    difference: compareTwo(toTaskResults(before), toTaskResults(after)),
  };
}

export function compareWithShipped(
  shipped: { cases: CaseSummary[]; exam?: ExamTotals },
  cases: CaseResult[],
  present: ExamResult | undefined,
): SinceShipped {
  const { changes, difference } = compareCases(shipped.cases, cases.map(toCaseSummary));
  const exam =
    shipped.exam?.total && present?.total && present.missing === 0
      ? {
          before: shipped.exam.passed / shipped.exam.total,
          after: present.rate,
          ...(present.judged && { judged: true }),
        }
      : undefined;
  // Leaving out a row, or adding one, moves the rate by less than a row's worth. The margin absorbs rounding.
  const lostRows = exam && present ? (exam.before - exam.after) * present.total : 0;
  const mayBeWorse = countLosses(difference) > countWins(difference) || lostRows >= 1 - 1e-9;
  return { changes, difference, exam, mayBeWorse };
}
