import { classifyError } from './api-errors.ts';
import { addUsage, type Event, type Fault, NO_USAGE, type Usage } from './backend.ts';

interface Part {
  text?: string;
  messageID?: string;
  callID: string;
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
  error?: { name?: string; data?: { message?: string; statusCode?: number } };
}

function parseUsage({ tokens }: Part): Usage {
  if (!tokens) return NO_USAGE;
  const { input, output, reasoning, cache } = tokens;
  return { inputTokens: input + cache.read + cache.write, outputTokens: output + reasoning, costUsd: 0 };
}

function parseError({ error: { name = 'The run failed.', data = {} } = {} }: Line): Fault {
  const { message = name, statusCode } = data;
  if (name === 'ProviderAuthError') return { cause: 'login', message };
  return classifyError(message, statusCode, name === 'APIError' ? 'unreachable' : 'failed');
}

function parseStop({ reason }: Part): Fault | undefined {
  if (reason === 'stop') return undefined;
  const isModelsOwn = reason === 'length' || reason === 'content-filter';
  return { cause: 'failed', message: `The model stopped before it had answered (${reason}).`, isModelsOwn };
}

/** No line marks the end of a turn: a step that stops may be a summary, after which the work goes on. */
export class OpencodeReader {
  private usage = NO_USAGE;
  private lastStep?: Part;
  private error?: Fault;

  read(value: object): Event[] {
    const line = value as Line;
    const { part } = line;
    switch (line.type) {
      case 'step_start':
        this.lastStep = this.error = undefined;
        return [{ type: 'start', session: line.sessionID }];
      case 'text':
        return [{ type: 'text', text: part.text ?? '', messageId: part.messageID }];
      case 'tool_use':
        return [
          { type: 'call', id: part.callID, name: part.tool, input: part.state?.input },
          { type: 'result', id: part.callID, output: part.state?.output ?? part.state?.error ?? '' },
        ];
      case 'step_finish':
        this.usage = addUsage(this.usage, parseUsage(part));
        this.lastStep = part;
        return [];
      case 'error':
        // The first error is the cause. Any that follows only says that the request failed.
        this.error ??= parseError(line);
        return [];
      default:
        return [];
    }
  }

  finish(): Event[] {
    const { usage, lastStep, error } = this;
    if (error) return [{ type: 'end', usage, fault: error }];
    return lastStep ? [{ type: 'end', usage, fault: parseStop(lastStep) }] : [];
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
