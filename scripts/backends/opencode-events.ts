import { BROKEN_REPLY, classifyError, describeEarlyStop } from './api-errors.ts';
import { addUsage, type Event, type Fault, NO_USAGE, type Usage } from './backend.ts';
import { readUnknownLine } from './unknown-events.ts';

/** How it answers a call that a rule forbids, that names no tool on offer, or whose input does not fit. */
const REFUSAL =
  /^The user (has specified a rule|rejected)|^Model tried to call unavailable|called with invalid arguments|^Permission denied: \w+$|^No tool named/;
const MODELS_OWN = ['ContentFilterError', 'MessageOutputLengthError', 'provider.content-filter'];

interface Part {
  text?: string;
  /** A call's id is `callID` in version 1, and `id` in version 2. */
  id: string;
  callID?: string;
  tool: string;
  state?: { input?: unknown; output?: string; error?: string };
  reason?: string;
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

/** The fields that we read from a line of `run --format json`. */
interface Line {
  type?: string;
  sessionID: string;
  part: Part;
  /** Version 1 gives `name` and `data`, and version 2 the rest. */
  error?: {
    name?: string;
    data?: { message?: string; statusCode?: number };
    type?: string;
    message?: string;
    status?: number;
  };
}

function parseUsage({ tokens }: Part): Usage {
  if (!tokens) return NO_USAGE;
  const { input, output, reasoning, cache } = tokens;
  return { inputTokens: input + cache.read + cache.write, outputTokens: output + reasoning, costUsd: 0 };
}

function parseError({ error = {} }: Line): Fault {
  const { name = error.type ?? 'The run failed.', data = {} } = error;
  const { message = error.message ?? name, statusCode = error.status } = data;
  if (name === 'ProviderAuthError' || name === 'provider.auth') return { cause: 'login', message };
  if (MODELS_OWN.includes(name)) return { cause: 'failed', message, isModelsOwn: true };
  return classifyError(
    message,
    statusCode,
    name === 'APIError' || name === 'provider.transport' ? 'unreachable' : 'failed',
  );
}

function parseStop({ reason }: Part): Fault | undefined {
  if (reason === 'stop') return undefined;
  if (reason === 'unknown' || reason === 'other') return BROKEN_REPLY;
  return describeEarlyStop(reason, reason === 'length' || reason === 'content-filter');
}

/** No line marks the end of a turn: a step that stops may be a summary, after which the work goes on. */
export class OpencodeReader {
  private usage = NO_USAGE;
  private lastStep?: Part;
  private error?: Fault;
  /** Version 2 may print the start of a step after the error that ended it. */
  private earlierError?: Fault;
  /** A response that broke is begun again as a new step of the same message. */
  private steps = 0;
  private hasSpoken = false;

  read(value: object): Event[] {
    const line = value as Line;
    const { part } = line;
    switch (line.type) {
      case 'step_start':
        this.earlierError = this.error ?? this.earlierError;
        this.lastStep = this.error = undefined;
        this.steps++;
        return [{ type: 'start', session: line.sessionID }];
      case 'text':
        this.hasSpoken = true;
        return part.text === undefined ? [] : [{ type: 'text', text: part.text, messageId: String(this.steps) }];
      case 'tool_use':
        return [
          { type: 'call', id: part.callID ?? part.id, name: part.tool, input: part.state?.input },
          {
            type: 'result',
            id: part.callID ?? part.id,
            output: part.state?.output ?? part.state?.error ?? '',
            denied: REFUSAL.test(part.state?.error ?? ''),
          },
        ];
      case 'step_finish':
        this.usage = addUsage(this.usage, parseUsage(part));
        this.lastStep = part;
        // Version 2 asks the model to go on where it was cut off.
        return part.reason === 'length' ? [{ type: 'continue' }] : [];
      case 'error':
        // The first error is the cause. Any that follows only says that the request failed.
        this.error ??= parseError(line);
        return [];
      default:
        return readUnknownLine(line);
    }
  }

  finish(): Event[] {
    const { usage, lastStep } = this;
    const error = this.error ?? (lastStep ? undefined : this.earlierError);
    if (error) return [{ type: 'end', usage, fault: error }];
    if (!lastStep) return [];
    const end: Event = { type: 'end', usage, fault: parseStop(lastStep) };
    // It prints no empty text, so only the count of tokens shows that the model said nothing.
    return !this.hasSpoken && lastStep.tokens?.output === 0 ? [{ type: 'text', text: '' }, end] : [end];
  }
}

/** Only its log shows that it is retrying, and that has the error's words without its status. */
export function readOpencodeLog(line: string): Event[] {
  const [, quoted] =
    /message="stream error" .*small=false .*error\.error="(?:AI_\w+: )?((?:[^"\\]|\\.)*)"/.exec(line) ?? [];
  if (quoted === undefined) return [];
  const message = quoted.replace(/\\(["\\])/g, '$1');
  const unknown = /(cannot|unable to) connect/i.test(message) ? 'unreachable' : 'failed';
  return [{ type: 'retry', fault: classifyError(message, undefined, unknown) }];
}
