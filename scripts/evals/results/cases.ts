import { resolveAssignments, toContext } from '../cells.ts';
import { CHOSEN_TEXT } from '../grade/choice.ts';
import type { Case, Run, Trial } from '../types.ts';
import { lowerMedian } from './statistics.ts';
import { isCurrent, isUsable, summariseTrial, type TrialResult } from './trial.ts';

export interface CaseResult {
  id: string;
  kind: Case['kind'];
  status: 'passed' | 'failed' | 'incomplete';
  /** It both passed and failed on the same content. */
  flaky: boolean;
  /** Those that count: the planned ones, and any other that failed. Oldest first. */
  trials: TrialResult[];
  /** With those that ended in an error, or ran on another model. */
  allTrials: TrialResult[];
  /** Planned trials that have no result. */
  missing: number;
  /** By dimension. */
  scores: Record<string, number>;
  /** The failed checks, each named once. */
  failures: string[];
}

export function groupBy<T>(items: T[], toKey: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(toKey(item)) ?? [];
    group.push(item);
    groups.set(toKey(item), group);
  }
  return groups;
}

export function describeSetting({ environment: { model, resolvedModel = model, defaultEndpoint } }: Trial): string {
  return `${resolvedModel ?? 'another model'}${defaultEndpoint ? '' : ' at a custom endpoint'}`;
}

function listFailures(result: TrialResult): string[] {
  const { checks, testCase, trial } = result;
  const where = [
    ...(trial.status === 'lost' && !trial.remote
      ? [trial.isShorter ? 'before the case had more turns' : 'in a trial whose record is gone']
      : []),
    ...(isCurrent(result) ? [] : [`on ${describeSetting(trial)}`]),
  ];
  return checks
    .filter(({ status }) => status === 'failed')
    .map(({ text, gate, turn }) => {
      const notes = [...(testCase.turns.length > 1 ? [`turn ${turn}`] : []), ...where];
      const name = text === CHOSEN_TEXT ? 'not chosen' : text;
      return `${gate ? `gate ${gate}: ` : ''}${name}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
    });
}

/**
 * The lower median of the first `least` trials, or of any greater number of them, whichever is lowest. So more trials
 * can lower a score and never raise it. Trials on another model are counted apart, and can lower it too.
 */
export function computeScores(trials: TrialResult[], least: number): Record<string, number> {
  const scored = trials.filter(({ trial }) => trial.status !== 'errored');
  const groups = [...groupBy(scored, (result) => (isCurrent(result) ? '' : describeSetting(result.trial))).values()];
  const lowest = (trials[0]?.testCase.dimensions ?? []).flatMap(({ id }) => {
    const medians = groups.flatMap((group) => {
      const values: number[] = [];
      for (const { scores, trial } of group) {
        const score = scores.find(({ dimension }) => dimension === id)?.score;
        if (score) values.push(score);
        else if (trial.status !== 'lost') break;
      }
      return values.flatMap((_, index) => (index + 1 >= least ? (lowerMedian(values.slice(0, index + 1)) ?? []) : []));
    });
    return medians.length > 0 ? [[id, Math.min(...medians)] as const] : [];
  });
  return Object.fromEntries(lowest);
}

function summariseCase({ id, kind }: Case, allTrials: TrialResult[], required: number, planned: number): CaseResult {
  const usable = allTrials.filter(isUsable);
  const failures = [...new Set(allTrials.flatMap(listFailures))];
  const ungraded = allTrials.filter((result) => isCurrent(result) && result.isOpen && result.status !== 'failed');
  const missing = Math.max(0, planned - usable.length) + ungraded.length;
  return {
    id,
    kind,
    status: failures.length > 0 ? 'failed' : missing > 0 ? 'incomplete' : 'passed',
    flaky: failures.length > 0 && usable.some(({ status }) => status === 'passed'),
    trials: allTrials.filter(
      (result) => isUsable(result) || (result.status === 'failed' && result.trial.status !== 'lost'),
    ),
    allTrials,
    missing,
    scores: computeScores(allTrials, Math.min(required, usable.length || required)),
    failures,
  };
}

/** The cases of one variant. Every stored trial of the same content counts, however many were planned. */
export function summariseCases({ spec, planned, trials, grades }: Run, label: string): CaseResult[] {
  const trialsByKey = groupBy(trials, ({ key }) => key);
  const gradesByTrial = groupBy(grades, ({ trial }) => trial);
  return resolveAssignments(spec).flatMap(({ variant, testCase, required }, index) => {
    const { key, trials: count } = planned[index] as Run['planned'][number];
    if (variant.label !== label) return [];
    const results = (trialsByKey.get(key) ?? [])
      .toSorted((a, b) => a.endedAt - b.endedAt || a.id.localeCompare(b.id))
      .map((trial) =>
        summariseTrial(
          toContext({ key, fixture: spec.fixture, variant, testCase }, trial, gradesByTrial.get(trial.id)),
        ),
      );
    return [summariseCase(testCase, results, required, count)];
  });
}
