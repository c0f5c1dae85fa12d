import type { Host } from '../workspace/evidence.ts';

export type Permission = 'read-only' | 'safe-edit' | 'yolo';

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
export interface Turn {
  cwd: string;
  env: NodeJS.ProcessEnv;
  prompt: string;
  /** Added to the CLI's own system prompt, unless `bare`. */
  instructions?: string;
  /** The instructions are the whole system prompt. */
  bare?: boolean;
  /** A subagent in `cwd` to run as the main conversation. */
  agent?: string;
  model?: string;
  effort?: string;
  /** `trial` grants exactly `tools`, and shuts out the user's own configuration. */
  permission: Permission | 'trial';
  /** In Claude Code's names. Absent: whatever the permission allows. */
  tools?: string[];
  /** Folders outside `cwd` that may be read. */
  readable?: string[];
  hooks?: object;
  mcpServers?: object;
  schema?: object;
  maxSteps?: number;
  /** Keep the conversation, so that a later turn can resume it. */
  keep?: boolean;
  /** `usage` is the conversation's total so far. */
  resume?: { session: string; usage: Usage };
}

export interface ToolCall {
  /** Claude Code's name for the tool, where there is one. */
  name: string;
  input: unknown;
  output: string;
  denied: boolean;
}

export type Cause =
  | 'login'
  | 'limit'
  | 'overloaded'
  | 'unreachable'
  | 'timeout'
  | 'cancelled'
  | 'missing-cli'
  | 'missing-folder'
  | 'failed';

export interface Fault {
  cause: Cause;
  message: string;
}

export function causeOfStatus(status: number | null | undefined): Cause {
  if (!status) return 'unreachable';
  if (status === 401 || status === 403) return 'login';
  if (status === 429 || status === 402) return 'limit';
  return status >= 500 ? 'overloaded' : 'failed';
}

/** A CLI's output, in words common to all of them. */
export type Event =
  | { type: 'start'; session: string; model?: string; version?: string; tools?: string[] }
  | { type: 'text'; text: string; continues?: boolean }
  | { type: 'call'; id: string; name: string; input: unknown }
  | { type: 'result'; id: string; output: string; denied?: boolean }
  | { type: 'retry'; fault: Fault; delayMs?: number }
  | { type: 'end'; usage: Usage; reply?: string; structured?: unknown; denied?: string[]; fault?: Fault };

export interface Launch {
  command: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  input: string;
}

export interface Backend {
  name: Host;
  /** How to get the CLI, and how to log in to it. */
  install: string;
  login: string;
  /** Matches the environment variables that carry its login, endpoint and privacy settings. */
  variables: RegExp;
  /** It waits for its prompt however long that takes, so it can be started ahead of time. */
  waitsForInput: boolean;
  /** The figures that it reports for the whole conversation, not for the turn. */
  cumulative: (keyof Usage)[];
  /** `save` writes a file that lasts for this turn, and gives its path. */
  launch(turn: Turn, save: (name: string, content: string) => string): Launch;
  read(line: Record<string, unknown>): Event[];
  usesDefaultEndpoint(env: NodeJS.ProcessEnv): boolean;
  /** Removes what the CLI stored about a conversation that we started. */
  forget?(session: string): void;
}
