import { classifyError } from './api-errors.ts';
import type { Cause, End, Event, Fault, Turn } from './backend.ts';
import { checkCost, joinText, type Line, readClaudeLine, readOfferByResult } from './claude-events.ts';
import { joinSession, TASK_DESCRIPTION } from './claude-subagent.ts';
import { holdsOpening } from './gaps.ts';

/** The further fields that tell of a subagent. */
interface SubagentLine extends Line {
  task_id?: string;
  agent_id?: string;
  subagent_type?: string;
  usage?: { tool_uses?: number };
  status?: string;
  summary?: string;
  is_api_error_message?: boolean;
  subagent_retry?: { attempt?: number; retry_delay_ms?: number; error_status?: number | null; error_category?: string };
}

const CAUSES: Record<string, Cause> = { authentication_failed: 'login', rate_limit: 'limit', billing_error: 'limit' };
const TURN_LIMIT = /^NOTE: this agent stopped at its (\d+)-turn limit/;
/** Claude Code fails a subagent that said nothing at all. */
const NO_REPLY = 'No assistant messages found';

/** Unlike a main conversation's, a subagent's API error has its status only in its text. */
function parseApiError({ message: said, error = '' }: SubagentLine, summary: string): Fault {
  const message = joinText(said?.content);
  if (error === 'max_output_tokens' || said?.stop_reason === 'refusal')
    return { cause: 'failed', message, isModelsOwn: true };
  const [, status] = /, HTTP (\d{3})\b/.exec(summary) ?? /API Error: \D*\b([45]\d\d)\b/.exec(message) ?? [];
  const unanswered = error === 'invalid_request' ? 'failed' : 'unreachable';
  const fault = classifyError(message, Number(status), unanswered);
  return { ...fault, cause: CAUSES[error] ?? fault.cause };
}

/** Reads one turn's output as if the subagent were the main conversation. Of the parent, only the usage counts. */
export class SubagentReader {
  private id?: string;
  /** Claude Code hands a subagent's caller its last block of text, and nothing that came before. */
  private reply?: string;
  private apiError?: SubagentLine;
  private ending?: SubagentLine;
  /** What the parent was told, which says why a subagent did not start. */
  private handBack = '';
  private readonly openCalls = new Set<string>();

  constructor(private readonly turn: Pick<Turn, 'agent' | 'maxCostUsd' | 'permission'>) {}

  read(value: object): Event[] {
    const line = value as SubagentLine;
    if (line.subtype === 'hook_response') return readClaudeLine(line);
    if (line.type === 'system') return this.readStatus(line);
    if (line.type === 'control_response') return this.ending ? [] : checkCost(line, this.turn.maxCostUsd);
    if (line.type === 'result') return [this.readEnd(line)];
    if (line.subagent_retry) {
      const { error_category: error, ...retry } = line.subagent_retry;
      return readClaudeLine({ ...retry, subtype: 'api_retry', error });
    }
    if (line.parent_tool_use_id) return this.readMessage(line);
    if (line.type === 'user' && Array.isArray(line.message?.content))
      this.handBack ||= joinText(line.message.content[0]?.content);
    return [];
  }

  private readStatus(line: SubagentLine): Event[] {
    if (line.subtype === 'task_started') this.id ??= line.task_id;
    if (line.subtype === 'task_notification' && line.task_id === this.id) this.ending = line;
    const session = joinSession(line.session_id, this.id ?? '');
    if (line.subtype === 'init')
      return [{ type: 'start', session, model: line.model, version: line.claude_code_version }];
    return line.subtype === 'task_started' && line.task_id === this.id ? [{ type: 'start', session }] : [];
  }

  /** As opposed to the line of a subagent that it has started. Before 2.1.292, a line has no `agent_id`. */
  private isOwn({ agent_id, subagent_type, parent_tool_use_id }: SubagentLine): boolean {
    if (agent_id) return agent_id === this.id;
    return subagent_type === this.turn.agent && !this.openCalls.has(String(parent_tool_use_id));
  }

  private readMessage(line: SubagentLine): Event[] {
    const isOwn = this.isOwn(line);
    if (isOwn && line.type === 'assistant') this.apiError = line.is_api_error_message ? line : undefined;
    return readClaudeLine(isOwn ? { ...line, parent_tool_use_id: null } : line).map((event) => {
      if (event.type === 'text') this.reply = event.text;
      if (event.type === 'nudge') this.reply ??= '';
      // A subagent is asked for its whole answer again. That serves a caller, but a trial wants an undisturbed one.
      if (event.type === 'broken' && this.turn.permission !== 'trial') return { type: 'nudge' };
      if (event.type === 'call') this.openCalls.add(event.id);
      if (event.type !== 'result') return event;
      this.openCalls.delete(event.id);
      return readOfferByResult(event);
    });
  }

  private findFault(parent: Fault | undefined): Fault | undefined {
    const { status, summary = '' } = this.ending ?? {};
    if (this.apiError) return parseApiError(this.apiError, summary);
    const [, limit] = TURN_LIMIT.exec(summary) ?? [];
    if (limit) return { cause: 'failed', message: `The agent reached its limit of ${limit} turns.`, isModelsOwn: true };
    if (status === 'completed') return undefined;
    if (summary === NO_REPLY) return { cause: 'failed', message: 'The reply was empty.', isModelsOwn: true };
    if (status === 'stopped') return { cause: 'cancelled', message: 'The run was interrupted.' };
    const message = `The subagent did not finish: ${summary || this.handBack}`;
    return parent ?? { cause: 'failed', message, isSetup: this.id === undefined || undefined };
  }

  /** What the parent was told, where that is not the last text that was read. */
  private findReply(): string | undefined {
    const { reply, handBack, ending: { summary = '' } = {} } = this;
    if (reply === undefined) return undefined;
    // Of a subagent that said nothing, the summary is the task's description.
    const isHandedBack = reply ? holdsOpening(summary + handBack, reply) : summary === TASK_DESCRIPTION;
    return isHandedBack ? reply : summary;
  }

  private readEnd(line: SubagentLine): End {
    const [{ usage, denied, fault: parent }] = readClaudeLine(line) as [End];
    const fault = this.findFault(parent);
    const wasInRequest = fault?.cause === 'cancelled' && this.id !== undefined && this.openCalls.size === 0;
    const hadSteps = Boolean(this.ending?.usage?.tool_uses);
    const usageIncomplete = wasInRequest || undefined;
    return {
      type: 'end',
      reply: this.findReply(),
      isReplyExact: true,
      usage,
      denied,
      fault,
      hadSteps,
      usageIncomplete,
    };
  }
}
