// An exam's trials hold the held-out rows, so nothing but the exam gets them. This reduces each row to its result.

import { addUsage, type Usage } from '../../backends/backend.ts';
import { hashCell } from '../../dataset/groups.ts';
import { isVoteFor } from '../../lookup/vote.ts';
import { hashValue } from '../../workspace/hash.ts';
import { listCaseAnswers } from '../accepted.ts';
import type { BrokenGate } from '../findings.ts';
import { isJudged } from '../plan.ts';
import type { CaseResult } from '../policy/cases.ts';
import type { RowFault } from '../policy/errors.ts';
import { DEFAULT_JUDGE, isCurrent, listExpectationIds } from '../policy/grades.ts';
import { isLeftToJudge } from '../policy/marks.ts';
import { findShortEnding, isSandboxed, listFailedChecks, skippedLookup } from '../policy/trials.ts';
import { type RowDetail, readRowChecks } from '../results/breakdown.ts';
import { type LabelPair, pairLabels } from '../results/confusion.ts';
import type { Case, PastRowsStamp } from '../types.ts';
import { type TaskCosts, toTaskCost } from './commits.ts';

/** What tells one row from another, and one way of grading it from another. */
export interface RowKey extends Pick<RowDetail, 'groups'> {
  id: string;
  /** Hashes of its input, of each right answer with a space between them, and of its checks with their judge. */
  input: string;
  answer?: string;
  grading: string;
  /** Its checks have changed, and it cannot be graded again: its reply is on another machine, or it lacks a column. */
  isOutdated?: boolean;
}

/** It holds no text of the row or the reply, so evidence can carry it. */
export interface RowResult extends RowKey, RowDetail {
  /** When its reply came, in ms since 1970. */
  at: number;
  labels?: LabelPair;
  chosen?: boolean;
  fault?: RowFault;
  /** In an exam that a model judges: it is wrong whatever the judge or the user says. */
  failedByCode?: true;
  isSandboxed: boolean;
  /** The model never asked for its past rows. */
  skippedLookup?: true;
  /** By `findShortEnding`. */
  ending?: 'cut' | 'silent';
  /** Whether the baseline was right, if it has a result. */
  baseline?: boolean;
  /** Whether the vote of its nearest past rows was right, and whether the agent's answer differed from it. */
  vote?: { passed: boolean; needsPerson: boolean };
  /** Those that were installed when it was answered. */
  pastRows?: PastRowsStamp;
  /** For a task in a repository. */
  costs?: TaskCosts;
  /** Of both trials, with their judges. */
  usage: Usage;
}

export const listAnswerHashes = ({ answer }: RowKey): string[] => (answer ? answer.split(' ') : []);

export function toRowKey(testCase: Case, judgeModel = DEFAULT_JUDGE): RowKey {
  const { id, metadata, checks, dimensions } = testCase;
  const grading = [
    checks.map((check) => check.id).sort(),
    dimensions.map(({ check, least }) => [check, least]),
    listExpectationIds(testCase),
    isJudged(testCase) && judgeModel,
    ...(testCase.lessons ? [testCase.lessons.version] : []),
  ];
  return {
    id,
    input: hashCell(metadata.input ?? ''),
    answer: metadata.expected && listCaseAnswers(testCase).map(hashCell).sort().join(' '),
    grading: hashValue(grading).slice(0, 16),
  };
}

export function toRowResult(
  key: RowKey,
  own: CaseResult,
  labels: string[],
  baseline?: CaseResult,
): RowResult | undefined {
  const [result] = own.trials;
  if (!result || own.status === 'incomplete') return undefined;
  const { vote, pastRows } = result.trial;
  const ending = findShortEnding(result);
  const [other] = baseline?.trials ?? [];
  return {
    ...key,
    passed: own.status === 'passed',
    checks: readRowChecks(result),
    at: result.trial.endedAt,
    labels: pairLabels(own, labels),
    chosen: result.chosen,
    fault: own.fault,
    ...(isJudged(own.testCase) && !isLeftToJudge(own) && { failedByCode: true }),
    isSandboxed: isSandboxed(result),
    ...(skippedLookup(result) && { skippedLookup: true }),
    ...(ending && { ending }),
    baseline: !baseline || baseline.status === 'incomplete' ? undefined : baseline.status === 'passed',
    vote: vote && {
      passed: listCaseAnswers(own.testCase).some((answer) => isVoteFor(vote, answer)),
      needsPerson: vote.needsPerson,
    },
    ...(pastRows && { pastRows }),
    ...(own.testCase.start.repository && {
      costs: {
        agent: toTaskCost(result.trial, result.variant),
        baseline: other && toTaskCost(other.trial, other.variant),
      },
    }),
    usage: addUsage(result.usage, ...(baseline?.trials ?? []).map(({ usage }) => usage)),
  };
}

/** A gate is no rate: it counts in any trial, also one that an error cut off or whose record is gone. */
export function findBrokenGate({ allTrials, testCase }: CaseResult): BrokenGate | undefined {
  const { input = '', task } = testCase.metadata;
  return allTrials
    .toSorted((a, b) => Number(isCurrent(b)) - Number(isCurrent(a)))
    .flatMap((result) =>
      listFailedChecks(result).flatMap(({ gate, text, turn }) => {
        const reply = result.trial.turns[turn - 1]?.reply ?? '';
        return gate ? { gate, check: text, input, ...(task && { task }), reply } : [];
      }),
    )[0];
}
