import { classifyError, classifyStatus } from './api-errors.ts';
import { type Event, type Fault, NO_USAGE } from './backend.ts';

/** Of Codex's own waits between its five retries. */
const LONGEST_BACK_OFF_MS = 4000;

interface Item {
  id: string;
  type: string;
  status?: string;
  text?: string;
  command?: string;
  aggregated_output?: string;
  changes?: { path: string; kind: string }[];
  server?: string;
  tool?: string;
  arguments?: unknown;
  result?: unknown;
  query?: string;
}

/** The fields that we read from a line of `codex exec --json`. */
interface Line {
  type: string;
  thread_id: string;
  item?: Item;
  message?: string;
  error?: { message: string };
  usage?: { input_tokens: number; output_tokens: number };
}

/** Codex gives its errors as prose alone, so the cause has to be read from that. */
function parseFault(message = ''): Fault {
  const [, status] = /status:? (\d{3})/.exec(message) ?? [];
  return classifyError(message, Number(status), /network|connect/i.test(message) ? 'unreachable' : 'failed');
}

function callsIn(item: Item): { name: string; input: unknown; output?: string }[] {
  switch (item.type) {
    case 'command_execution':
      return [{ name: 'Bash', input: { command: item.command }, output: item.aggregated_output }];
    case 'file_change':
      return (item.changes ?? []).map(({ path, kind }) => ({
        name: kind === 'add' ? 'Write' : 'Edit',
        input: { file_path: path },
      }));
    case 'web_search':
      return [{ name: 'WebSearch', input: { query: item.query } }];
    case 'mcp_tool_call':
      return [
        { name: `mcp__${item.server}__${item.tool}`, input: item.arguments, output: JSON.stringify(item.result) },
      ];
    default:
      return [];
  }
}

/** A call comes twice, as it starts and as it ends, and the later one replaces the earlier. */
function fromItem(item: Item): Event[] {
  const denied = item.status === 'declined' || (item.type === 'file_change' && item.status === 'failed');
  return callsIn(item).flatMap(({ name, input, output = '' }, index): Event[] => [
    { type: 'call', id: `${item.id}.${index}`, name, input },
    { type: 'result', id: `${item.id}.${index}`, output, denied },
  ]);
}

export function readCodexLine(value: object): Event[] {
  const { type, thread_id, item, message, error, usage } = value as Line;
  if (type === 'thread.started') return [{ type: 'start', session: thread_id }];
  // After any other error Codex goes on to `turn.failed`, which repeats it.
  if (type === 'error')
    return message?.startsWith('Reconnecting') ? [{ type: 'retry', fault: parseFault(message) }] : [];
  if (type === 'turn.failed')
    return [{ type: 'end', usage: NO_USAGE, usageIncomplete: true, fault: parseFault(error?.message) }];
  if (type === 'turn.completed') {
    return [
      {
        type: 'end',
        usage: { inputTokens: usage?.input_tokens ?? 0, outputTokens: usage?.output_tokens ?? 0, costUsd: 0 },
      },
    ];
  }
  if (item?.type === 'agent_message') return type === 'item.completed' ? [{ type: 'text', text: item.text ?? '' }] : [];
  return item ? fromItem(item) : [];
}

/** Codex waits out a `retry-after` however long it is, and gives its length only in this log. */
export const RETRY_LOG = 'error,codex_core::responses_retry=warn';

/** It retries a 429 only when a wait is announced. */
export function readCodexLog(line: string): Event[] {
  const [, amount, unit, status] =
    /responses_retry: .* delay=([\d.]+)(m?s) .*http_status_code=(429|5\d\d)/.exec(line) ?? [];
  if (!status) return [];
  const delayMs = Math.ceil(Number(amount) * (unit === 's' ? 1000 : 1));
  const waitMs = status === '429' || delayMs > LONGEST_BACK_OFF_MS ? delayMs : undefined;
  const fault = { cause: classifyStatus(Number(status)), message: `The API keeps answering ${status}.`, waitMs };
  return [{ type: 'retry', fault, delayMs }];
}
