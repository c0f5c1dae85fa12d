import { addUsage, NO_USAGE, type Usage } from '../../backends/backend.ts';
import { leastScore, type Tier } from '../../formats/tiers.ts';
import { CHOSEN, CHOSEN_TEXT } from '../grade/choice.ts';
import { hasFinishedTurn } from '../grade/pending.ts';
import { findOpenVote } from '../grade/votes.ts';
import type { CaseCheck, Grade, JudgeReason, ScoredDimension, TrialContext, Vote } from '../types.ts';

export interface CheckResult extends Partial<JudgeReason>, Pick<CaseCheck, 'text' | 'turn' | 'gate'> {
  /** `open`: it has no result, and `reason` may say why. */
  status: 'passed' | 'failed' | 'open';
  votes?: Vote[];
  matchedNothing?: boolean;
}

export interface Score extends JudgeReason {
  dimension: string;
  score: number;
}

export interface TrialResult extends TrialContext {
  status: 'passed' | 'failed' | 'errored';
  checks: CheckResult[];
  scores: Score[];
  /** Whether the conversation loaded the skill. Absent for an agent and for the baseline. */
  chosen?: boolean;
  /** A check or a dimension has yet to be graded. */
  isOpen: boolean;
  /** The agent's and the judge's together. */
  usage: Usage;
}

/** Whether it ran in the way, on the model and at the kind of endpoint that a trial would now. */
export function isCurrent({ variant, trial: { environment } }: TrialContext): boolean {
  const { resolvedModel = variant.model, outdated } = environment;
  if (outdated) return false;
  return environment.defaultEndpoint === variant.defaultEndpoint && resolvedModel === (variant.model ?? resolvedModel);
}

/** Whether it counts as one of the planned trials. Any other can only count against the variant. */
export function isUsable(context: TrialContext): boolean {
  return context.trial.status === 'completed' && isCurrent(context);
}

/** A failure outranks any other grade. So does a vote that no run will finish: its trial is gone, or not current. */
function findDecidingGrade(context: TrialContext, { id }: CaseCheck): Grade | undefined {
  const own = context.grades.filter(({ check }) => check === id);
  const vote = findOpenVote(own, id);
  const failed = own.find(({ status }) => status === 'failed');
  if (vote && !failed)
    return context.trial.status === 'lost' || !isCurrent(context) ? { ...vote, status: 'failed' } : vote;
  return failed ?? own.findLast(({ status }) => status === 'passed') ?? own[0];
}

function summariseCheck(context: TrialContext, check: CaseCheck): CheckResult[] {
  const { text, turn, gate } = check;
  const grade = findDecidingGrade(context, check);
  if (!grade) return hasFinishedTurn(context.trial, turn) ? [{ text, turn, gate, status: 'open' }] : [];
  const { status, reason, quote, quoteFound, votes, matchedNothing } = grade;
  return [
    { text, turn, gate, status: status as CheckResult['status'], reason, quote, quoteFound, votes, matchedNothing },
  ];
}

/** Typical work must choose the skill. An edge or adversarial case may rightly be answered without it. */
function summariseChoice({ grades, testCase }: TrialContext): { chosen?: boolean; checks: CheckResult[] } {
  const grade = grades.find(({ check }) => check === CHOSEN);
  if (!grade) return { checks: [] };
  const check = { text: CHOSEN_TEXT, turn: 1, status: grade.status as CheckResult['status'], reason: grade.reason };
  return {
    chosen: grade.status === 'open' ? undefined : grade.status === 'passed',
    checks: testCase.kind === 'representative' ? [check] : [],
  };
}

/** A score stands for as long as every expectation behind it does, so adding an `expect:` cannot raise one. */
function listStandingScores({ testCase, grades }: TrialContext, { check }: ScoredDimension): Grade[] {
  const isStanding = (id: string): boolean => testCase.expectations.some((expectation) => expectation.id === id);
  return grades.filter((grade) => grade.check === check && (grade.expectations ?? []).every(isStanding));
}

export function summariseTrial(context: TrialContext): TrialResult {
  const { testCase, trial, grades } = context;
  const choice = summariseChoice(context);
  const checks = [...choice.checks, ...testCase.checks.flatMap((check) => summariseCheck(context, check))];
  const standing = testCase.dimensions.map(
    (dimension) => [dimension.id, listStandingScores(context, dimension)] as const,
  );
  const scores = standing.flatMap(([dimension, own]): Score[] => {
    const [lowest] = own.toSorted((a, b) => (a.value ?? 0) - (b.value ?? 0));
    if (!lowest?.value) return [];
    const { value: score, reason = '', quote = '', quoteFound = true } = lowest;
    return [{ dimension, score, reason, quote, quoteFound }];
  });

  const has = (status: CheckResult['status']): boolean => checks.some((check) => check.status === status);
  const isCompleted = trial.status === 'completed';
  const isScored = standing.every(([, own]) =>
    own.some(({ expectations = [] }) => expectations.length === testCase.expectations.length),
  );
  const isOpen = has('open') || (isCompleted && !isScored);
  return {
    ...context,
    status: has('failed') ? 'failed' : isOpen || !isCompleted ? 'errored' : 'passed',
    checks,
    scores,
    chosen: choice.chosen,
    isOpen,
    usage: addUsage(trial.usage, ...grades.map(({ usage = NO_USAGE }) => usage)),
  };
}

/** How much a trial needs reading: 3 failed, 2 errored, 1 scored below a bar, 0 fine. */
export function countFailures({ status, scores }: TrialResult, tier: Tier = 3): number {
  const isLow = scores.some(({ dimension, score }) => score < leastScore(tier, dimension));
  return { failed: 3, errored: 2, passed: Number(isLow) }[status];
}
