// A conversation as any host recorded it, and the steps from which each host's reader builds one.
import type { ToolCall } from '../../backends/backend.ts';
import { UNREPORTED_TOOL } from '../../checks/calls.ts';
import type { DeliveredVersion } from '../../delivery/versions.ts';
import { hashValue } from '../../workspace/hash.ts';
import type { Host } from '../../workspace/hosts.ts';

/** Twice what the judge is shown. No check that code decides reads more than the start. */
const LONGEST_OUTPUT = 8000;

export interface ObservedCall extends ToolCall {
  /** Whether the tool did its work. Absent while the record has no result. */
  succeeded?: boolean;
}

/** An agent, skill or instruction file that the model was given. Hosts differ in how much of that they record. */
export interface LoadedText {
  kind: DeliveredVersion['loadedAs'];
  name?: string;
  text?: string;
}

export interface RecordedTurn {
  /** The same in each copy of the conversation. */
  key: string;
  /** In ms since 1970. */
  at: number;
  prompt: string;
  reply: string;
  texts: string[];
  calls: ObservedCall[];
  loaded: LoadedText[];
  /** The model ended it with an answer. */
  isFinished: boolean;
  /** A line of it could not be read. */
  isDamaged: boolean;
}

export interface RecordedConversation {
  host: Host;
  id: string;
  file: string;
  cwd: string;
  branch?: string;
  /** Only for a subagent's conversation: its id, and its parent's record. */
  parent?: { agentId: string; file?: string };
  turns: RecordedTurn[];
  damagedLines: number;
}

/** The files that are read together: a conversation's own, and those of its subagents. */
export interface RecordFiles {
  main: string;
  others: string[];
}

export interface RecordReader {
  list(): RecordFiles[];
  read(files: RecordFiles): RecordedConversation[];
}

/** Stands for the calls of a subagent or a script that the record does not show. */
export const UNSEEN_CALLS: ObservedCall = { name: UNREPORTED_TOOL, input: {}, output: '', denied: false };

/** The calls of each subagent follow the call that started it. `find` gives nothing for a call that started none. */
export function addNestedCalls(
  { turns }: RecordedConversation,
  find: (call: ObservedCall) => RecordedTurn[] | 'unknown' | undefined,
): void {
  const expand = (call: ObservedCall): ObservedCall[] => {
    const nested = call.denied ? undefined : find(call);
    if (nested === undefined || nested === 'unknown') return nested ? [call, UNSEEN_CALLS] : [call];
    const isWhole = nested.every(({ isFinished, isDamaged }) => isFinished && !isDamaged);
    return [call, ...nested.flatMap(({ calls }) => calls), ...(isWhole ? [] : [UNSEEN_CALLS])];
  };
  for (const turn of turns) turn.calls = turn.calls.flatMap(expand);
}

export class TurnBuilder {
  readonly turns: RecordedTurn[] = [];
  damagedLines = 0;
  private readonly calls = new Map<string, ObservedCall[]>();
  private early: LoadedText[] = [];
  private messageId?: string;

  ask(prompt: string, timestamp: string | undefined, id: string | undefined): void {
    const at = Date.parse(timestamp ?? '') || 0;
    const key = hashValue([id ?? at, prompt]).slice(0, 16);
    const loaded = this.early.splice(0);
    this.turns.push({ key, at, prompt, reply: '', texts: [], calls: [], loaded, isFinished: false, isDamaged: false });
    this.messageId = undefined;
  }

  /** What comes before the first prompt belongs to the first turn. */
  load(loaded: LoadedText): void {
    (this.turns.at(-1)?.loaded ?? this.early).push(loaded);
  }

  /** Parts with one `messageId` are one text. */
  say(text: string, { isLast = true, messageId }: { isLast?: boolean; messageId?: string } = {}): void {
    const turn = this.turns.at(-1);
    if (!turn || !text.trim()) return;
    turn.reply = messageId && messageId === this.messageId ? `${turn.texts.pop()}${text}` : text;
    turn.texts.push(turn.reply);
    turn.isFinished = isLast;
    this.messageId = messageId;
  }

  /** One call of the host's may be several of Claude Code's. */
  call(id: string, named: Pick<ToolCall, 'name' | 'input'>[]): ObservedCall[] {
    const calls = named.map((call) => ({ ...call, output: '', denied: false }));
    this.calls.set(id, calls);
    this.turns.at(-1)?.calls.push(...calls);
    this.breakOff();
    return calls;
  }

  answer(id: string, output: string, outcome: Pick<ObservedCall, 'denied' | 'succeeded'>): ObservedCall[] {
    const calls = this.calls.get(id) ?? [];
    const half = LONGEST_OUTPUT / 2;
    const kept = output.length > LONGEST_OUTPUT ? `${output.slice(0, half)}\n[cut]\n${output.slice(-half)}` : output;
    return calls.map((call) => Object.assign(call, outcome, { output: kept }));
  }

  /** What the model said last was not its answer. */
  breakOff(): void {
    const turn = this.turns.at(-1);
    if (turn) turn.isFinished = false;
    this.messageId = undefined;
  }

  noteDamage(): void {
    const turn = this.turns.at(-1);
    if (turn) turn.isDamaged = true;
    this.damagedLines++;
  }
}
