// Grok's own format, `streaming-json`, runs the text of a broken response into that of its retry. This one does not.
import { classifyError, describeEarlyStop } from './api-errors.ts';
import type { End, Event, Fault, Usage } from './backend.ts';
import { readUnknownLine } from './unknown-events.ts';

/** How it answers a call to a tool that is not on offer, or that a rule or its sandbox forbids. */
const REFUSAL = /Tool not found|denied/i;

interface Block {
  type?: string;
  text: string;
  id: string;
  name: string;
  input?: unknown;
  tool_use_id: string;
  content?: unknown;
  is_error?: boolean;
}

/** The fields that we read from a line of `--output-format streaming-messages-json`. */
interface Line {
  type?: string;
  subtype?: string;
  session_id: string;
  model?: string;
  tools?: string[];
  message?: { id?: string; content?: Block[] };
  is_error?: boolean;
  result?: string;
  errors?: string[];
  stop_reason?: string | null;
  usage?: Record<string, number | undefined>;
}

function parseBlock(block: Block, messageId?: string): Event[] {
  const { type = '', text, id, name, input, content = '' } = block;
  if (type === 'text') return [{ type: 'text', text, messageId }];
  if (type === 'tool_use' || type === 'server_tool_use') return [{ type: 'call', id, name, input }];
  if (!type.endsWith('tool_result')) return readUnknownLine(block);
  const output = typeof content === 'string' ? content : JSON.stringify(content);
  return [{ type: 'result', id: block.tool_use_id, output, denied: block.is_error && REFUSAL.test(output) }];
}

function parseUsage({ usage = {} }: Line): Usage {
  const { input_tokens = 0, cache_read_input_tokens = 0, cache_creation_input_tokens = 0, output_tokens = 0 } = usage;
  const inputTokens = input_tokens + cache_read_input_tokens + cache_creation_input_tokens;
  return { inputTokens, outputTokens: output_tokens, costUsd: 0 };
}

function parseFault({ subtype, is_error, stop_reason: reason, errors = [] }: Line): Fault | undefined {
  if (subtype === 'error_max_turns') return describeEarlyStop('max_turns', true);
  if (reason === 'max_tokens' || reason === 'refusal') return describeEarlyStop(reason, true);
  if (!is_error) return reason === 'end_turn' ? undefined : describeEarlyStop(reason ?? subtype, false);
  const message = errors.join('\n') || 'The run failed.';
  const status = /\((\d{3})\) from /.exec(message)?.[1];
  return classifyError(message, Number(status), /not (signed in|authenticated)/i.test(message) ? 'login' : 'failed');
}

function describeBreach(what: string): Fault {
  const message = `Grok ${what}, so the agent's limits may not hold. Update agentspawn, or choose another back end.`;
  return { cause: 'failed', message, isSetup: true };
}

export class GrokReader {
  private hasListedTools = false;
  private breach?: Fault;

  /** Grok drops a list of tools that it does not understand, so what it offers is checked against `allowed`. */
  constructor(private readonly allowed?: string[]) {}

  read(value: object): Event[] {
    const line = value as Line;
    const { type, subtype, session_id: session, model, message } = line;
    if (subtype === 'init') return [{ type: 'start', session, model }, ...this.checkTools(line)];
    if (type === 'result') return [this.end(line)];
    if (type !== 'assistant' && type !== 'user') return readUnknownLine(line);
    return (message?.content ?? []).flatMap((block) => parseBlock(block, message?.id));
  }

  private checkTools({ tools }: Line): Event[] {
    this.hasListedTools = tools !== undefined;
    const extra = tools?.filter((tool) => this.allowed?.includes(tool) === false) ?? [];
    if (extra.length === 0) return [];
    this.breach = describeBreach(`offered tools that the agent may not have (${extra.join(', ')})`);
    return [{ type: 'halt', fault: this.breach }];
  }

  private end(line: Line): End {
    const unchecked = this.allowed && !this.hasListedTools ? describeBreach('did not list its tools') : undefined;
    const fault = this.breach ?? parseFault(line) ?? unchecked;
    return { type: 'end', usage: parseUsage(line), reply: line.result, fault };
  }
}
