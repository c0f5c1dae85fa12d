import { type Backend, type Event, type Fault, NO_USAGE, type ToolCall, type Turn, type Usage } from './backend.ts';

/** What one turn came to. With a fault, the rest is whatever happened before it. */
export interface Outcome {
  reply: string;
  /** All that the model said, the reply included. */
  texts: string[];
  calls: ToolCall[];
  structured?: unknown;
  session?: string;
  model?: string;
  version?: string;
  usage: Usage;
  /** The turn was cut off, and used more than `usage` says. */
  usageIncomplete?: boolean;
  exitCode: number | null;
  /** `exhausted`: the CLI has already retried for as long as is worth waiting. */
  fault?: Fault & { exhausted?: boolean };
}

export function usageOfTurn(reported: Usage, backend: Backend, turn: Turn): Usage {
  const usage = { ...reported };
  for (const key of backend.cumulative) usage[key] = Math.max(0, usage[key] - (turn.resume?.usage[key] ?? 0));
  return usage;
}

export function foldEvents(events: Event[], backend: Backend, turn: Turn): Omit<Outcome, 'exitCode'> {
  const start = events.find((event) => event.type === 'start');
  const end = events.findLast((event) => event.type === 'end');
  const texts: string[] = [];
  const calls = new Map<string, ToolCall>();
  for (const [index, event] of events.entries()) {
    if (event.type === 'text') {
      const joins = event.continues && events[index - 1]?.type === 'text';
      texts.push(joins ? texts.pop() + event.text : event.text);
    } else if (event.type === 'call') {
      const denied = Boolean(end?.denied?.includes(event.id)) || start?.tools?.includes(event.name) === false;
      calls.set(event.id, { name: event.name, input: event.input, output: '', denied });
    } else if (event.type === 'result') {
      const call = calls.get(event.id);
      if (call) Object.assign(call, { output: event.output, denied: call.denied || Boolean(event.denied) });
    }
  }
  return {
    reply: end?.reply ?? texts.at(-1) ?? '',
    texts,
    calls: [...calls.values()],
    structured: end?.structured,
    session: start?.session,
    model: start?.model ?? turn.model,
    version: start?.version,
    usage: usageOfTurn(end?.usage ?? NO_USAGE, backend, turn),
    fault: end?.fault,
  };
}
