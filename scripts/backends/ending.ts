// What went wrong in a turn, once its CLI has gone.
import { clip } from '../workspace/text.ts';
import { BROKEN_REPLY, findFullContext } from './api-errors.ts';
import type { Backend, End, Event, Fault, Turn } from './backend.ts';
import { findLookupFault } from './claude-lookup.ts';
import { findGap, isReplyBroken } from './gaps.ts';
import { type Exit, findProgram } from './process.ts';
import type { Outcome } from './transcript.ts';

interface Ending {
  backend: Backend;
  turn: Turn;
  events: Event[];
  /** As the CLI gave it. */
  end?: End;
  /** Set when we stopped the CLI, with our reason if that was a fault. */
  cut?: { fault?: Fault };
  exit: Exit;
  outcome: Outcome;
}

function unobserved({ backend, outcome }: Ending, gap: string): Fault {
  const cli = `${backend.name} ${outcome.version ?? ''}`.trim();
  const fix = 'Run `agentspawn doctor`, then update agentspawn or install a version of the CLI that it has tried.';
  return { cause: 'unobserved', message: `The output of ${cli} could not be read: ${gap}. ${fix}` };
}

/** A CLI that exits well, or that answers an interrupt and has no turn to break off, ended its turn unseen. */
function hasEndedUnseen({ events, end, cut, exit }: Ending): boolean {
  if (end) return false;
  if (!cut) return exit.code === 0 && /^\{"/m.test(exit.stdout);
  const hasAnswered = exit.stdout.includes('"control_response"');
  return cut.fault?.cause === 'timeout' && hasAnswered && events.at(-1)?.type === 'text';
}

/** The JSON on stdout is the conversation, which says nothing of why it ended. */
function silentExit(backend: Backend, { code, stdout, stderr }: Exit): Fault {
  const plain = stdout.replace(/^\{".*/gm, '').trim();
  const said = clip(stderr.trim() || plain || (stdout.trim() ? 'It gave no reason.' : 'It printed nothing.'), 2000);
  const ending = code === null ? 'was killed' : `ended (exit code ${code})`;
  const cause = /not logged in/i.test(stderr) ? 'login' : 'failed';
  const message = `${backend.name} ${ending} without an answer: ${said}`;
  return findFullContext(message) ?? { cause, message };
}

/** A limit that the CLI chose not to retry, and that announces no wait, will not reset soon. */
function markLasting(fault: Fault | undefined, backend: Backend, events: Event[]): Fault | undefined {
  const last = events.findLast(({ type }) => type === 'retry' || type === 'text' || type === 'call');
  const wasDeclined = backend.retriesLimits && last?.type !== 'retry' && fault?.waitMs === undefined;
  return fault?.cause === 'limit' && wasDeclined ? { ...fault, exhausted: true } : fault;
}

/** A CLI that fails or hangs before it has begun a conversation never gave the agent its turn. */
function markUnstarted(fault: Fault | undefined, events: Event[]): Fault | undefined {
  const hasBegun = events.some(({ type }) => type !== 'end');
  const isUnexplained = (fault?.cause === 'failed' && !fault.isModelsOwn) || fault?.cause === 'timeout';
  return isUnexplained && !hasBegun ? { ...fault, isSetup: true } : fault;
}

export function findFault(ending: Ending): Fault | undefined {
  const { backend, turn, events, end, cut, exit, outcome } = ending;
  const withoutRows = findLookupFault(turn, events, outcome.calls, end);
  if (withoutRows) return withoutRows;
  // A turn that the model itself failed is graded too.
  const gap = end && (!end.fault || end.fault.isModelsOwn) ? findGap(events, end) : undefined;
  if (gap) return unobserved(ending, gap);
  if (end && !end.fault) return isReplyBroken(events) ? BROKEN_REPLY : undefined;
  if (exit.overflow) return { cause: 'failed', message: `${findProgram(backend.command, turn.env)} ${exit.overflow}` };
  if (hasEndedUnseen(ending)) return unobserved(ending, 'it did not show the end of the turn');
  const fault = cut?.fault ?? markLasting(outcome.fault, backend, events);
  return markUnstarted(fault ?? (cut ? undefined : silentExit(backend, exit)), events);
}
