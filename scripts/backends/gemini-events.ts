import { fromGeminiTool } from '../formats/gemini-tools.ts';
import { classifyError, classifyStatus } from './api-errors.ts';
import { type Cause, type Event, type Fault, NO_USAGE } from './backend.ts';

const FIRST_BACK_OFF_MS = 5000;
const LONGEST_BACK_OFF_MS = 30_000;

/** The fields that we read from a line of `--output-format stream-json`. */
interface Line {
  type: string;
  session_id: string;
  model?: string;
  role?: string;
  content?: string;
  tool_id: string;
  tool_name: string;
  parameters?: unknown;
  output?: string;
  status?: string;
  error?: { type?: string; message?: string };
  stats?: { input_tokens: number; output_tokens: number; models?: object };
}

/** When Gemini reckons that a request would not fit, it sends none, says nothing of why, and reports success. */
const NOT_SENT: Fault = {
  cause: 'failed',
  message: "Gemini sent no request, as it does when the input is too long for the model's context.",
  isModelsOwn: true,
  isTooLong: true,
};

function fromResult({ status, error, stats }: Line): Event {
  const message = error?.message ?? 'The run failed.';
  const isUnsent = stats?.models !== undefined && Object.keys(stats.models).length === 0;
  const unsent = isUnsent ? NOT_SENT : undefined;
  return {
    type: 'end',
    usage: { inputTokens: stats?.input_tokens ?? 0, outputTokens: stats?.output_tokens ?? 0, costUsd: 0 },
    fault: status === 'success' ? unsent : classifyError(message),
  };
}

export function readGeminiLine(value: object): Event[] {
  const line = value as Line;
  switch (line.type) {
    case 'init':
      return [{ type: 'start', session: line.session_id, model: line.model }];
    case 'message':
      return line.role === 'assistant' ? [{ type: 'text', text: line.content ?? '', messageId: 'stream' }] : [];
    case 'tool_use':
      return [{ type: 'call', id: line.tool_id, name: fromGeminiTool(line.tool_name), input: line.parameters }];
    case 'tool_result': {
      const denied = ['tool_not_registered', 'policy_violation'].includes(line.error?.type ?? '');
      return [{ type: 'result', id: line.tool_id, output: line.output ?? line.error?.message ?? '', denied }];
    }
    default:
      return line.type === 'result' ? [fromResult(line)] : [];
  }
}

/**
 * Gemini tells of its retries only on stderr. It gives a wait that the API announced on the last line of the error.
 * Each of its own waits is about twice the last.
 */
export function readGeminiLog(line: string): Event[] {
  const [, error, delay] = /^(.*)\. Retrying after (\d+)ms\.\.\.$/.exec(line) ?? [];
  if (error !== undefined) {
    const delayMs = Number(delay);
    return [{ type: 'retry', fault: { ...classifyError(error, 429), waitMs: delayMs }, delayMs }];
  }
  const [, attempt, code] = /^Attempt (\d+) failed(?: with (?:status )?(\d\w\w)\b.*)?\. Retrying with/.exec(line) ?? [];
  if (!attempt) return [];
  const status = code?.replace('xx', '00');
  const message = code ? `The API keeps answering ${code}.` : 'The API cannot be reached.';
  return [
    {
      type: 'retry',
      fault: { cause: classifyStatus(Number(status)), message },
      delayMs: Math.min(FIRST_BACK_OFF_MS * 2 ** (Number(attempt) - 1), LONGEST_BACK_OFF_MS),
    },
  ];
}

/** It first echoes the input. With one that is too long, it exits before the echo and the result have been written. */
export function finishGemini(code: number | null, events: Event[]): Event[] {
  return code === 0 && events.at(-1)?.type === 'start' ? [{ type: 'end', usage: NO_USAGE, fault: NOT_SENT }] : [];
}

/** It exits with 41 when it has no login, and after an API error with the HTTP status, modulo 256. */
export function classifyGeminiExit(code: number | null): Cause | undefined {
  const status = [401, 403, 429, 500, 503].find((candidate) => candidate % 256 === code);
  return code === 41 ? 'login' : status === undefined ? undefined : classifyStatus(status);
}
