import { toolName } from '../formats/tools.ts';
import { classifyError, classifyStatus, findFullContext } from './api-errors.ts';
import { addUsage, type Event, type Fault, type Usage } from './backend.ts';
import { readLookupHook } from './claude-lookup.ts';

interface Block {
  type: string;
  text?: string;
  id: string;
  name: string;
  input?: unknown;
  tool_use_id: string;
  content?: string | Block[];
}

/** The fields that we read from a line of `--output-format stream-json`. */
export interface Line {
  type: string;
  subtype?: string;
  session_id: string;
  model?: string;
  tools?: string[];
  claude_code_version?: string;
  parent_tool_use_id?: string | null;
  message?: { id?: string; model?: string; stop_reason?: string; content?: string | Block[] };
  isSynthetic?: boolean;
  tool_result_meta?: { id: string; non_execution_kind?: string; permission_decision?: { decision: string } }[];
  error?: string;
  error_status?: number | null;
  attempt?: number;
  retry_delay_ms?: number;
  is_error?: boolean;
  terminal_reason?: string;
  stop_reason?: string | null;
  api_error?: string;
  api_error_status?: number | null;
  result?: string;
  num_turns?: number;
  errors?: string[];
  structured_output?: unknown;
  permission_denials?: { tool_use_id: string }[];
  total_cost_usd?: number;
  modelUsage?: Record<string, Record<string, number>>;
}

export function joinText(content: Block['content']): string {
  return typeof content === 'string' ? content : (content ?? []).map((block) => block.text ?? '').join('\n');
}

/** Claude Code writes its own error messages as the model's, under this name. */
const NO_MODEL = '<synthetic>';

/** Claude Code tells why it prompts the model again only in the words of that prompt. */
function fromOwnPrompt(text: string): Event {
  if (text.startsWith('Output token limit hit')) return { type: 'continue' };
  return { type: text.startsWith('Your response above was cut off') ? 'broken' : 'nudge' };
}

function fromText(text: string, { type, message, isSynthetic, parent_tool_use_id }: Line): Event[] {
  if (parent_tool_use_id || message?.model === NO_MODEL) return [];
  if (type === 'assistant') return [{ type: 'text', text, messageId: message?.id }];
  return isSynthetic ? [fromOwnPrompt(text)] : [];
}

function fromBlock(block: Block, line: Line): Event[] {
  if (block.type === 'text') return fromText(block.text ?? '', line);
  if (block.type === 'tool_use')
    return [{ type: 'call', id: block.id, name: toolName(block.name), input: block.input }];
  if (block.type !== 'tool_result') return [];
  const meta = line.tool_result_meta?.find(({ id }) => id === block.tool_use_id);
  const output = joinText(block.content);
  const isInvalid = output.startsWith('<tool_use_error>InputValidationError');
  const denied = isInvalid || meta?.permission_decision?.decision === 'reject';
  // An interrupted call has no result. It is of the same kind as one that lacked approval, but has no decision.
  if (meta?.non_execution_kind === 'user-rejected' && !denied) return [];
  return [{ type: 'result', id: block.tool_use_id, output, denied }];
}

/** An API error still has `subtype: success`, so only `is_error` tells. */
function parseFault(line: Line): Fault | undefined {
  if (!line.is_error) return undefined;
  const message = line.result || line.errors?.join(' ') || `The run ended with ${line.subtype}.`;
  if (line.terminal_reason?.startsWith('aborted')) return { cause: 'cancelled', message: 'The run was interrupted.' };
  if (line.subtype === 'error_max_budget_usd') return { cause: 'budget', message };
  // These come with no status, like a lost connection, though the API did answer.
  const isAnswered = line.api_error === 'max_output_tokens' || line.stop_reason === 'refusal';
  if (isAnswered || line.subtype === 'error_max_turns') return { cause: 'failed', message, isModelsOwn: true };
  if (line.terminal_reason !== 'api_error') return findFullContext(message) ?? { cause: 'failed', message };
  if (line.api_error === 'no_credential') return { cause: 'login', message };
  return classifyError(message, line.api_error_status, 'unreachable');
}

/** `modelUsage` counts subagents and side calls too, which `usage` leaves out. */
function parseUsage({ modelUsage = {}, total_cost_usd = 0 }: Line): Usage {
  const parts = Object.values(modelUsage).map(
    ({ inputTokens = 0, cacheReadInputTokens = 0, cacheCreationInputTokens = 0, outputTokens = 0 }) => ({
      inputTokens: inputTokens + cacheReadInputTokens + cacheCreationInputTokens,
      outputTokens,
      costUsd: 0,
    }),
  );
  return { ...addUsage(...parts), costUsd: total_cost_usd };
}

function fromResult(line: Line): Event {
  return {
    type: 'end',
    reply: line.is_error ? undefined : line.result,
    structured: line.structured_output,
    hadSteps: (line.num_turns ?? 0) > 1,
    denied: line.permission_denials?.map((denial) => denial.tool_use_id),
    fault: parseFault(line),
    usage: parseUsage(line),
    usageIncomplete: line.terminal_reason === 'aborted_streaming' || undefined,
  };
}

/** Claude Code does not say whether a wait was announced. Its own double from 0.5 s to 32 s, plus up to a quarter. */
function fromRetry({ error_status: status, error, attempt = 1, retry_delay_ms: delayMs = 0 }: Line): Event {
  const message = status ? `The API keeps answering ${status} (${error}).` : 'The API cannot be reached.';
  const backOffMs = Math.min(500 * 2 ** (attempt - 1), 32_000);
  const cause = classifyStatus(status);
  const isAnnounced = cause !== 'login' && delayMs > Math.ceil(backOffMs * 1.25);
  return { type: 'retry', fault: { cause, message, waitMs: isAnnounced ? delayMs : undefined }, delayMs };
}

/** Reads the answer to a poll. `spentBefore` is what earlier rows of the same process have cost. */
export function checkCost(line: object, maxCostUsd: number | undefined, spentBefore = 0): Event[] {
  const total: number = Object(line).response?.response?.session?.total_cost_usd ?? 0;
  if (!maxCostUsd || total - spentBefore < maxCostUsd) return [];
  return [{ type: 'halt', fault: { cause: 'budget', message: `Reached maximum budget ($${maxCostUsd})` } }];
}

export function readClaudeLine(value: object): Event[] {
  const line = value as Line;
  if (line.type === 'result') return [fromResult(line)];
  if (line.subtype === 'init') {
    const { session_id: session, model, claude_code_version: version } = line;
    return [{ type: 'start', session, model, version, tools: line.tools?.map(toolName) }];
  }
  if (line.subtype === 'api_retry') return [fromRetry(line)];
  if (line.subtype === 'hook_response') return readLookupHook(line);
  const content = line.message?.content;
  if (typeof content === 'string') return line.isSynthetic ? fromText(content, line) : [];
  const events = Array.isArray(content) ? content.flatMap((block) => fromBlock(block, line)) : [];
  const model = line.parent_tool_use_id ? undefined : line.message?.model;
  return model && model !== NO_MODEL && events.length > 0 ? [{ type: 'answer', model }, ...events] : events;
}

/** A subagent may have tools that the conversation does not list, so only the result tells that a tool was not offered. */
export function readOfferByResult(event: Event): Event {
  if (event.type === 'start') return { ...event, tools: undefined };
  if (event.type !== 'result') return event;
  return { ...event, denied: event.denied || event.output.startsWith('<tool_use_error>Error: No such tool') };
}
