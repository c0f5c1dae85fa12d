import { UNREPORTED_TOOL } from '../checks/calls.ts';
import { fromGeminiTool } from '../formats/gemini-tools.ts';
import { classifyError, classifyStatus } from './api-errors.ts';
import type { Cause, Event, Fault } from './backend.ts';
import { findResponseFault, type ModelResponse, parseResponses, withholdsCall } from './gemini-responses.ts';
import { readUnknownLine } from './unknown-events.ts';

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
  message?: string;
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

/** The errors of a call that Gemini did not carry out. */
const REFUSALS = ['tool_not_registered', 'policy_violation', 'invalid_tool_params', 'path_not_in_workspace'];
/** How Gemini ends a model that goes round in circles. It then reports success. */
const RAN_ON = /^(Loop detected|Maximum session turns|Reached max session turns)/;

/** Node's words for a connection that was lost in the middle of a response. */
const BROKEN = /\bterminated\]|fetch failed|premature close|ECONNRESET|incomplete JSON segment/i;

type Text = Extract<Event, { type: 'text' }>;

export class GeminiReader {
  /** The parts of the text since the last call. */
  private parts: Text[] = [];
  private hasSpoken = false;
  private readonly delegations = new Set<string>();
  /** A `result` gives no message where an `error` has come first. */
  private lastError?: string;

  constructor(private readonly readRecording: () => string = () => '') {}

  read(value: object): Event[] {
    const line = value as Line;
    switch (line.type) {
      case 'init':
        return [{ type: 'start', session: line.session_id, model: line.model }];
      case 'message':
        return line.role === 'assistant' && line.content ? [this.addPart(line.content)] : [];
      case 'tool_use':
        this.parts = [];
        if (line.tool_name === 'invoke_agent') this.delegations.add(line.tool_id);
        return [{ type: 'call', id: line.tool_id, name: fromGeminiTool(line.tool_name), input: line.parameters }];
      case 'tool_result': {
        const denied = REFUSALS.includes(line.error?.type ?? '');
        if (denied) this.delegations.delete(line.tool_id);
        return [{ type: 'result', id: line.tool_id, output: line.output ?? line.error?.message ?? '', denied }];
      }
      case 'error':
        this.lastError = line.message;
        return [];
      default:
        return line.type === 'result' ? this.readResult(line) : readUnknownLine(line);
    }
  }

  /** The calls that Gemini does not show: those that the API withheld, and those of its own subagents. */
  flush(): Event[] {
    const reasons = [
      ...parseResponses(this.readRecording())
        .filter(withholdsCall)
        .map(({ finishReason }) => `The API withheld a call (${finishReason}).`),
      ...[...this.delegations].map(() => 'A subagent may have made calls.'),
    ];
    return reasons.flatMap((output, index): Event[] => [
      { type: 'call', id: `unreported-${index}`, name: UNREPORTED_TOOL, input: {} },
      { type: 'result', id: `unreported-${index}`, output },
    ]);
  }

  private addPart(text: string): Text {
    const part: Text = { type: 'text', text, messageId: 'stream' };
    this.parts.push(part);
    this.hasSpoken = true;
    return part;
  }

  /** Gemini starts a broken response again with no sign of it, so only now can the last try be told from the others. */
  private separateLastTry({ text }: ModelResponse, previous?: ModelResponse): void {
    const shown = this.parts.map((part) => part.text).join('');
    let start = shown.length - text.length;
    // A hook may have rewritten the text, or have had the model go on from a finished response.
    const goesOn = previous?.finishReason === 'STOP' && previous.text && shown.endsWith(previous.text + text);
    if (goesOn || !shown.endsWith(text)) return;
    for (const part of this.parts) {
      if (start <= 0) part.messageId = 'last try';
      start -= part.text.length;
    }
  }

  private readResult({ status, error, stats }: Line): Event[] {
    const usage = { inputTokens: stats?.input_tokens ?? 0, outputTokens: stats?.output_tokens ?? 0, costUsd: 0 };
    const end = (fault?: Fault): Event => ({ type: 'end', usage, fault });
    const message = error?.message ?? this.lastError ?? 'The run failed.';
    if (RAN_ON.test(message)) return [end({ cause: 'failed', message, isModelsOwn: true })];
    if (error?.message)
      return [end(classifyError(message, undefined, BROKEN.test(message) ? 'unreachable' : 'failed'))];
    const [last, previous] = parseResponses(this.readRecording()).reverse();
    if (status !== 'success') {
      // Gemini has rejected each try's response. One that the model finished had no answer in it.
      const fault = last && (findResponseFault(last) ?? { cause: 'failed' as const, message, isModelsOwn: true });
      return [end(fault ?? classifyError(message))];
    }
    if (stats?.models !== undefined && Object.keys(stats.models).length === 0) return [end(NOT_SENT)];
    if (!last) return [end()];
    const fault = findResponseFault(last);
    if (last.text) this.separateLastTry(last, previous);
    const isEmpty = !fault && !last.text && (!this.hasSpoken || this.parts.length > 0);
    return [...(isEmpty ? [{ type: 'text', text: '' } as const] : []), end(fault)];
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

/** It exits with 41 when it has no login, and after an API error with the HTTP status, modulo 256. */
export function classifyGeminiExit(code: number | null): Cause | undefined {
  const status = [401, 403, 429, 500, 503].find((candidate) => candidate % 256 === code);
  return code === 41 ? 'login' : status === undefined ? undefined : classifyStatus(status);
}
