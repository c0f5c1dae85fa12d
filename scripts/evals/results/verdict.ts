import type { Tier } from '../../formats/tiers.ts';
import type { Verdict } from '../../workspace/evidence.ts';
import { clip, count } from '../../workspace/text.ts';
import { type CaseResult, computeScores } from './cases.ts';

/** Representative cases that must meet the bar by themselves, so that adding easy ones cannot lift them over it. */
export interface Cohort {
  /** As in "2 of 5 approved cases". */
  name: string;
  cases: string[];
  /** The trials that each case needed for a score. */
  trials: number;
}

interface Bar {
  percent: number;
  wording: string;
  isMet(scores: Record<string, number>): boolean;
}

interface Shortfall {
  below: CaseResult[];
  reason: string;
}

const EVERY_DIMENSION: Bar = {
  percent: 80,
  wording: '3 or more on every dimension',
  isMet: (scores) => Object.values(scores).every((score) => score >= 3),
};

const CORRECTNESS: Bar = {
  percent: 90,
  wording: '4 or more on correctness',
  isMet: ({ correctness = 5 }) => correctness >= 4,
};

const listNames = (cases: CaseResult[]): string => clip(cases.map(({ id }) => id).join(', '), 400);

/** A case that still lacks trials is given the benefit of the doubt, so that an error never reads as a low score. */
function findShortfall(cases: CaseResult[], cohort: Cohort, { percent, wording, isMet }: Bar): Shortfall | undefined {
  const members = new Set(cohort.cases);
  const below = cases.filter(
    ({ id, kind, allTrials }) =>
      kind === 'representative' && members.has(id) && !isMet(computeScores(allTrials, cohort.trials)),
  );
  const met = members.size - below.length;
  if (met * 100 >= members.size * percent) return undefined;
  const reason = `${met} of ${members.size} ${cohort.name} score ${wording}, and ${percent}% must. Below it: ${listNames(below)}.`;
  return { below, reason };
}

/** For each bar, the first cohort that misses it. */
function listShortfalls(cases: CaseResult[], cohorts: Cohort[], tier: Tier): Shortfall[] {
  const bars = tier === 3 ? [EVERY_DIMENSION, CORRECTNESS] : [EVERY_DIMENSION];
  return bars.flatMap((bar) => cohorts.map((cohort) => findShortfall(cases, cohort, bar)).find(Boolean) ?? []);
}

/** The ids of the cases behind a `no-ship`, for a failed check or for low scores. */
export function listFailingCases(cases: CaseResult[], cohorts: Cohort[], tier: Tier): string[] {
  const low = cohorts.flatMap((cohort) => listShortfalls(cases, [cohort], tier)).flatMap(({ below }) => below);
  return [...cases.filter(({ status }) => status === 'failed'), ...low].map(({ id }) => id);
}

export function decideVerdict(
  cases: CaseResult[],
  cohorts: Cohort[],
  tier: Tier,
): { verdict: Verdict; reasons: string[] } {
  const against = [
    ...cases
      .filter(({ failures }) => failures.length > 0)
      .map(({ id, failures }) => `Case ${id} failed: ${failures.join('; ')}`),
    ...listShortfalls(cases, cohorts, tier).map(({ reason }) => reason),
  ];
  if (against.length > 0) return { verdict: 'no-ship', reasons: against };
  const open = cases.filter(({ missing }) => missing > 0);
  const missing = open.reduce((sum, testCase) => sum + testCase.missing, 0);
  if (missing > 0)
    return {
      verdict: 'incomplete',
      reasons: [`No result for ${count(missing, 'planned trial')}, in: ${listNames(open)}.`],
    };
  const isScored = cases.some(({ scores }) => Object.keys(scores).length > 0);
  const scores = isScored ? `and the scores meet the bar of Tier ${tier}` : 'and the suite scores nothing';
  return { verdict: 'ship', reasons: [`Every hard check passed in all ${count(cases.length, 'case')}, ${scores}.`] };
}
