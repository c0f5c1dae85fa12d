import { toolName } from '../formats/tools.ts';
import { classifyStatus, type Event, type Fault } from './backend.ts';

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
interface Line {
  type: string;
  subtype?: string;
  session_id: string;
  model?: string;
  tools?: string[];
  claude_code_version?: string;
  parent_tool_use_id?: string | null;
  message?: { content?: string | Block[] };
  error?: string;
  error_status?: number | null;
  retry_delay_ms?: number;
  is_error?: boolean;
  terminal_reason?: string;
  api_error?: string;
  api_error_status?: number | null;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  permission_denials?: { tool_use_id: string }[];
  total_cost_usd?: number;
  usage?: Record<string, number>;
}

function joinText(content: Block['content']): string {
  return typeof content === 'string' ? content : (content ?? []).map((block) => block.text ?? '').join('\n');
}

function fromBlock(block: Block, line: Line): Event[] {
  if (block.type === 'tool_use')
    return [{ type: 'call', id: block.id, name: toolName(block.name), input: block.input }];
  if (block.type === 'tool_result') return [{ type: 'result', id: block.tool_use_id, output: joinText(block.content) }];
  const isOwnText = block.type === 'text' && line.type === 'assistant' && !line.parent_tool_use_id;
  return isOwnText ? [{ type: 'text', text: block.text ?? '' }] : [];
}

/** An API error still has `subtype: success`, so only `is_error` tells. */
function parseFault(line: Line): Fault | undefined {
  if (!line.is_error) return undefined;
  const message = line.result || line.errors?.join(' ') || `The run ended with ${line.subtype}.`;
  if (line.subtype === 'error_max_budget_usd') return { cause: 'budget', message };
  if (line.terminal_reason !== 'api_error') return { cause: 'failed', message };
  return { cause: line.api_error === 'no_credential' ? 'login' : classifyStatus(line.api_error_status), message };
}

function fromResult(line: Line): Event {
  const tokens = (key: string): number => line.usage?.[key] ?? 0;
  return {
    type: 'end',
    reply: line.result,
    structured: line.structured_output,
    denied: line.permission_denials?.map((denial) => denial.tool_use_id),
    fault: parseFault(line),
    usage: {
      inputTokens: tokens('input_tokens') + tokens('cache_read_input_tokens') + tokens('cache_creation_input_tokens'),
      outputTokens: tokens('output_tokens'),
      costUsd: line.total_cost_usd ?? 0,
    },
  };
}

export function readClaudeLine(value: object): Event[] {
  const line = value as Line;
  if (line.type === 'result') return [fromResult(line)];
  if (line.subtype === 'init') {
    const { session_id: session, model, claude_code_version: version } = line;
    return [{ type: 'start', session, model, version, tools: line.tools?.map(toolName) }];
  }
  if (line.subtype === 'api_retry') {
    const status = line.error_status;
    const message = status ? `The API keeps answering ${status} (${line.error}).` : 'The API cannot be reached.';
    return [{ type: 'retry', fault: { cause: classifyStatus(status), message }, delayMs: line.retry_delay_ms }];
  }
  const content = line.message?.content;
  return Array.isArray(content) ? content.flatMap((block) => fromBlock(block, line)) : [];
}
