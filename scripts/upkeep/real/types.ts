// What is known of the delivered agent's work for its users.
import type { Grade } from '../../evals/types.ts';
import type { RecordedConversation, RecordedTurn } from '../hosts/conversation.ts';

export type RealTurn = Omit<RecordedTurn, 'loaded'>;

/** One conversation in which the agent ran or, for a skill, one turn. */
export interface RealRun extends Pick<RecordedConversation, 'host' | 'file' | 'cwd' | 'branch' | 'parent'> {
  /** It stays the same as the conversation grows. */
  id: string;
  /** The folder that a trial's stands in for. */
  root: string;
  /** The identity of the delivered version. */
  version: string;
  /** When the conversation's next turn began, if it has one. */
  end?: number;
  turns: RealTurn[];
  /** The judge's, which were paid for. Code decides the others afresh, so that they follow the suite. */
  grades: Grade[];
  /** The names of its replies before it grew, under which it may have been marked. */
  earlierReplies?: string[];
}

export interface GateResult {
  gate: string;
  /** `open`: the record cannot show whether it held. */
  status: 'passed' | 'failed' | 'open';
  failures: { turn: number; check: string; reason: string }[];
  /** The judge's answers, and whether it has yet to be asked for any. */
  judged: { passed: boolean; reason: string }[];
  awaitsJudge: boolean;
}

export interface CheckedRun {
  run: RealRun;
  /** Names what was asked and answered. A mark belongs to this. */
  reply: string;
  isCurrent: boolean;
  gates: GateResult[];
}

export interface GateTotals {
  gate: string;
  broken: number;
  held: number;
  noResult: number;
}

export interface RealTotals {
  runs: number;
  good: number;
  bad: number;
  /** The runs that broke any gate. */
  broken: number;
  gates: GateTotals[];
}

/** The totals are those of the installed version. */
export interface RealUse extends RealTotals {
  older: RealTotals;
  /** When the hosts' records were last read. */
  readAt: string;
}
