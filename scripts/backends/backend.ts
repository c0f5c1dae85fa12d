import type { AgentOptions } from '../formats/agent-options.ts';
import { mayWrite } from '../formats/tools.ts';
import type { BackendName } from './names.ts';
import type { Sandbox } from './sandbox.ts';

export const PERMISSIONS = ['read-only', 'safe-edit', 'yolo'] as const;

export type Permission = (typeof PERMISSIONS)[number];

export interface Usage {
  /** Cached tokens included. */
  inputTokens: number;
  outputTokens: number;
  /** Zero from a CLI that reports no cost. */
  costUsd: number;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, costUsd: 0 };

export function addUsage(...parts: Usage[]): Usage {
  const sum = (key: keyof Usage): number => parts.reduce((total, part) => total + part[key], 0);
  return { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens'), costUsd: sum('costUsd') };
}

/** One user message to one CLI. */
export interface Turn extends AgentOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  prompt: string;
  /** What the lookup searches for, where the prompt also replays earlier turns. */
  task?: string;
  /** What it found, as the model reads it. */
  rows?: string;
  /** The instructions are the whole system prompt. */
  bare?: boolean;
  /** `trial` grants exactly `tools`, and shuts out the user's own configuration. */
  permission: Permission | 'trial';
  /** Where the CLI finds its settings, in place of the user's own. */
  settings?: string;
  /** A trial that takes nothing from the user's settings, not even the login, since its API is a script. */
  withoutAccount?: boolean;
  /** Confines the shell, on Claude Code. */
  sandbox?: Sandbox;
  /** Where the turn's settings are written, if not in its TMPDIR. They can hold a key. */
  scratch?: string;
  schema?: object;
  /** A CLI that reports cost ends the turn after the request that passes this, with the fault `budget`. */
  maxCostUsd?: number;
  /** Keep the conversation, so that a later turn can resume it. */
  keep?: boolean;
  /** `usage` is the conversation's total so far. */
  resume?: { session: string; usage: Usage };
}

/** By its permission, or because none of its tools can write. */
export function isReadOnly({ permission, tools }: Pick<Turn, 'permission' | 'tools'>): boolean {
  return permission === 'read-only' || (tools !== undefined && !mayWrite(tools));
}

export interface ToolCall {
  /** Claude Code's name for the tool, where there is one. */
  name: string;
  input: unknown;
  output: string;
  denied: boolean;
}

export const CAUSES = [
  'login',
  'limit',
  'overloaded',
  'unreachable',
  'timeout',
  'cancelled',
  'budget',
  'missing-cli',
  'missing-folder',
  'unobserved',
  'unproved',
  'simulated-user',
  'failed',
] as const;

export type Cause = (typeof CAUSES)[number];

export interface Fault {
  cause: Cause;
  message: string;
  /** Nothing broke: the model refused, filled its context, or ran on to its limit of tokens or turns. */
  isModelsOwn?: boolean;
  /** It filled its context, so a shorter prompt could work. */
  isTooLong?: boolean;
  /** The CLI, its sandbox or its folder could not be set up, which says nothing about the agent. */
  isSetup?: boolean;
  /** The wait that the API announced. */
  waitMs?: number;
  /** Trying again soon is no use: the limit is a lasting one, or the retries have gone on long enough. */
  exhausted?: boolean;
}

/** A CLI's output, in words common to all of them. */
export type Event =
  | { type: 'start'; session: string; model?: string; version?: string; tools?: string[] }
  /** The model that wrote the text or call that follows. After a fallback, it is not the one of `start`. */
  | { type: 'answer'; model: string }
  /** Adjacent parts with one `messageId` are one text. */
  | { type: 'text'; text: string; messageId?: string }
  /** The model ran out of output tokens, and its next text goes on from its last. */
  | { type: 'continue' }
  /** The connection broke in the middle of a text, and the CLI has asked the model to mend it. */
  | { type: 'broken' }
  /** The CLI asked the model to go on for another reason, such as a hook or an answer with nothing in it. */
  | { type: 'nudge' }
  | { type: 'call'; id: string; name: string; input: unknown }
  | { type: 'result'; id: string; output: string; denied?: boolean }
  /** A hook has added past rows, or failed to. */
  | { type: 'lookup'; error?: string }
  | { type: 'retry'; fault: Fault; delayMs?: number }
  /** The turn must be ended from outside, since the CLI would go on. */
  | { type: 'halt'; fault: Fault }
  | End;

export interface End {
  type: 'end';
  usage: Usage;
  /** A request was made that `usage` does not count. */
  usageIncomplete?: boolean;
  /** As the CLI gives it to its caller. An empty one was seen to be empty. */
  reply?: string;
  /** The caller never sees the earlier parts of a text that ends in `reply`. */
  isReplyExact?: boolean;
  /** By the CLI's own count, the model was prompted again during the turn: by a call's result, or by the CLI. */
  hadSteps?: boolean;
  structured?: unknown;
  /** Ids of calls. */
  denied?: string[];
  fault?: Fault;
}

export interface Launch {
  args: string[];
  env?: NodeJS.ProcessEnv;
  input: string;
  /** Input that makes the CLI break off the turn and report its usage. With one, stdin stays open until the end. */
  interrupt?: string;
  /** Input that makes the CLI report its cost so far. It is sent at each tool call and result. */
  poll?: string;
}

/** Writes a file that lasts for this turn, and gives its path. A bare name goes in a scratch folder. */
export type Save = (name: string, content: string) => string;

export interface Backend {
  name: BackendName;
  command: string;
  /** How to get the CLI, and how to log in to it. */
  install: string;
  login: string;
  /** Matches the environment variables that carry its login, endpoint and privacy settings. */
  variables: RegExp;
  /** It waits for its prompt however long that takes, so it can be started ahead of time. */
  waitsForInput: boolean;
  /** It retries every limit that may soon pass, so one that it reports at once is a lasting one. */
  retriesLimits?: boolean;
  /** A session may rely on its own resume. */
  resumes: boolean;
  /** Without this, `costUsd` is always zero. */
  reportsCost: boolean;
  /** The figures that it reports for the whole conversation, not for the turn. */
  cumulative: (keyof Usage)[];
  /** Why it must not even be started. */
  checkLogin?(env: NodeJS.ProcessEnv): Fault | undefined;
  /** What differs for this one turn. */
  adapt?(turn: Turn): Partial<Backend> | Promise<Partial<Backend>>;
  launch(turn: Turn, save: Save): Launch;
  /** One line of JSON from stdout. */
  read(line: Record<string, unknown>): Event[];
  /** One line from stderr. */
  readLog?(line: string): Event[];
  /** For a CLI whose exit is the only sign that the turn has ended. */
  finish?(code: number | null, events: Event[]): Event[];
  /** What `events` still lack once its output has ended, however the turn ended. */
  flush?(events: Event[]): Event[];
  /** What it said on stderr, for a CLI that logs its calls there too. */
  readErrors?(): string;
  classifyExit?(code: number | null): Cause | undefined;
  /** Whether calls to this tool show in its output. */
  observes(tool: string): boolean;
  /** Why it must not run with these limits at all, and what to do. */
  findRefusal?(turn: Pick<Turn, 'permission' | 'tools'>): string | undefined;
  /** A sentence for each limit of the turn that it cannot keep. */
  cannotEnforce(turn: Pick<Turn, 'permission' | 'tools' | 'readable'>): string[];
  /** Fills an empty folder with what a trial needs to log in, and gives the variables that make that its home. */
  isolate?(home: string): NodeJS.ProcessEnv;
  /** The model that a trial in `cwd` would use, found with no model request. Nothing when the CLI will not say. */
  resolveModel(model: string | undefined, env: NodeJS.ProcessEnv, cwd: string): Promise<string | undefined>;
  /** The user's settings that change that model's answers, such as its effort. */
  listModelSettings?(workspace: string, model: string): string[];
  usesDefaultEndpoint(env: NodeJS.ProcessEnv): boolean;
  /** Removes what the CLI stored about a conversation that we started. */
  forget?(session: string): void;
  /** Where it keeps its records of the conversations in `cwd`, if that is outside an isolated home. */
  recordsFolder?(cwd: string): string;
}
