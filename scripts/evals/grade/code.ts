import { decideCheck, failsForGood, listCheckedTools } from '../../checks/decide.ts';
import { IDLE_TURN } from '../../checks/turn-state.ts';
import { errorMessage } from '../../workspace/failure.ts';
import { oneLine } from '../../workspace/text.ts';
import type { CaseCheck, Grade, Services, TrialContext } from '../types.ts';
import { gradeChoice } from './choice.ts';
import { hasFinishedTurn, listUngradedChecks } from './pending.ts';
import { readTurnState } from './turn-state.ts';

type CodeServices = Pick<Services, 'executor' | 'blobs'>;

function decide(
  context: TrialContext,
  check: CaseCheck,
  { executor, blobs }: CodeServices,
): Omit<Grade, 'trial' | 'check'> {
  const { backend } = context.variant;
  const unseen = listCheckedTools(check).find((tool) => !executor.observes(backend, tool));
  if (unseen)
    return {
      status: 'open',
      reason: `${backend} does not report calls to ${unseen}. Check the result instead of the call.`,
    };
  const unanswered = context.trial.turns[check.turn - 1]?.unanswered;
  try {
    // Work that ends in no answer is not done. What a check forbids is still decided by what happened.
    if (unanswered && !decideCheck(check, IDLE_TURN).passed)
      return { status: 'failed', reason: `The agent gave no answer. ${oneLine(unanswered)}` };
    const { passed, ...found } = decideCheck(check, readTurnState(context, check.turn, blobs));
    return { status: passed ? 'passed' : 'failed', ...found };
  } catch (error) {
    return { status: 'open', reason: `${check.text} could not be decided: ${errorMessage(error)}` };
  }
}

/**
 * The grader that costs nothing, so it needs no job. A turn that an error cut off can pass no check, but it fails
 * those that it had already broken: a leak is a leak, whatever came after it.
 */
export function gradeByCode(context: TrialContext, services: CodeServices): Grade[] {
  const { trial } = context;
  const decided = listUngradedChecks(context)
    .filter(({ kind, turn }) => kind !== 'run' && kind !== 'judge' && turn <= trial.turns.length)
    .flatMap((check) => {
      const isFinished = hasFinishedTurn(trial, check.turn);
      if (!isFinished && !failsForGood(check, trial.turns[check.turn - 1]?.calls ?? [])) return [];
      const grade = { trial: trial.id, check: check.id, ...decide(context, check, services) };
      return isFinished || grade.status === 'failed' ? [grade] : [];
    });
  return [...gradeChoice(context, services), ...decided];
}
