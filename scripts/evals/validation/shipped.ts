import type { CaseSummary } from '../../workspace/evidence.ts';
import { clip, count } from '../../workspace/text.ts';
import { describeShare } from '../exam/wording.ts';
import {
  compareVersions,
  countLosses,
  countWins,
  type Difference,
  describeDifference,
  type TaskResult,
} from '../results/paired.ts';
import { dollars } from '../results/wording.ts';
import type { ValidationSpec } from './spec.ts';
import type { Validation } from './summary.ts';

export interface SinceShipped {
  difference: Difference;
  /** More got worse than better, whether or not that could be chance. */
  mayBeWorse: boolean;
  /** The same words for `validate`, the report and `deliver`. */
  text: string;
}

function toResults(cases: (CaseSummary | undefined)[]): TaskResult[] {
  return cases.flatMap((summary) =>
    summary && summary.status !== 'incomplete'
      ? [{ id: summary.id, passed: summary.status === 'passed', score: summary.score }]
      : [],
  );
}

export function summariseSinceShipped(
  spec: ValidationSpec,
  { sinceShipped: changes }: Pick<Validation, 'sinceShipped'>,
): SinceShipped | undefined {
  if (!changes) return undefined;
  const [difference] = compareVersions(toResults(changes.map(({ before }) => before)), [
    toResults(changes.map(({ after }) => after)),
  ]) as [Difference];
  const others = changes
    .filter(({ change }) => change === 'new' || change === 'removed')
    .map(({ id, change, after }) => `${id} ${change}${after ? ` (${after.status})` : ''}`);
  const unknown = changes.filter(({ change }) => change === 'no result').length;
  const both = changes.filter(({ before, after }) => before && after && after.status !== 'incomplete');
  const cost = (side: 'before' | 'after'): string =>
    dollars(both.reduce((sum, change) => sum + (change[side]?.costUsd ?? 0), 0));
  const [then, now] = [spec.shippedExam, spec.exam].map((exam) => (exam?.total ? exam.passed / exam.total : undefined));
  const hasExams = then !== undefined && now !== undefined && spec.exam?.missing === 0;
  const [wins, losses] = [countWins(difference), countLosses(difference)];
  const sentences = [
    difference.total > 0 && wins + losses === 0 && unknown === 0
      ? 'no case changed.'
      : describeDifference(difference, 'case'),
    ...(unknown > 0 ? [`No result for ${count(unknown, 'case')}.`] : []),
    ...(others.length > 0 ? [`Also: ${clip(others.join(', '), 600)}.`] : []),
    ...(hasExams ? [`The exam went from ${describeShare(then)} to ${describeShare(now)}.`] : []),
    ...(both.length > 0 && spec.variants[0].costKnown
      ? [`One pass of the same cases cost ${cost('before')}, now ${cost('after')}.`]
      : []),
  ];
  return {
    difference,
    mayBeWorse: losses > wins || (hasExams && now < then),
    text: `Since it shipped: ${sentences.join(' ')}`,
  };
}
