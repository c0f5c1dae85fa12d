import { BROKEN_REPLY, classifyError, describeEarlyStop } from './api-errors.ts';
import type { End, Event, Fault } from './backend.ts';
import { readUnknownLine } from './unknown-events.ts';

const UNLIMITED: Fault = {
  cause: 'failed',
  message:
    "Command Code did not load the mod that holds the agent's instructions and limits. Update Command Code, or choose another back end.",
  isSetup: true,
};

const ASKED: Fault = {
  cause: 'failed',
  message:
    'Command Code stopped at a call that needs your approval, such as one outside the working folder. Allow it in its settings, or use a wider permission level.',
};

type Blocks = { type?: string; text?: string }[];

interface Progress {
  type?: string;
  sessionId: string;
  model: string;
  content?: Blocks;
  toolCallId: string;
  toolName: string;
  input?: unknown;
  result?: Blocks;
  error?: unknown;
  hookOutput?: string;
  delayMs?: number;
}

/** The fields that we read from a line of `--output-format json`. */
interface Line {
  type?: string;
  event?: Progress;
  subtype?: string;
  stopReason?: string;
  usage?: { inputTokens?: number; outputTokens?: number };
  finalText?: string;
  error?: string;
}

const joinTexts = (blocks: Blocks = []): string =>
  blocks.map(({ type, text }) => (type === 'text' ? text : '')).join('');

const describeError = (error: unknown): string => String(Object(error).message ?? error ?? '');

function parseProgress(event: Progress): Event[] {
  const { toolCallId: id } = event;
  switch (event.type) {
    case 'run_start':
      return [{ type: 'start', session: event.sessionId }];
    case 'model_request_end':
      return [{ type: 'answer', model: event.model }];
    case 'message_end': {
      const text = joinTexts(event.content);
      return text ? [{ type: 'text', text }] : [];
    }
    case 'tool_queued':
      return [{ type: 'call', id, name: event.toolName, input: event.input }];
    case 'tool_completed':
      return [{ type: 'result', id, output: joinTexts(event.result) }];
    case 'tool_errored':
      return [{ type: 'result', id, output: describeError(event.error) }];
    case 'tool_denied':
    case 'tool_hook_blocked':
      return [{ type: 'result', id, output: event.hookOutput ?? '', denied: true }];
    case 'api_retry':
      return [
        {
          type: 'retry',
          fault: classifyError(describeError(event.error), undefined, 'unreachable'),
          delayMs: event.delayMs,
        },
      ];
    default:
      // The rest tell how a call or a message is getting on. A result with no call still shows as a gap.
      return [];
  }
}

function parseFault({ subtype, stopReason = subtype, error = 'The run failed.' }: Line): Fault | undefined {
  if (error.includes('Failed to process successful response')) return BROKEN_REPLY;
  if (subtype === 'error') return classifyError(error);
  if (stopReason === 'permission_denied') return ASKED;
  if (subtype === 'success' && stopReason === 'end_turn') return undefined;
  return describeEarlyStop(stopReason, /^max_/.test(stopReason ?? ''));
}

export class CommandCodeReader {
  /** A mod that fails to load is only a warning to Command Code, so ours prints a line once it is in place. */
  private isLimited = false;
  private breach?: Fault;

  read(value: object): Event[] {
    const line = value as Line;
    if (line.type === 'agentspawn') this.isLimited = true;
    if (line.type === 'result') return [this.end(line)];
    if (line.type !== 'event' || !line.event) return readUnknownLine(line);
    if (this.isLimited || this.breach || line.event.type !== 'run_start') return parseProgress(line.event);
    this.breach = UNLIMITED;
    return [{ type: 'halt', fault: UNLIMITED }];
  }

  private end(line: Line): End {
    const { inputTokens = 0, outputTokens = 0 } = line.usage ?? {};
    const fault = this.breach ?? parseFault(line) ?? (this.isLimited ? undefined : UNLIMITED);
    return { type: 'end', usage: { inputTokens, outputTokens, costUsd: 0 }, reply: line.finalText, fault };
  }
}
