// Which trials count, and whether a case passed. A suite keeps the worst that it ever saw. A row counts one trial.
import { groupBy } from '../../dataset/groups.ts';
import { lowerMedian } from '../results/statistics.ts';
import type { Case, Trial, TrialContext } from '../types.ts';
import { findRowFault, isFailedTry, isHang, MOST_TRIES, type RowFault } from './errors.ts';
import { isCurrent } from './grades.ts';
import { ignoreRulings, isRight, isUsable, isWrong, summariseTrial, type TrialResult } from './trials.ts';

export interface CaseResult {
  id: string;
  testCase: Case;
  status: 'passed' | 'failed' | 'incomplete';
  /** It both passed and failed on the same content. */
  flaky: boolean;
  /** Those that count, oldest first. In the suite: the planned ones, and any other that failed. */
  trials: TrialResult[];
  /** With those that ended in an error, or ran on another model. */
  allTrials: TrialResult[];
  /** Planned trials that have no result. */
  missing: number;
  /** By dimension. */
  scores: Record<string, number>;
  /** Why a row is wrong, where that is not its answer. */
  fault?: RowFault;
}

export interface TrialCounts {
  /** The trials that it takes to have a result. */
  required: number;
  /** The trials that it should have by now. */
  planned: number;
}

/** The model and the kind of endpoint on which a trial ran. */
export interface Setting {
  model?: string;
  userModel?: string;
  defaultEndpoint: boolean;
}

export function readSetting({
  environment: { model, resolvedModel = model, userModel, defaultEndpoint },
}: Trial): Setting {
  return { model: resolvedModel, ...(userModel && { userModel }), defaultEndpoint };
}

/** A trial that has yet to be scored ends the list, so that a later, higher score cannot take its place. */
function listScoresInOrder(trials: TrialResult[], id: string): number[] {
  const values: number[] = [];
  for (const { scores, trial } of trials) {
    const score = scores.find(({ dimension }) => dimension === id)?.score;
    if (score !== undefined) values.push(score);
    else if (trial.status !== 'lost') break;
  }
  return values;
}

/**
 * The lower median of the first `least` trials, or of any greater number of them, whichever is lowest. So more trials
 * can lower a score and never raise it. Trials on another model are counted apart, and can lower it too.
 */
export function computeScores(trials: TrialResult[], least: number): Record<string, number> {
  const scored = trials.filter(({ trial }) => trial.status !== 'errored');
  const groups = groupBy(scored, (result) => (isCurrent(result) ? '' : JSON.stringify(readSetting(result.trial))));
  const lowest = (trials[0]?.testCase.dimensions ?? []).flatMap(({ id }) => {
    const medians = [...groups.values()].flatMap((group) => {
      const values = listScoresInOrder(group, id);
      return values.flatMap((_, index) => (index + 1 >= least ? (lowerMedian(values.slice(0, index + 1)) ?? []) : []));
    });
    return medians.length > 0 ? [[id, Math.min(...medians)] as const] : [];
  });
  return Object.fromEntries(lowest);
}

function decideSuiteCase(testCase: Case, allTrials: TrialResult[], { required, planned }: TrialCounts): CaseResult {
  const usable = allTrials.filter(isUsable);
  const hasFailed = allTrials.some(({ status }) => status === 'failed');
  const ungraded = allTrials.filter((result) => isCurrent(result) && result.isOpen && result.status !== 'failed');
  const missing = Math.max(0, planned - usable.length) + ungraded.length;
  return {
    id: testCase.id,
    testCase,
    status: hasFailed ? 'failed' : missing > 0 ? 'incomplete' : 'passed',
    flaky: hasFailed && usable.some(({ status }) => status === 'passed'),
    trials: allTrials.filter(
      (result) => isUsable(result) || (result.status === 'failed' && result.trial.status !== 'lost'),
    ),
    allTrials,
    missing,
    scores: computeScores(allTrials, Math.min(required, usable.length || required)),
  };
}

/**
 * In the exam, a row's first reply stands, right or wrong. A practice row decides nothing, so `--fresh` may replace its
 * reply. A lost trial never counts: only failures outlive their records, and counting them would bias the rate.
 */
function findRowTrial({ split }: Case, allTrials: TrialResult[]): TrialResult | undefined {
  let failedTries = 0;
  const deciding = allTrials
    .filter((result) => isCurrent(result) && result.trial.status !== 'lost')
    .filter((result) => {
      if (isFailedTry(result)) failedTries++;
      const isLastTry = isFailedTry(result) && failedTries >= MOST_TRIES;
      return isUsable(result) || result.status === 'failed' || isHang(result) || isLastTry;
    });
  return split === 'exam' ? deciding[0] : deciding.at(-1);
}

function decideRow(testCase: Case, allTrials: TrialResult[]): CaseResult {
  const result = findRowTrial(testCase, allTrials);
  const fault = result && findRowFault(result);
  const status = fault || (result && isWrong(result)) ? 'failed' : result && isRight(result) ? 'passed' : 'incomplete';
  return {
    id: testCase.id,
    testCase,
    status,
    flaky: false,
    trials: result ? [result] : [],
    allTrials,
    missing: Number(status === 'incomplete'),
    scores: Object.fromEntries((result?.scores ?? []).map(({ dimension, score }) => [dimension, score])),
    fault,
  };
}

/** The one result of a variant on a case, from all of its trials. */
export function decideCase(
  testCase: Case,
  contexts: TrialContext[],
  counts: TrialCounts = { required: 1, planned: 1 },
): CaseResult {
  const allTrials = contexts
    .toSorted((a, b) => a.trial.endedAt - b.trial.endedAt || a.trial.id.localeCompare(b.trial.id))
    .map(summariseTrial);
  return testCase.split === 'suite' ? decideSuiteCase(testCase, allTrials, counts) : decideRow(testCase, allTrials);
}

/** How many of a case's trials need not be run again. */
export function countDoneTrials(testCase: Case, contexts: TrialContext[]): number {
  return testCase.split === 'suite' ? contexts.filter(isUsable).length : decideCase(testCase, contexts).trials.length;
}

/**
 * A case as one side of a comparison. A suite's case counts only as many trials as each side must have, so that a side
 * with more is not more likely to have failed, and a low score fails it as it does a row. Without a result, none is `deciding`.
 */
export function decideTask(
  result: CaseResult,
  required: number,
): { passed: boolean; deciding?: TrialResult; trials: TrialResult[] } {
  if (result.testCase.split !== 'suite') {
    const { status, trials } = result;
    return { passed: status === 'passed', deciding: status === 'incomplete' ? undefined : trials[0], trials };
  }
  const trials = result.allTrials
    .map(ignoreRulings)
    .filter((trial) => isUsable(trial) || (isCurrent(trial) && trial.status === 'failed'))
    .slice(0, required);
  const passed = trials.length === required && trials.every(isRight);
  return { passed, deciding: passed ? trials[0] : trials.find(isWrong), trials };
}
