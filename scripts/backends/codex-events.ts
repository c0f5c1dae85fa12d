import { classifyError, classifyStatus } from './api-errors.ts';
import { type Event, type Fault, NO_USAGE } from './backend.ts';
import { CodexCalls, type NamedCall, SHELLS } from './codex-calls.ts';
import { CodexLog, type LoggedCall } from './codex-log.ts';

/** Of Codex's own waits between its five retries. */
const LONGEST_BACK_OFF_MS = 4000;

/** Items that are no call, or only repeat one that the log has in full. */
const IGNORED_ITEMS = ['reasoning', 'error', 'todo_list'];
/** Items that tell of a call which the log must have too. */
const LOGGED_ITEMS = ['command_execution', 'file_change', 'mcp_tool_call', 'collab_tool_call'];
/** These fail when their script throws. Any other tool fails only when Codex did not carry it out. */
const SCRIPT_TOOLS = ['exec', 'wait'];

/** The API stopped the answer at its limit or its filter, or would not answer such a prompt. */
const MODELS_OWN = /reason: (max_output_tokens|content_filter)|\bflagged (as|for)\b|for safety reasons/i;

interface Item {
  id: string;
  type: string;
  status?: string;
  text?: string;
  command?: string;
  query?: string;
  action?: { url?: string };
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
  if (MODELS_OWN.test(message)) return { cause: 'failed', message, isModelsOwn: true };
  const [, status] = /status:? (\d{3})/.exec(message) ?? [];
  return classifyError(message, Number(status), /network|connect/i.test(message) ? 'unreachable' : 'failed');
}

function readStatus({ type, thread_id, message, error, usage }: Line): Event[] {
  if (type === 'thread.started') return [{ type: 'start', session: thread_id }];
  // After any other error Codex goes on to `turn.failed`, which repeats it.
  if (type === 'error' && message?.startsWith('Reconnecting')) {
    const fault = parseFault(message);
    return fault.isModelsOwn ? [] : [{ type: 'retry', fault }];
  }
  if (type === 'turn.failed')
    return [{ type: 'end', usage: NO_USAGE, usageIncomplete: true, fault: parseFault(error?.message) }];
  if (type !== 'turn.completed') return [];
  const { input_tokens: inputTokens = 0, output_tokens: outputTokens = 0 } = usage ?? {};
  return [{ type: 'end', usage: { inputTokens, outputTokens, costUsd: 0 } }];
}

/** Codex waits out a `retry-after` however long it is, and gives its length only in this log. */
export const RETRY_LOG = 'error,codex_core::responses_retry=warn';

/** It retries a 429 only when a wait is announced. */
function readRetry(line: string): Event[] {
  const [, amount, unit, status] =
    /responses_retry: .* delay=([\d.]+)(m?s) .*http_status_code=(429|5\d\d)/.exec(line) ?? [];
  if (!status) return [];
  const delayMs = Math.ceil(Number(amount) * (unit === 's' ? 1000 : 1));
  const waitMs = status === '429' || delayMs > LONGEST_BACK_OFF_MS ? delayMs : undefined;
  const fault = { cause: classifyStatus(Number(status)), message: `The API keeps answering ${status}.`, waitMs };
  return [{ type: 'retry', fault, delayMs }];
}

/** An item quotes its command for the shell, and the log does not. */
const unquote = (command: unknown): string =>
  ` ${String(command)
    .replace(/['"\\]/g, '')
    .trim()}`;

/** Takes the conversation from stdout, and the calls from the log on stderr. */
export class CodexReader {
  private readonly log = new CodexLog();
  private readonly names: CodexCalls;
  /** The items that the log has to account for, by id. */
  private readonly items = new Map<string, Item>();
  private readonly logged: Event[] = [];
  private count = 0;
  /** How many commands Codex has started, by its log. */
  private commands = 0;

  constructor(cwd: string) {
    this.names = new CodexCalls(cwd);
  }

  read(value: object): Event[] {
    const line = value as Line;
    const { type, item } = line;
    if (!item) return readStatus(line);
    const { id, text, query, action } = item;
    if (IGNORED_ITEMS.includes(item.type)) return [];
    if (item.type === 'agent_message')
      return type === 'item.completed' && text !== undefined ? [{ type: 'text', text }] : [];
    if (LOGGED_ITEMS.includes(item.type)) {
      this.items.set(id, item);
      return [];
    }
    // An unknown item may be a call. It gets no result, so the turn does not count as observed.
    if (item.type !== 'web_search') return [{ type: 'call', id, name: item.type, input: item }];
    // The API searches by itself, so the log has no such call.
    const search: Event = { type: 'call', id, name: 'WebSearch', input: { ...action, query } };
    return [search, { type: 'result', id, output: '' }];
  }

  readLog(line: string): Event[] {
    const before = this.log.otherLines.length;
    const call = this.log.read(line);
    const events = call ? this.fromLog(call) : [];
    if (this.log.otherLines.length > before) {
      if (!line.startsWith('Warning: no last agent message')) return readRetry(line);
      events.push({ type: 'text', text: '' });
    }
    this.logged.push(...events);
    return events;
  }

  /** The log's last lines can arrive after the end on stdout, and a call that was under way has no line at all. */
  flush(events: Event[]): Event[] {
    const taken = new Set(events);
    return [...this.logged.filter((event) => !taken.has(event)), ...this.listUnfinished()];
  }

  readErrors(): string {
    return this.log.otherLines.join('\n');
  }

  private fromLog(call: LoggedCall): Event[] {
    if (call.success && SHELLS.includes(call.tool)) this.commands++;
    const denied = !call.success && !SCRIPT_TOOLS.includes(call.tool);
    return this.names.translate(call).flatMap((named): Event[] => {
      const id = `call-${++this.count}`;
      return [
        { type: 'call', id, ...named },
        { type: 'result', id, output: call.output, denied },
      ];
    });
  }

  private isLogged({ type, command }: Item): boolean {
    const calls = this.logged.filter((event): event is Event & NamedCall => event.type === 'call');
    const hasPatch = calls.some(({ name }) => name === 'Write' || name === 'Edit');
    if (type === 'file_change' || (hasPatch && command?.includes('*** Begin Patch'))) return hasPatch;
    if (type !== 'command_execution') return calls.length > 0;
    return calls.some(({ input }) => unquote(command).endsWith(unquote(Object(input).command)));
  }

  /**
   * An item may word its command differently from the log, as when Codex masks a secret, so those that match no text
   * are counted. A command that both streams tell of may have been still running. Any other call stays open.
   */
  private listUnfinished(): Event[] {
    const pending = new Map(this.log.pending);
    const items = [...this.items.values()];
    let unmatched = this.commands - items.filter((item) => item.command !== undefined && this.isLogged(item)).length;
    const events = items
      .filter((item) => !this.isLogged(item))
      .flatMap((item): Event[] => {
        const { id, type, command } = item;
        if (type !== 'command_execution') return [{ type: 'call', id, name: type, input: item }];
        const call: Event = { type: 'call', id, name: 'Bash', input: { command } };
        const [running] = [...pending].find(([, tool]) => tool === 'exec_command') ?? [];
        const isRunning = item.status === 'in_progress' && running !== undefined && pending.delete(running);
        if (isRunning) return [call, { type: 'result', id, output: '' }];
        return unmatched-- > 0 ? [] : [call];
      });
    return [...events, ...[...pending].map(([id, name]): Event => ({ type: 'call', id, name, input: {} }))];
  }
}
