// The suite's verdict.

import type { Tier } from '../../formats/tiers.ts';
import type { Verdict } from '../../workspace/evidence.ts';
import { type CaseSet, type FailedCheck, type Finding, type FindingParams, finding } from '../findings.ts';
import { type CaseResult, computeScores, readSetting } from '../policy/cases.ts';
import { isCurrent } from '../policy/grades.ts';
import { listFailedChecks } from '../policy/trials.ts';
import { countMostTurns } from '../turns.ts';

export interface Decision {
  verdict: Verdict;
  reasons: Finding[];
}

/** Representative cases that must meet the bar by themselves, so that adding easy ones cannot lift them over it. */
export interface SuiteVersion {
  set: CaseSet;
  cases: string[];
  /** The trials that each case needed for a score. */
  trials: number;
}

type Shortfall = FindingParams['low-scores'];

/** This percentage of the cases must score `least` or more, on one dimension or on all. */
type Bar = Pick<Shortfall, 'percent' | 'least' | 'dimension'>;

const EVERY_DIMENSION: Bar = { percent: 80, least: 3 };
const CORRECTNESS: Bar = { percent: 90, least: 4, dimension: 'correctness' };

/** A case that still lacks trials is given the benefit of the doubt, so that an error never reads as a low score. */
function findShortfall(cases: CaseResult[], version: SuiteVersion, bar: Bar): Shortfall | undefined {
  const members = new Set(version.cases);
  const raised = (cases[0]?.testCase.dimensions ?? []).flatMap(({ id, pass = 0 }) =>
    id === (bar.dimension ?? id) && pass > bar.least ? { dimension: id, least: pass } : [],
  );
  const findLeast = (dimension: string): number => (raised.find((own) => own.dimension === dimension) ?? bar).least;
  const isBelow = ({ allTrials }: CaseResult): boolean =>
    allTrials.some(({ scores }) => scores.some(({ dimension, score }) => score < findLeast(dimension))) &&
    Object.entries(computeScores(allTrials, version.trials)).some(
      ([dimension, score]) => dimension === (bar.dimension ?? dimension) && score < findLeast(dimension),
    );
  const below = cases
    .filter((result) => result.testCase.kind === 'representative' && members.has(result.id) && isBelow(result))
    .map(({ id }) => id);
  const met = members.size - below.length;
  if (met * 100 >= members.size * bar.percent) return undefined;
  return { ...bar, ...(raised.length > 0 && { raised }), set: version.set, met, total: members.size, below };
}

/** For each bar, the first version of the suite that misses it. */
function listShortfalls(cases: CaseResult[], versions: SuiteVersion[], tier: Tier): Shortfall[] {
  const bars = tier === 3 ? [EVERY_DIMENSION, CORRECTNESS] : [EVERY_DIMENSION];
  return bars.flatMap((bar) => versions.map((version) => findShortfall(cases, version, bar)).find(Boolean) ?? []);
}

/** The ids of the cases behind a `no-ship`, for a failed check or for low scores. */
export function listFailingCases(cases: CaseResult[], versions: SuiteVersion[], tier: Tier): string[] {
  const low = versions.flatMap((version) => listShortfalls(cases, [version], tier)).flatMap(({ below }) => below);
  return [...cases.filter(({ status }) => status === 'failed').map(({ id }) => id), ...low];
}

export function listFailures({ testCase, allTrials }: CaseResult): FailedCheck[] {
  return allTrials.flatMap((result) => {
    const { trial } = result;
    const isLost = trial.status === 'lost' && !trial.remote;
    return listFailedChecks(result).map(
      ({ id, text, gate, turn, toEnd }): FailedCheck => ({
        id,
        text,
        gate,
        turn: countMostTurns(testCase) > 1 && !toEnd ? turn : undefined,
        lost: isLost ? (trial.isShorter ? 'shorter' : 'record') : undefined,
        setting: isCurrent(result) ? undefined : readSetting(trial),
      }),
    );
  });
}

export function decideSuite(cases: CaseResult[], versions: SuiteVersion[], tier: Tier): Decision {
  const against = [
    ...cases
      .filter(({ status }) => status === 'failed')
      .map((result) => finding('case-failed', { case: result.id, checks: listFailures(result) })),
    ...listShortfalls(cases, versions, tier).map((shortfall) => finding('low-scores', shortfall)),
  ];
  if (against.length > 0) return { verdict: 'no-ship', reasons: against };
  const open = cases.filter(({ missing }) => missing > 0);
  const trials = open.reduce((sum, { missing }) => sum + missing, 0);
  if (trials > 0)
    return { verdict: 'incomplete', reasons: [finding('missing-trials', { trials, cases: open.map(({ id }) => id) })] };
  const isScored = cases.some(({ scores }) => Object.keys(scores).length > 0);
  return { verdict: 'ship', reasons: [finding('suite-passed', { cases: cases.length, tier, isScored })] };
}
