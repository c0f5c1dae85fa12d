// `lint` refuses a case that an idle agent passes, but it runs no command. So a case that rests on `run` is tried here.
import { decideCheck, isDecidable } from '../../checks/decide.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { CaseCheck, TrialContext } from '../types.ts';
import { readTurnState } from './turn-state.ts';

export const IDLE_PASS =
  'Its `run` checks also succeed on the starting files, so it would pass even if the agent said and did nothing. Add a check that only the finished work passes.';

function toIdleContext(context: TrialContext): TrialContext {
  const turns = context.testCase.user.turns.map((prompt) => ({ prompt, reply: '', texts: [], calls: [], changes: {} }));
  return { ...context, trial: { ...context.trial, turns } };
}

/** Whether `check` is the last command of a case whose own checks all pass when the agent says and does nothing. */
export async function endsIdlePass(
  context: TrialContext,
  check: CaseCheck,
  blobs: BlobStore,
  succeeds: (idle: TrialContext, command: CaseCheck) => Promise<boolean>,
): Promise<boolean> {
  const own = context.testCase.checks.filter(({ gate }) => !gate);
  const commands = own.filter(({ kind }) => kind === 'run');
  if (commands.at(-1)?.id !== check.id) return false;
  const idle = toIdleContext(context);
  const passesByCode = (other: CaseCheck): boolean =>
    isDecidable(other.kind) && decideCheck(other, readTurnState(idle, other.turn, blobs)).passed;
  if (!own.every((other) => other.kind === 'run' || passesByCode(other))) return false;
  for (const command of commands) if (!(await succeeds(idle, command))) return false;
  return true;
}
