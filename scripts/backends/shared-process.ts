// A Claude Code process that answers one row after another, and is rewound after each.
import { randomUUID } from 'node:crypto';
import { parseObject } from '../workspace/records.ts';
import { type Launch, NO_USAGE, type Turn } from './backend.ts';
import { buildPoll, claude, formatControlRequest, launchForRows } from './claude.ts';
import { formatRow, RowReader } from './claude-rows.ts';
import { ROW_COMMAND } from './claude-subagent.ts';
import { type Exit, type Running, type StartOptions, start } from './process.ts';
import { isOwnHook } from './reuse-rules.ts';
import { addsRowsFor } from './row-lookup.ts';
import { withScratchFiles } from './scratch.ts';
import type { Outcome } from './transcript.ts';
import { type Control, drive } from './turn.ts';

const ANSWER_TIMEOUT_MS = 60_000;
const LINGER_MS = 1500;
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
  private session?: string;
  private total = NO_USAGE;
  private rows = 0;
  private chars = 0;

  constructor(
    private readonly agent: Turn,
    private readonly version: string,
  ) {
    const onLine: StartOptions['onLine'] = (line, stream) => {
      this.chars += line.length;
      this.onLine?.(line, stream);
    };
    this.closed = withScratchFiles(agent.env, async (save) => {
      const { args, env } = launchForRows(agent, save);
      this.running = start([claude.command, ...args], { cwd: agent.cwd, env: { ...agent.env, ...env }, onLine });
      await this.running.exit;
      this.isOpen = false;
      if (this.session) claude.forget?.(this.session);
    });
  }

  /** At the end of its input it exits by itself, in a third of the time that stopping it takes. */
  async close(): Promise<void> {
    this.isOpen = false;
    this.running?.closeInput();
    const timer = setTimeout(() => this.running?.stop(), LINGER_MS);
    await this.closed.finally(() => clearTimeout(timer));
  }

  /** Whether it has started with no hooks but ours. Without its command or its agent, the parent would take the row. */
  async isFit(): Promise<boolean> {
    const { definition, agent, lookupHook } = this.agent;
    if (!this.running) await this.closed;
    if (definition) {
      const { commands, agents } = (await this.request('initialize')) ?? {};
      if (!listNames(commands).includes(ROW_COMMAND) || !listNames(agents).includes(agent)) return false;
    }
    const { hooks } = (await this.request('get_hooks_listing')) ?? {};
    if (!Array.isArray(hooks)) return false;
    const commands = hooks.map((hook) => hook.commandText);
    // The pool adds a subagent's past rows where the turn says so, which must be where a fresh process adds them.
    const addsRows = commands.some((command) => addsRowsFor(agent, command));
    return commands.every(isOwnHook) && addsRows === Boolean(definition && lookupHook);
  }

  /** After anything but a plain answer, the process is closed. */
  async answer(
    turn: Turn,
    control: Control,
  ): Promise<{ outcome: Outcome } & Pick<RowReader, 'hasStrayed' | 'isUnretried'>> {
    const uuid = randomUUID();
    const reader = new RowReader(turn, this.total, this.version);
    // A forked subagent retries nothing, so a limit that it reports may well pass.
    const backend = { ...claude, retriesLimits: !turn.definition, read: (line: object) => reader.read(line) };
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
