import { type End, type Event, type Fault, NO_USAGE, type ToolCall, type Usage } from './backend.ts';

/** What one turn came to. With a fault, the rest is whatever happened before it. */
export interface Outcome {
  reply: string;
  /** All that the model said, the reply included. */
  texts: string[];
  calls: ToolCall[];
  /** How often the model was shown past rows, other than by `calls`. */
  lookups?: number;
  structured?: unknown;
  session?: string;
  model?: string;
  version?: string;
  usage: Usage;
  /** The turn may have used more than `usage` says: it was cut off in a request, or its CLI never told. */
  usageIncomplete?: boolean;
  exitCode: number | null;
  /** The part of the turn's time that went to waiting: for a shared process, or for the API to take requests again. */
  waitedMs?: number;
  fault?: Fault;
}

function collectTexts(events: Event[]): string[] {
  const texts: string[] = [];
  let last: Extract<Event, { type: 'text' }> | undefined;
  let isContinued = false;
  for (const event of events) {
    if (event.type === 'continue') isContinued = true;
    if (event.type === 'call' || event.type === 'result') last = undefined;
    if (event.type !== 'text') continue;
    const joins = last && (isContinued || (event.messageId !== undefined && event.messageId === last.messageId));
    texts.push(joins ? texts.pop() + event.text : event.text);
    last = event;
    isContinued = false;
  }
  return texts;
}

function collectCalls(events: Event[], offered: string[] | undefined, deniedIds: string[] = []): ToolCall[] {
  const calls = new Map<string, ToolCall>();
  for (const event of events) {
    if (event.type === 'call') {
      const denied = deniedIds.includes(event.id) || offered?.includes(event.name) === false;
      calls.set(event.id, { name: event.name, input: event.input, output: '', denied });
    } else if (event.type === 'result') {
      const call = calls.get(event.id);
      if (call) Object.assign(call, { output: event.output, denied: call.denied || Boolean(event.denied) });
    }
  }
  return [...calls.values()];
}

/** Of an answer in several parts, a CLI reports the last alone, though a person in the conversation reads them all. */
function chooseReply({ reply, isReplyExact }: Partial<End> = {}, lastText = ''): string {
  return reply === undefined || (reply && !isReplyExact && lastText.endsWith(reply)) ? lastText : reply;
}

function isUsageIncomplete(events: Event[], end: End | undefined): boolean {
  if (!end) return events.some((event) => event.type === 'start');
  const finished = new Set(events.flatMap((event) => (event.type === 'result' ? event.id : [])));
  // A subagent that was cut off may have been in a request. A CLI that was waiting to retry was in none.
  if (events.some((event) => event.type === 'call' && event.name === 'Agent' && !finished.has(event.id))) return true;
  const wasWaiting = !end.fault && events.filter(({ type }) => type !== 'start').at(-2)?.type === 'retry';
  return Boolean(end.usageIncomplete) && !wasWaiting;
}

export function foldEvents(events: Event[]): Omit<Outcome, 'exitCode'> {
  const start = events.findLast((event) => event.type === 'start');
  const end = events.find((event) => event.type === 'end');
  const texts = collectTexts(events);
  return {
    reply: chooseReply(end, texts.at(-1)),
    texts,
    calls: collectCalls(events, start?.tools, end?.denied),
    lookups: events.filter(({ type }) => type === 'lookup').length || undefined,
    structured: end?.structured,
    session: start?.session,
    model: events.findLast((event) => event.type === 'answer')?.model ?? start?.model,
    version: start?.version,
    usage: end?.usage ?? NO_USAGE,
    usageIncomplete: isUsageIncomplete(events, end) || undefined,
    fault: end?.fault,
  };
}
