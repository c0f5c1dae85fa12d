// One row in a Claude Code process that answers many. A subagent's row is a command that forks into the subagent.
import type { Event, Fault, Turn, Usage } from './backend.ts';
import { checkCost, readClaudeLine } from './claude-events.ts';
import { ROW_COMMAND, TASK_DESCRIPTION } from './claude-subagent.ts';
import { SubagentReader } from './claude-subagent-events.ts';

export interface RowLine {
  type?: string;
  subtype?: string;
  claude_code_version?: string;
  mcp_servers?: { status: string }[];
  subagent_type?: string;
  prompt?: string;
  result?: string;
  is_api_error_message?: boolean;
  request_id?: string;
  request?: { subtype: string; input?: { prompt?: string } };
}

const NO_REPORT = 'NOTE: this skill ended without a final reply.';
/** After these, and after any notice to its user, the process may ask in another way than a fresh one. */
const CHANGE_OF_COURSE = /fallback|compact|retry|error|refus|^notification$|^informational$/;
/** Claude Code keeps a long result in a file, where a later row could read it. */
const SAVED_RESULT = '<persisted-output>';
const STRAYED: Fault = { cause: 'failed', message: 'Claude Code did not start the row as it was sent.', isSetup: true };

/** A conversation asks for its past rows. */
export const isHookCallback = ({ request }: RowLine): boolean => request?.subtype === 'hook_callback';

export function formatRow({ prompt, definition }: Turn, uuid: string): string {
  const content = definition ? `/${ROW_COMMAND} ${prompt}` : prompt;
  const message = { type: 'user', uuid, message: { role: 'user', content }, client_composed: !definition || undefined };
  return `${JSON.stringify(message)}\n`;
}

/** Reads one row as if its process were its own, and notes whatever speaks against another row in that process. */
export class RowReader {
  /** What the process has used, this row included. */
  total: Usage;
  /** The row was not begun as a fresh process would begin it, so it has no result. */
  hasStrayed = false;
  isDisturbed = false;
  /** A forked subagent met an error of the API, which a fresh process might have retried. */
  isUnretried = false;

  private readonly subagent?: SubagentReader;
  private ending?: RowLine;
  private lastText?: string;

  constructor(
    private readonly turn: Turn,
    private readonly before: Usage,
    private readonly version: string,
  ) {
    this.total = before;
    this.subagent = turn.definition && new SubagentReader({ ...turn, maxCostUsd: undefined });
  }

  read(line: RowLine): Event[] {
    if (this.isAstray(line)) {
      this.hasStrayed = true;
      return [{ type: 'halt', fault: STRAYED }];
    }
    if (line.type === 'control_response') return checkCost(line, this.turn.maxCostUsd, this.before.costUsd);
    if (isHookCallback(line)) return [{ type: 'lookup' }];
    if (line.type === 'system' && CHANGE_OF_COURSE.test(line.subtype ?? '')) this.isDisturbed = true;
    const events = this.subagent ? this.readFork(line, this.subagent) : readClaudeLine(line);
    return events.map((event) => {
      if (['continue', 'broken', 'nudge'].includes(event.type)) this.isDisturbed = true;
      if (event.type === 'text') this.lastText = event.text;
      if (event.type === 'result' && event.output.includes(SAVED_RESULT)) this.isDisturbed = true;
      if (event.type === 'end') this.isUnretried &&= event.fault !== undefined && !event.fault.isModelsOwn;
      return event.type === 'end' ? { ...event, usage: this.takeOwnUsage(event.usage) } : event;
    });
  }

  private isAstray(line: RowLine): boolean {
    const { subtype, claude_code_version: version, mcp_servers: servers = [], subagent_type: agent, prompt } = line;
    if (isHookCallback(line)) return line.request?.input?.prompt !== this.turn.prompt;
    if (subtype === 'init') return version !== this.version || servers.some(({ status }) => status !== 'connected');
    return subtype === 'task_started' && (agent !== this.turn.agent || prompt !== this.turn.prompt);
  }

  /** What the Agent tool tells in the summary of its task, a command tells in the result. */
  private readFork(line: RowLine, reader: SubagentReader): Event[] {
    if (line.is_api_error_message) this.isUnretried = true;
    if (line.subtype === 'task_notification') this.ending = line;
    if (line.type === 'result' && this.ending) {
      const { result = '' } = line;
      // When the last message is empty, the Agent tool hands back an earlier text, and a command a note.
      const summary = result.startsWith(NO_REPORT) ? (this.lastText ?? TASK_DESCRIPTION) : result;
      reader.read({ ...this.ending, summary });
    }
    // The pool has put the past rows into this prompt, in the hook's place.
    const hasRows = line.subtype === 'task_started' && this.turn.lookupHook;
    return hasRows ? [...reader.read(line), { type: 'lookup' }] : reader.read(line);
  }

  private takeOwnUsage(total: Usage): Usage {
    const subtract = (key: keyof Usage): number => {
      if (total[key] < this.before[key]) this.isDisturbed = true;
      // A count that has fallen was begun again. The rounding removes what subtracting fractions adds.
      return total[key] < this.before[key] ? total[key] : Number((total[key] - this.before[key]).toFixed(12));
    };
    this.total = total;
    return {
      inputTokens: subtract('inputTokens'),
      outputTokens: subtract('outputTokens'),
      costUsd: subtract('costUsd'),
    };
  }
}
