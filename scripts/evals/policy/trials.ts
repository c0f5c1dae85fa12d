// What one trial came to.

import { addUsage, NO_USAGE, type Usage } from '../../backends/backend.ts';
import { mustAskForRows } from '../../backends/lookup-calls.ts';
import { formatCheck } from '../../formats/checks.ts';
import { hasFinished } from '../turns.ts';
import type { CaseCheck, Grade, JudgeReason, Ruling, TrialContext } from '../types.ts';
import { findDecidingGrade, findDecidingScore, isCurrent, knewExpectations } from './grades.ts';
import { findRuling, isBinding } from './rulings.ts';
import { findStartCheck, findStartGrade, lacksStartGrade } from './start-check.ts';

/** The id and the text of the check that every trial of a skill has. */
export const CHOSEN = 'chosen';
const CHOSEN_TEXT = 'the skill is chosen';

export interface CheckResult
  extends Pick<CaseCheck, 'id' | 'text' | 'turn' | 'toEnd' | 'gate'>,
    Pick<Grade, 'reason' | 'expected' | 'got' | 'quote' | 'quoteFound' | 'votes' | 'matchedNothing' | 'error'> {
  status: 'passed' | 'failed' | 'open';
  /** The status is the user's, against the judge. */
  overruled?: Ruling;
}

export interface Score extends JudgeReason {
  dimension: string;
  score: number;
}

export interface TrialResult extends TrialContext {
  /** By its checks alone. */
  status: 'passed' | 'failed' | 'errored';
  checks: CheckResult[];
  scores: Score[];
  /** Those below their bar. */
  lowScores: Score[];
  /** Whether the conversation loaded the skill. Absent for an agent and for the baseline. */
  chosen?: boolean;
  /** A check or a dimension has yet to be graded. */
  isOpen: boolean;
  /** The agent's, the simulated user's and the judge's together. */
  usage: Usage;
}

/** Whether it counts as one of the planned trials. Any other can only count against the variant. */
export function isUsable(context: TrialContext): boolean {
  return context.trial.status === 'completed' && isCurrent(context);
}

export function isRight({ status, lowScores }: TrialResult): boolean {
  return status === 'passed' && lowScores.length === 0;
}

/** A trial that has yet to be graded in full may be neither right nor wrong. */
export function isWrong({ status, lowScores }: TrialResult): boolean {
  return status === 'failed' || lowScores.length > 0;
}

export function listFailedChecks({ checks }: TrialResult): CheckResult[] {
  return checks.filter(({ status }) => status === 'failed');
}

/** A check as it applied to a practice row, with the row's values. A held-out row's values stay out of it. */
export function spellCheck({ testCase }: TrialContext, { id, text }: CheckResult): string {
  const filled = testCase.split === 'practice' && testCase.checks.find((check) => check.id === id);
  return filled ? formatCheck(filled) : text;
}

export function readLastReply({ trial }: TrialContext): string {
  return trial.turns.at(-1)?.reply ?? '';
}

/** Whether the model had to ask for its past rows, and never did. A skill that was not chosen could not have. */
export function skippedLookup({ variant, trial, chosen }: TrialResult): boolean {
  const isKnown = trial.status === 'completed' && !trial.remote && chosen !== false;
  return isKnown && mustAskForRows(variant.config) && trial.turns.every(({ lookups }) => !lookups);
}

/** How a simulated conversation fell short of a whole one: it was `cut` by its limit, or the user stayed `silent`. */
export function findShortEnding({ trial }: TrialContext): 'cut' | 'silent' | undefined {
  if (!trial.user || trial.status !== 'completed') return undefined;
  if (trial.user.wasCut) return 'cut';
  return trial.remote || trial.turns.some(({ simulated }) => simulated) ? undefined : 'silent';
}

/** Whether the sandbox held its shell and all its `run` checks. */
export function isSandboxed({ trial, grades }: TrialContext): boolean {
  return trial.environment.sandbox === true && grades.every(({ sandbox }) => sandbox !== false);
}

function summariseCheck(context: TrialContext, check: CaseCheck): CheckResult[] {
  const { id, text, turn, toEnd, gate } = check;
  const span = { turn, ...(toEnd && { toEnd }) };
  const grade = findDecidingGrade(context, id);
  const ruling = findRuling(context, check);
  if (ruling && isBinding(ruling) && ruling.passed === (grade?.status === 'failed')) {
    const reason = `The user overruled the judge${ruling.reason ? `: ${ruling.reason}` : '.'}`;
    return [{ id, text, ...span, gate, status: ruling.passed ? 'passed' : 'failed', reason, overruled: ruling }];
  }
  if (!grade) return hasFinished(context.trial, span) ? [{ id, text, ...span, gate, status: 'open' }] : [];
  const { reason, expected, got, quote, quoteFound, votes, matchedNothing, error } = grade;
  const status = grade.status as CheckResult['status'];
  return [{ id, text, ...span, gate, status, reason, expected, got, quote, quoteFound, votes, matchedNothing, error }];
}

/** Typical work must choose the skill. An edge or adversarial case may rightly be answered without it. */
function summariseChoice({ grades, testCase }: TrialContext): { chosen?: boolean; checks: CheckResult[] } {
  const grade = grades.find(({ check }) => check === CHOSEN);
  if (!grade) return { checks: [] };
  const status = grade.status as CheckResult['status'];
  const check = { id: CHOSEN, text: CHOSEN_TEXT, turn: 1, status, reason: grade.reason };
  return {
    chosen: status === 'open' ? undefined : status === 'passed',
    checks: testCase.kind === 'representative' ? [check] : [],
  };
}

/** It is the suite's check and not the agent's, so it shows only while it keeps the trial from a result. */
function summariseStart(context: TrialContext): CheckResult[] {
  const check = findStartCheck(context.testCase);
  const { status, reason, error } = findStartGrade(context) ?? {};
  return check && (status === 'open' || lacksStartGrade(context)) ? [{ ...check, status: 'open', reason, error }] : [];
}

function summariseScores(context: TrialContext): Pick<TrialResult, 'scores' | 'lowScores'> {
  const scores: Score[] = [];
  const lowScores: Score[] = [];
  for (const dimension of context.testCase.dimensions) {
    const { value, reason = '', quote = '', quoteFound = true } = findDecidingScore(context, dimension) ?? {};
    if (value === undefined) continue;
    const score = { dimension: dimension.id, score: value, reason, quote, quoteFound };
    scores.push(score);
    if (value < dimension.least) lowScores.push(score);
  }
  return { scores, lowScores };
}

export function summariseTrial(context: TrialContext): TrialResult {
  const { variant, testCase, trial, grades } = context;
  const choice = summariseChoice(context);
  const checks = [...choice.checks, ...testCase.checks.flatMap((check) => summariseCheck(context, check))];
  if (checks.every(({ status }) => status === 'passed')) checks.push(...summariseStart(context));
  const has = (status: CheckResult['status']): boolean => checks.some((check) => check.status === status);
  const isCompleted = trial.status === 'completed';
  const isScored = testCase.dimensions.every(({ check }) =>
    grades.some((grade) => grade.check === check && knewExpectations(grade, testCase)),
  );
  const isOpen = has('open') || (isCompleted && !isScored);
  const { scores, lowScores } = summariseScores(context);
  return {
    variant,
    testCase,
    trial,
    grades,
    status: has('failed') ? 'failed' : isOpen || !isCompleted ? 'errored' : 'passed',
    checks,
    scores,
    lowScores,
    chosen: choice.chosen,
    isOpen,
    usage: addUsage(trial.usage, trial.user?.usage ?? NO_USAGE, ...grades.map(({ usage = NO_USAGE }) => usage)),
  };
}

/** For a comparison: the user reads only the agent's replies, so both sides are held to the judge's grades alone. */
export function ignoreRulings(result: TrialResult): TrialResult {
  const { testCase, checks } = result;
  if (!checks.some(({ overruled }) => overruled)) return result;
  return summariseTrial({ ...result, testCase: { ...testCase, rulings: undefined } });
}
