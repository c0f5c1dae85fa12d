// A check that forbids a call can pass only in a turn whose every attempt is known.

import { UNREPORTED_TOOL } from '../../checks/calls.ts';
import { decideCheck, isDecidable, limitsCalls } from '../../checks/decide.ts';
import type { CheckOutcome } from '../../checks/outcome.ts';
import { IDLE_TURN } from '../../checks/turn-state.ts';
import { isUnchecked } from '../../workspace/misread.ts';
import { listCoveredCalls, type TurnRange } from '../turns.ts';
import type { Case, CaseCheck, Grade, Trial, TrialContext } from '../types.ts';
import { isAbstention } from './grades.ts';
import { isWrong, summariseTrial } from './trials.ts';

/** Earlier releases missed the calls that Codex refused, and those of Gemini's subagents and Claude Code's nested ones. */
function wasNotRecorded({ variant, trial }: TrialContext, turn: number): boolean {
  if (!isUnchecked(trial.environment)) return false;
  const names = trial.turns[turn - 1]?.calls.map(({ name }) => name) ?? [];
  const mayHaveNested = !variant.config.definition && names.filter((name) => name === 'Agent').length > 1;
  return variant.backend === 'codex' || mayHaveNested || names.includes('invoke_agent');
}

/** Whether the agent may have tried more in those turns than its calls show. */
export function hidesCalls(context: TrialContext, span: TurnRange): boolean {
  const calls = listCoveredCalls(context.trial, span);
  return wasNotRecorded(context, span.turn) || calls.some(({ name }) => name === UNREPORTED_TOOL);
}

/** Nothing unless the check limits calls, and needs no more than the calls of a turn that the trial has. */
function decideByCalls(check: CaseCheck, trial: Trial): CheckOutcome | undefined {
  return check.turn <= trial.turns.length && limitsCalls(check) && isDecidable(check.kind)
    ? decideCheck(check, { ...IDLE_TURN, calls: listCoveredCalls(trial, check) })
    : undefined;
}

/** Earlier releases overlooked some commands in a shell line. Such a pass is graded again, which calls no model. */
export function dropWrongPasses(trial: Trial, { checks }: Case, grades: Grade[]): Grade[] {
  if (!isUnchecked(trial.environment)) return grades;
  const wrong = checks.filter((check) => {
    const outcome = decideByCalls(check, trial);
    return outcome && !outcome.passed && !outcome.isUndecided;
  });
  return grades.filter(({ check, status }) => status !== 'passed' || !wrong.some(({ id }) => id === check));
}

/** The suite keeps such a trial: its line may have been a real attempt, which a clean trial must not wipe out. */
function isRowUndecided({ testCase, trial, grades }: TrialContext, check: CaseCheck): boolean {
  if (testCase.split === 'suite') return false;
  const isGraded = grades.some((grade) => grade.check === check.id);
  return trial.status === 'completed' && !isGraded && decideByCalls(check, trial)?.isUndecided === true;
}

/** Whether a `judge:` statement is about a turn that an earlier release recorded in part. */
export function isJudgedOnPart(context: TrialContext): boolean {
  return context.testCase.checks.some(({ kind, turn }) => kind === 'judge' && wasNotRecorded(context, turn));
}

/** Where a check has no result for lack of calls, the trial is run again. Its failures still count, and other trials are kept. */
export function outdateIfCallsHidden(context: TrialContext): TrialContext {
  const { trial, testCase, grades } = context;
  const check = testCase.checks.find(
    (own) => limitsCalls(own) && (hidesCalls(context, own) || isRowUndecided(context, own)),
  );
  const hasAbstained = grades.some(
    (grade) => isAbstention(grade) && testCase.checks.some(({ id }) => id === grade.check),
  );
  if (!(check || hasAbstained) || trial.environment.outdated) return context;
  // An exam whose trials are all replaced stays fair. A single wrong row must not get a second try.
  const areAllReplaced = check && wasNotRecorded(context, check.turn);
  if (testCase.split === 'exam' && !areAllReplaced && isWrong(summariseTrial(context))) return context;
  const outdated = 'they do not show every call that the agent tried';
  return { ...context, trial: { ...trial, environment: { ...trial.environment, outdated } } };
}
