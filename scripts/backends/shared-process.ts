// A Claude Code process that answers one row after another, and is rewound after each.
import { randomUUID } from 'node:crypto';
import { parseObject } from '../workspace/records.ts';
import { type Event, type Launch, NO_USAGE, type Turn } from './backend.ts';
import { buildPoll, claude, formatControlRequest, formatControlResponse, launchForRows } from './claude.ts';
import { formatRow, isHookCallback, type RowLine, RowReader } from './claude-rows.ts';
import { ROW_COMMAND } from './claude-subagent.ts';
import { type Exit, finish, type Running, type StartOptions, start } from './process.ts';
import { isOwnHook } from './reuse-rules.ts';
import { addsRowsFor, getsRows, type RowLookup, relayLookup } from './row-lookup.ts';
import { withScratchFiles } from './scratch.ts';
import type { Outcome } from './transcript.ts';
import { type Control, drive } from './turn.ts';

const ANSWER_TIMEOUT_MS = 60_000;
/** The process grows with each row, and all that it prints is kept until it ends. */
const MOST_ROWS = 100;
const MOST_CHARS = 4_000_000;
/** A forked subagent's calls show only at its end, so its cost is asked for by the clock. */
const POLL_MS = 2500;

type Answer = Record<string, unknown> | undefined;

const listNames = (list: unknown): unknown[] => [list].flat().map((entry) => Object(entry).name);

export class SharedProcess {
  /** Once the process and its files have gone. */
  readonly closed: Promise<void>;
  /** False from the moment that it is stopped, or ends by itself. */
  isOpen = true;

  private running!: Running;
  private onLine?: StartOptions['onLine'];
  private readonly greeting?: object;
  private session?: string;
  private total = NO_USAGE;
  private rows = 0;
  private chars = 0;

  constructor(
    private readonly agent: Turn,
    private readonly version: string,
    private readonly findLookup: () => RowLookup | undefined,
  ) {
    const relayed = relayLookup(agent);
    this.greeting = relayed.greeting;
    const onLine: StartOptions['onLine'] = (line, stream) => {
      this.chars += line.length;
      if (line.includes('"mcp_message"')) void this.relay(Object(parseObject(line)));
      this.onLine?.(line, stream);
    };
    this.closed = withScratchFiles(agent.env, async (save) => {
      const { args, env } = launchForRows(relayed.turn, save);
      const options = { cwd: agent.cwd, env: { ...agent.env, ...env, ...relayed.env }, onLine };
      this.running = start([claude.command, ...args], options);
      await this.running.exit;
      this.isOpen = false;
      if (this.session) claude.forget?.(this.session);
    });
  }

  async close(): Promise<void> {
    this.isOpen = false;
    if (this.running) await finish(this.running);
    await this.closed;
  }

  /** Whether it has started with no hooks but ours. Without its command or its agent, the parent would take the row. */
  async isFit(): Promise<boolean> {
    const { definition, agent } = this.agent;
    if (!this.running) await this.closed;
    if (definition || this.greeting) {
      const { commands, agents } = (await this.request('initialize', this.greeting)) ?? {};
      const hasAgent = listNames(commands).includes(ROW_COMMAND) && listNames(agents).includes(agent);
      if (!commands || (definition && !hasAgent)) return false;
    }
    const { hooks } = (await this.request('get_hooks_listing')) ?? {};
    if (!Array.isArray(hooks) || !hooks.every(({ commandText }) => isOwnHook(commandText))) return false;
    // The pool adds past rows where the turn says so, which must be where a fresh process adds them.
    const addsRows = hooks.some(({ commandText, disabled }) => !disabled && addsRowsFor(this.agent, commandText));
    return getsRows(this.agent) ? addsRows : !(definition && addsRows);
  }

  /** After anything but a plain answer, the process is closed. */
  async answer(
    turn: Turn,
    control: Control,
    hookAnswer: object = {},
  ): Promise<{ outcome: Outcome } & Pick<RowReader, 'hasStrayed' | 'isUnretried'>> {
    const uuid = randomUUID();
    const reader = new RowReader(turn, this.total, this.version);
    const read = (line: RowLine): Event[] => {
      const events = reader.read(line);
      if (isHookCallback(line) && !reader.hasStrayed)
        this.running.write(formatControlResponse(String(line.request_id), hookAnswer));
      return events;
    };
    // A forked subagent retries nothing, so a limit that it reports may well pass.
    const backend = { ...claude, retriesLimits: !turn.definition, read };
    const poll = buildPoll(turn);
    const launch: Launch = {
      args: [],
      input: formatRow(turn, uuid),
      interrupt: formatControlRequest('interrupt'),
      poll: turn.definition ? undefined : poll,
    };
    const timer = poll && turn.definition ? setInterval(() => this.running.write(poll), POLL_MS) : undefined;
    const lend = (_: string[], { onLine }: StartOptions): Running => this.lend(onLine);
    const outcome = await drive(backend, turn, launch, control, lend).finally(() => clearInterval(timer));
    this.total = reader.total;
    this.session = outcome.session ?? this.session;
    const isWorn = ++this.rows >= MOST_ROWS || this.chars > MOST_CHARS;
    const isKept = this.isOpen && !outcome.fault && !reader.isDisturbed && !isWorn && (await this.rewind(uuid));
    if (!isKept) await this.close();
    return { outcome, hasStrayed: reader.hasStrayed, isUnretried: reader.isUnretried };
  }

  private async relay({ request_id, request }: { request_id: string; request?: Answer }): Promise<void> {
    const answer = request?.subtype === 'mcp_message' && (await this.findLookup()?.relay(Object(request.message)));
    if (answer) this.running.write(formatControlResponse(request_id, { mcp_response: answer }));
  }

  private async rewind(uuid: string): Promise<boolean> {
    return (await this.request('rewind_conversation', { target_message_uuid: uuid }))?.rewound === true;
  }

  /** The process as one row sees it: closing its input ends the row, and stopping it before that ends the process. */
  private lend(onLine: StartOptions['onLine']): Running {
    const output = { stdout: '', stderr: '' };
    let hasEnded = false;
    let end = (_: Exit): void => undefined;
    const exit = new Promise<Exit>((resolve) => (end = resolve));
    void this.running.exit.then((last) => end({ ...last, ...output }));
    this.onLine = (line, stream) => {
      output[stream] += `${line}\n`;
      onLine?.(line, stream);
    };
    return {
      exit,
      write: this.running.write,
      closeInput: () => {
        hasEnded = true;
        end({ code: 0, ...output });
      },
      stop: async (windDown) => {
        if (hasEnded) return;
        this.isOpen = false;
        await this.running.stop(windDown);
      },
    };
  }

  /** Nothing, if the CLI refuses, ends or stays silent. */
  private request(subtype: string, fields?: object): Promise<Answer> {
    const id = randomUUID();
    return new Promise((resolve) => {
      const settle = (answer?: Answer): void => {
        clearTimeout(timer);
        resolve(answer);
      };
      const timer = setTimeout(settle, ANSWER_TIMEOUT_MS);
      void this.running.exit.then(() => settle());
      this.onLine = (line) => {
        const { response } = Object(line.includes(id) && parseObject(line));
        if (response?.request_id === id) settle(response.response);
      };
      this.running.write(formatControlRequest(subtype, fields, id));
    });
  }
}
