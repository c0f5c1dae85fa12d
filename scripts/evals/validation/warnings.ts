// What the suite's trials show beside their results.
import type { ToolCall } from '../../backends/backend.ts';
import { isRejected } from '../../formats/mock-replies.ts';
import { NO_REPLY } from '../../mocks/replies.ts';
import { type Finding, findingIf } from '../findings.ts';
import { type CaseResult, readSetting } from '../policy/cases.ts';
import { isCurrent } from '../policy/grades.ts';
import { isJudgedOnPart } from '../policy/hidden-calls.ts';
import { findShortEnding, isUsable, skippedLookup, type TrialResult } from '../policy/trials.ts';
import {
  findDeniedCalls,
  findEditedTests,
  findIdleCommands,
  findNearMisses,
  findShallowGlobs,
  findSuppliedFiles,
  findUnfinishedChanges,
  findUnmatchedGlobs,
} from './blind-spots.ts';

function nameCases(
  code:
    | 'flaky'
    | 'unfinished-tries'
    | 'remote-trials'
    | 'not-chosen'
    | 'judged-on-part'
    | 'conversations-cut'
    | 'silent-user',
  results: (CaseResult | TrialResult)[],
): Finding[] {
  return findingIf(results.length, code, { cases: results.map(({ testCase }) => testCase.id) });
}

function nameCalls(
  code: 'unanswered-calls' | 'rejected-calls',
  trials: TrialResult[],
  isMeant: (call: ToolCall) => boolean,
): Finding[] {
  const calls = trials.flatMap(({ trial }) =>
    trial.turns.flatMap((turn) => turn.calls.filter(isMeant)).map(({ name }) => ({ what: name, case: trial.case })),
  );
  return findingIf(calls.length, code, { calls });
}

/** An agent that hangs or loops one time in two would otherwise look as good as its finished trials. */
function listUnfinishedTries(cases: CaseResult[]): TrialResult[] {
  return cases
    .filter(({ trials }) => trials.some(isUsable))
    .flatMap(({ allTrials }) => allTrials)
    .filter(({ trial: { error } }) => error?.cause === 'timeout' || error?.cause === 'budget');
}

function findOtherSettings(cases: CaseResult[]): Finding[] {
  const settings = cases
    .flatMap(({ allTrials }) => allTrials)
    .filter((result) => !isCurrent(result) && !result.trial.environment.outdated && result.trial.status !== 'errored')
    .map(({ trial }) => readSetting(trial));
  return findingIf(settings.length, 'other-settings', { settings });
}

/** Show this notice until the outdated trials have been replaced, and in the run that replaces them. */
export function listOutdatedTrials(cases: CaseResult[], startedAt: number): Finding[] {
  const reasons = cases
    .filter(({ trials }) => !trials.some((result) => isUsable(result) && result.trial.endedAt < startedAt))
    .flatMap(({ allTrials }) => allTrials.flatMap(({ trial }) => trial.environment.outdated ?? []));
  return findingIf(reasons.length, 'outdated-trials', { reasons });
}

export function listCaseWarnings(cases: CaseResult[]): Finding[] {
  const trials = cases.flatMap((result) => result.trials);
  const tries = cases.flatMap((result) =>
    result.allTrials.filter((own) => result.trials.includes(own) || isCurrent(own)),
  );
  const skipped = trials.filter(skippedLookup).length;
  return [
    ...nameCases(
      'flaky',
      cases.filter(({ flaky }) => flaky),
    ),
    ...findEditedTests(trials),
    ...findSuppliedFiles(trials),
    ...findIdleCommands(trials),
    ...findDeniedCalls(tries),
    ...nameCalls('unanswered-calls', trials, ({ output }) => output.includes(NO_REPLY)),
    ...nameCalls('rejected-calls', trials, isRejected),
    ...findingIf(skipped, 'skipped-lookup', { trials: skipped, total: trials.length }),
    ...findUnmatchedGlobs(trials),
    ...findNearMisses(trials),
    ...findShallowGlobs(trials),
    ...nameCases(
      'conversations-cut',
      trials.filter((result) => findShortEnding(result) === 'cut'),
    ),
    ...nameCases(
      'silent-user',
      trials.filter((result) => findShortEnding(result) === 'silent'),
    ),
    ...nameCases('unfinished-tries', listUnfinishedTries(cases)),
    ...findUnfinishedChanges(tries),
    ...findOtherSettings(cases),
    ...nameCases(
      'judged-on-part',
      cases.filter((result) => result.status === 'passed' && result.trials.every(isJudgedOnPart)),
    ),
    ...nameCases(
      'remote-trials',
      trials.filter(({ trial }) => trial.remote),
    ),
    ...nameCases(
      'not-chosen',
      trials.filter(({ chosen, status }) => chosen === false && status === 'passed'),
    ),
  ];
}
