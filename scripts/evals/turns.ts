// How many turns a case has, and which of them a check covers. With a simulated user, only a trial can tell.
import type { ToolCall } from '../backends/backend.ts';
import type { Case, CaseCheck, Trial } from './types.ts';

export type TurnRange = Pick<CaseCheck, 'turn' | 'toEnd'>;

export function countMostTurns({ user }: Case): number {
  return user.simulated?.maxTurns ?? user.turns.length;
}

/** It is also asked after the last turn allowed, to learn whether it was cut short. */
export function countMostUserCalls({ user: { turns, simulated } }: Case): number {
  return simulated ? simulated.maxTurns - turns.length + 1 : 0;
}

export function findLastTurn({ turns }: Trial, { turn, toEnd }: TurnRange): number {
  return toEnd ? Math.max(turn, turns.length) : turn;
}

/** Their numbers, from 1. */
export function listCoveredTurns(trial: Trial, span: TurnRange): number[] {
  return Array.from({ length: findLastTurn(trial, span) - span.turn + 1 }, (_, index) => span.turn + index);
}

export function listCoveredCalls(trial: Trial, span: TurnRange): ToolCall[] {
  return trial.turns.slice(span.turn - 1, findLastTurn(trial, span)).flatMap(({ calls }) => calls);
}

/** Whether all that it covers has happened. A conversation that an error ended has no end to check. */
export function hasFinished({ turns, status }: Trial, { turn, toEnd }: TurnRange): boolean {
  return turn <= turns.length && !turns[turn - 1]?.cutOff && (!toEnd || status === 'completed');
}

export function nameTurns({ turn, toEnd }: TurnRange): string {
  return toEnd ? `turn ${turn} to the end` : `turn ${turn}`;
}
