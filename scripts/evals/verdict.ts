import type { Tier } from '../formats/tiers.ts';
import type { Verdict } from '../workspace/evidence.ts';
import { clip, count } from '../workspace/text.ts';
import type { CaseResult } from './cases.ts';

type Tallied = Pick<CaseResult, 'id' | 'kind' | 'missing' | 'scores' | 'failures'>;

interface Bar {
  percent: number;
  wording: string;
  isMet(scores: Record<string, number>): boolean;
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

const names = (cases: Tallied[]): string => clip(cases.map(({ id }) => id).join(', '), 400);

/** A case that still lacks trials is given the benefit of the doubt, so that an error never reads as a low score. */
function shortfall(cases: Tallied[], { percent, wording, isMet }: Bar): string[] {
  const representative = cases.filter(({ kind }) => kind === 'representative');
  const below = representative.filter(({ missing, scores }) => missing === 0 && !isMet(scores));
  const met = representative.length - below.length;
  if (met * 100 >= representative.length * percent) return [];
  return [
    `${met} of ${representative.length} representative cases score ${wording}, and ${percent}% must. Below it: ${names(below)}.`,
  ];
}

export function verdictOf(cases: Tallied[], tier: Tier): { verdict: Verdict; reasons: string[] } {
  const against = [
    ...cases
      .filter(({ failures }) => failures.length > 0)
      .map(({ id, failures }) => `Case ${id} failed: ${failures.join('; ')}`),
    ...shortfall(cases, EVERY_DIMENSION),
    ...(tier === 3 ? shortfall(cases, CORRECTNESS) : []),
  ];
  if (against.length > 0) return { verdict: 'no-ship', reasons: against };
  const open = cases.filter(({ missing }) => missing > 0);
  const missing = open.reduce((sum, testCase) => sum + testCase.missing, 0);
  if (missing > 0)
    return {
      verdict: 'incomplete',
      reasons: [`No result for ${count(missing, 'planned trial')}, in: ${names(open)}.`],
    };
  return {
    verdict: 'ship',
    reasons: [
      `Every hard check passed in all ${count(cases.length, 'case')}, and the scores meet the bar of Tier ${tier}.`,
    ],
  };
}
