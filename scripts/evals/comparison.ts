import type { CaseSummary } from '../workspace/evidence.ts';
import type { CaseResult } from './cases.ts';
import { mean, signTest } from './statistics.ts';

const SIGNIFICANT = 0.05;

export interface Duel {
  id: string;
  outcome: 'win' | 'loss' | 'tie';
  agent: number;
  baseline: number;
}

export interface Comparison {
  cases: Duel[];
  wins: number;
  losses: number;
  ties: number;
  p: number;
  conclusion: string;
}

export interface Change {
  id: string;
  change: 'new' | 'removed' | 'fixed' | 'broken' | 'scored differently' | 'same';
  before?: CaseSummary;
  after?: CaseSummary;
}

export function summarise({ id, status, scores, trials }: CaseResult): CaseSummary {
  return {
    id,
    status,
    score: mean(Object.values(scores)),
    costUsd: mean(trials.map(({ played }) => played.trial.usage.costUsd)),
  };
}

const passShare = ({ trials }: CaseResult): number => mean(trials.map(({ status }) => Number(status === 'passed')));

/** The hard checks decide a case first, and the mean score breaks a tie. */
function duel(agent: CaseResult, baseline: CaseResult): Duel {
  const scores = { agent: summarise(agent).score, baseline: summarise(baseline).score };
  const lead = passShare(agent) - passShare(baseline) || scores.agent - scores.baseline;
  return { id: agent.id, outcome: lead > 0 ? 'win' : lead < 0 ? 'loss' : 'tie', ...scores };
}

/** Over the cases that have a result in both arms. */
export function compareWithBaseline(agent: CaseResult[], baseline: CaseResult[]): Comparison | undefined {
  const isGraded = ({ trials }: CaseResult): boolean =>
    trials.length > 0 && trials.every(({ scores }) => scores.length > 0);
  const cases = baseline.filter(isGraded).flatMap((bare) => {
    const own = agent.find(({ id }) => id === bare.id);
    return own && isGraded(own) ? [duel(own, bare)] : [];
  });
  if (cases.length === 0) return undefined;
  const [wins = 0, losses = 0, ties = 0] = ['win', 'loss', 'tie'].map(
    (kind) => cases.filter(({ outcome }) => outcome === kind).length,
  );
  const p = signTest(wins, losses);
  const conclusion =
    p >= SIGNIFICANT ? 'too few cases to tell' : `${wins > losses ? 'better' : 'worse'} than the bare model`;
  return { cases, wins, losses, ties, p, conclusion };
}

function changeOf(before?: CaseSummary, after?: CaseSummary): Change['change'] {
  if (!before) return 'new';
  if (!after) return 'removed';
  if (after.status === 'incomplete') return 'same';
  if (before.status !== after.status) return after.status === 'passed' ? 'fixed' : 'broken';
  return before.score === after.score ? 'same' : 'scored differently';
}

export function compareWithShipped(shipped: CaseSummary[], present: CaseSummary[]): Change[] {
  const ids = new Set([...present, ...shipped].map(({ id }) => id));
  return [...ids].map((id) => {
    const [before, after] = [shipped, present].map((cases) => cases.find((testCase) => testCase.id === id));
    return { id, change: changeOf(before, after), before, after };
  });
}
