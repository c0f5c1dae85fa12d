import type { CaseSummary } from '../../workspace/evidence.ts';
import type { CaseResult } from './cases.ts';
import { mean, signTest } from './statistics.ts';
import { isUsable, type TrialResult } from './trial.ts';

const SIGNIFICANT = 0.05;
/** With fewer cases than this, only a very large difference could show. */
const FEW_CASES = 30;

export interface PairedResult {
  id: string;
  outcome: 'win' | 'loss' | 'tie';
  /** The mean scores. */
  agent: number;
  baseline: number;
}

export interface Comparison {
  cases: PairedResult[];
  wins: number;
  losses: number;
  ties: number;
  p: number;
  conclusion: string;
}

export interface CaseChange {
  id: string;
  change: 'new' | 'removed' | 'fixed' | 'broken' | 'scored differently' | 'same' | 'no result';
  before?: CaseSummary;
  after?: CaseSummary;
}

export function toCaseSummary({ id, status, scores, trials }: CaseResult): CaseSummary {
  const costUsd = mean(trials.filter(isUsable).map(({ trial }) => trial.usage.costUsd));
  return { id, status, score: mean(Object.values(scores)), costUsd };
}

/** Only finished trials on today's model: a baseline on another would flatter or wrong the agent. */
function listComparable({ trials }: CaseResult): TrialResult[] {
  const usable = trials.filter(isUsable);
  return usable.some(({ isOpen }) => isOpen) ? [] : usable;
}

const passShare = (trials: TrialResult[]): number => mean(trials.map(({ status }) => Number(status === 'passed')));
const meanScore = (trials: TrialResult[]): number =>
  mean(trials.flatMap(({ scores }) => scores.map(({ score }) => score)));

/** The hard checks decide a case first, and the mean score breaks a tie. */
function pair(id: string, own: TrialResult[], other: TrialResult[]): PairedResult {
  const scores = { agent: meanScore(own), baseline: meanScore(other) };
  const lead = passShare(own) - passShare(other) || scores.agent - scores.baseline;
  return { id, outcome: lead > 0 ? 'win' : lead < 0 ? 'loss' : 'tie', ...scores };
}

/** Over the cases that have a result on both sides. */
export function compareWithBaseline(agent: CaseResult[], baseline: CaseResult[]): Comparison | undefined {
  const others = new Map(baseline.map((result) => [result.id, listComparable(result)]));
  const cases = agent.flatMap((result) => {
    const [own, other = []] = [listComparable(result), others.get(result.id)];
    return own.length > 0 && other.length > 0 ? [pair(result.id, own, other)] : [];
  });
  if (cases.length === 0) return undefined;
  const [wins = 0, losses = 0, ties = 0] = ['win', 'loss', 'tie'].map(
    (kind) => cases.filter(({ outcome }) => outcome === kind).length,
  );
  const p = signTest(wins, losses);
  const unclear = cases.length < FEW_CASES ? 'too few cases to tell' : 'no clear difference from the baseline';
  const conclusion = p >= SIGNIFICANT ? unclear : `${wins > losses ? 'better' : 'worse'} than the baseline`;
  return { cases, wins, losses, ties, p, conclusion };
}

function classifyChange(before?: CaseSummary, after?: CaseSummary): CaseChange['change'] {
  if (!before) return 'new';
  if (!after) return 'removed';
  if (after.status === 'incomplete') return 'no result';
  if (before.status !== after.status) return after.status === 'passed' ? 'fixed' : 'broken';
  return before.score === after.score ? 'same' : 'scored differently';
}

export function compareWithShipped(shipped: CaseSummary[], present: CaseSummary[]): CaseChange[] {
  const [then, now] = [shipped, present].map((cases) => new Map(cases.map((summary) => [summary.id, summary])));
  return [...new Set([...present, ...shipped].map(({ id }) => id))].map((id) => {
    const [before, after] = [then?.get(id), now?.get(id)];
    return { id, change: classifyChange(before, after), before, after };
  });
}
