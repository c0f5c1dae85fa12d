import { hidesCalls } from '../policy/hidden-calls.ts';
import type { Executor } from '../run/executor.ts';
import type { CaseCheck, Grade, TrialContext } from '../types.ts';

/** For a grader that is given the calls: whether some may be missing. A back end that hides its shell may hide any. */
export function mayLackCalls(context: TrialContext, executor: Executor): boolean {
  const { variant, trial } = context;
  return (
    !executor.observes(variant.backend, 'Bash') ||
    trial.turns.some((_, index) => hidesCalls(context, { turn: index + 1 }))
  );
}

export function leaveUnobserved(
  { variant }: TrialContext,
  check: CaseCheck,
): Pick<Grade, 'status' | 'error' | 'reason'> {
  const reason = `${variant.backend} did not show every call that the agent tried, so "${check.text}" has no result. If that happens again, check the result instead of the call.`;
  return { status: 'open', error: 'unobserved', reason };
}
