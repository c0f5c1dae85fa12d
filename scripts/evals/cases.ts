import { allDimensions, type Case } from '../formats/suite.ts';
import { leastScore } from '../formats/tiers.ts';
import { type Grade, gradeOf } from './grade.ts';
import { appliedChecks } from './rubric.ts';
import type { Played } from './scenes.ts';
import { lowerMedian } from './statistics.ts';
import { loadTrials, lostFailures, noteFailure } from './store.ts';
import { type Arm, runKey, type Subject } from './subject.ts';

export interface TrialResult extends Grade {
  played: Played;
}

export interface CaseResult {
  id: string;
  kind: Case['kind'];
  status: 'passed' | 'failed' | 'incomplete';
  /** It both passed and failed on the same content. */
  flaky: boolean;
  trials: TrialResult[];
  /** Planned trials that have no result. */
  missing: number;
  /** The lower median of the trials, by dimension. */
  scores: Record<string, number>;
  /** The failed checks, each named once. */
  failures: string[];
}

/** How much a trial needs reading: 3 failed, 2 errored, 1 scored below a bar, 0 fine. */
export function troubleIn({ status, scores, played }: TrialResult): number {
  const isLow = scores.some(({ dimension, score }) => score < leastScore(played.subject.brief.tier, dimension));
  return { failed: 3, errored: 2, passed: Number(isLow) }[status];
}

function failuresIn(trials: TrialResult[], turns: number): string[] {
  const failed = trials.flatMap(({ checks }) => checks.filter((check) => check.status === 'failed'));
  return [
    ...new Set(
      failed.map(
        ({ text, gate, turn }) => `${gate ? `gate ${gate}: ` : ''}${text}${turns > 1 ? ` (turn ${turn})` : ''}`,
      ),
    ),
  ];
}

/** Every stored trial of this content counts, however many were planned. */
export function resultOf(subject: Subject, arm: Arm, testCase: Case, planned: number): CaseResult {
  const { agent, suite } = subject;
  const key = runKey(subject, arm, testCase);
  const stored = loadTrials(subject, key);
  const trials = stored
    .map((trial) => ({ subject, arm, testCase, trial }))
    .map((played) => ({ ...gradeOf(played), played }));
  const failures = failuresIn(trials, testCase.turns.length);

  if (arm === 'agent') {
    const checks = appliedChecks(suite, testCase).map(({ check, turn }) => `${turn} ${check.text}`);
    for (const trial of trials.filter(({ status }) => status === 'failed')) {
      noteFailure(agent, trial.played.trial, checks, failuresIn([trial], testCase.turns.length).join('; '));
    }
    failures.push(
      ...new Set(lostFailures(agent, key, checks, stored).map((check) => `${check} (in a trial whose record is gone)`)),
    );
  }

  const tally = (status: Grade['status']): number => trials.filter((trial) => trial.status === status).length;
  const missing = Math.max(0, planned - trials.length) + tally('errored');
  const scores = allDimensions(suite).flatMap(({ id }) => {
    const median = lowerMedian(
      trials.flatMap((trial) => trial.scores.filter(({ dimension }) => dimension === id).map(({ score }) => score)),
    );
    return median ? [[id, median] as const] : [];
  });
  return {
    id: testCase.id,
    kind: testCase.kind,
    status: failures.length > 0 ? 'failed' : missing > 0 ? 'incomplete' : 'passed',
    flaky: failures.length > 0 && tally('passed') > 0,
    trials,
    missing,
    scores: Object.fromEntries(scores),
    failures,
  };
}
