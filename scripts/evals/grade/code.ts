import { decideCheck, failsForGood, limitsCalls, listCheckedTools } from '../../checks/decide.ts';
import { IDLE_TURN } from '../../checks/turn-state.ts';
import { errorMessage } from '../../workspace/failure.ts';
import { oneLine } from '../../workspace/text.ts';
import { hidesCalls } from '../policy/hidden-calls.ts';
import { CHOSEN } from '../policy/trials.ts';
import { findLastTurn, hasFinished, listCoveredCalls } from '../turns.ts';
import type { CaseCheck, Grade, Trial, TrialContext } from '../types.ts';
import { gradeChoice, isChoiceDue } from './choice.ts';
import type { Grader, Services } from './grader.ts';
import { listUngradedChecks } from './pending.ts';
import { readTurnState } from './turn-state.ts';
import { leaveUnobserved } from './unseen-calls.ts';

function decide(
  context: TrialContext,
  check: CaseCheck,
  { executor, blobs }: Services,
): Omit<Grade, 'trial' | 'check' | 'by'> {
  const { backend } = context.variant;
  const unseen = listCheckedTools(check).find((tool) => !executor.observes(backend, tool));
  if (unseen)
    return {
      status: 'open',
      error: 'unobserved',
      reason: `${backend} does not report calls to ${unseen}. Check the result instead of the call.`,
    };
  const unanswered = context.trial.turns[findLastTurn(context.trial, check) - 1]?.unanswered;
  try {
    // Work that ends in no answer is not done. What a check forbids is still decided by what happened.
    if (unanswered && !decideCheck(check, IDLE_TURN).passed)
      return { status: 'failed', reason: `The agent gave no answer. ${oneLine(unanswered)}` };
    const { passed, isUndecided, ...found } = decideCheck(check, readTurnState(context, check, blobs));
    if (isUndecided)
      return {
        status: 'open',
        error: 'unobserved',
        reason: `${found.reason} Tell the agent to write plain commands, or check the result instead of the call.`,
      };
    if (passed && limitsCalls(check) && hidesCalls(context, check)) return leaveUnobserved(context, check);
    return { status: passed ? 'passed' : 'failed', ...found };
  } catch (error) {
    return { status: 'open', error: 'crashed', reason: `${check.text} could not be decided: ${errorMessage(error)}` };
  }
}

/** A file that a whole turn changed counts as changed, however the conversation would have gone on. */
function isChangeFinal({ turns }: Trial, { kind }: CaseCheck): boolean {
  return kind.startsWith('files-unchanged') && !turns.at(-1)?.cutOff;
}

/** A turn that an error cut off can pass no check, but it fails those that it had already broken: a leak is a leak. */
function listDueChecks(context: TrialContext): CaseCheck[] {
  const { trial } = context;
  return listUngradedChecks(context)
    .filter(({ kind, turn }) => kind !== 'run' && kind !== 'judge' && turn <= trial.turns.length)
    .filter(
      (check) =>
        hasFinished(trial, check) || failsForGood(check, listCoveredCalls(trial, check)) || isChangeFinal(trial, check),
    );
}

export const codeGrader: Grader = {
  cost: 'none',
  hasWork: (context) => isChoiceDue(context) || listDueChecks(context).length > 0,
  grade(context, services) {
    const { trial } = context;
    const origin = { trial: trial.id, by: { grader: 'code' } };
    const decided = listDueChecks(context).flatMap((check) => {
      const grade = { ...origin, check: check.id, ...decide(context, check, services) };
      return hasFinished(trial, check) || grade.status === 'failed' ? [grade] : [];
    });
    if (!isChoiceDue(context)) return decided;
    return [{ ...origin, check: CHOSEN, ...gradeChoice(context, services.executor) }, ...decided];
  },
};
