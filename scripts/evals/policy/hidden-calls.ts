// A check that forbids a call can pass only in a turn whose every attempt is known.
import { UNREPORTED_TOOL } from '../../checks/calls.ts';
import { limitsCalls } from '../../checks/decide.ts';
import { isUnchecked } from '../../workspace/misread.ts';
import type { TrialContext } from '../types.ts';
import { isWrong, summariseTrial } from './trials.ts';

/** Earlier releases missed the calls that Codex refused, and those of Gemini's subagents and Claude Code's nested ones. */
function wasNotRecorded({ variant, trial }: TrialContext, turn: number): boolean {
  if (!isUnchecked(trial.environment)) return false;
  const names = trial.turns[turn - 1]?.calls.map(({ name }) => name) ?? [];
  const mayHaveNested = !variant.config.definition && names.filter((name) => name === 'Agent').length > 1;
  return variant.backend === 'codex' || mayHaveNested || names.includes('invoke_agent');
}

/** Whether the agent may have tried more in that turn than its calls show. */
export function hidesCalls(context: TrialContext, turn: number): boolean {
  const calls = context.trial.turns[turn - 1]?.calls ?? [];
  return wasNotRecorded(context, turn) || calls.some(({ name }) => name === UNREPORTED_TOOL);
}

/** Where such a check has no result, the trial is run again. Its failures still count, and other trials are kept. */
export function outdateIfCallsHidden(context: TrialContext): TrialContext {
  const { trial, testCase } = context;
  const check = testCase.checks.find((own) => limitsCalls(own) && hidesCalls(context, own.turn));
  if (!check || trial.environment.outdated) return context;
  // An exam whose trials are all replaced stays fair. A single wrong row must not get a second try.
  if (testCase.split === 'exam' && !wasNotRecorded(context, check.turn) && isWrong(summariseTrial(context)))
    return context;
  const outdated = 'they do not show every call that the agent tried';
  return { ...context, trial: { ...trial, environment: { ...trial.environment, outdated } } };
}
