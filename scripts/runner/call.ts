import type { ProcessPool } from '../backends/pool.ts';
import type { RetryPolicy } from '../backends/retry-policy.ts';
import type { Outcome } from '../backends/transcript.ts';
import { Failure } from '../workspace/failure.ts';

const MAX_PROMPT_BYTES = 1024 * 1024;

/** One request to one agent. */
export interface Call {
  prompt: string;
  cwd: string;
  /** Only with one is anything remembered. */
  session?: string;
  /** Stored with the session, and never passed to a CLI. */
  extraArgs?: string[];
  /** For a call that shares its waits with others, or shows them. */
  retries?: RetryPolicy;
  /** For one of many calls to Claude Code, which may share its processes. */
  pool?: ProcessPool;
  /** Told what the reply leaves out, such as the cost. */
  onOutcome?(outcome: Outcome): void;
}

export interface Reply {
  /** The answer, or the cause of the failure. */
  result: string;
  agent: string;
  exit_code: number;
  /** In ms. */
  execution_time: number;
  status: 'success' | 'error';
  backend: string;
  cause?: string;
  /** Only from an agent that looks up rows with labels. */
  needs_person?: boolean;
  warnings?: string[];
}

export function checkCall({ prompt, session }: Pick<Call, 'prompt' | 'session'>): void {
  if (prompt.trim() === '') throw new Failure('usage', 'The prompt is empty. Say what the agent should do.');
  if (Buffer.byteLength(prompt) > MAX_PROMPT_BYTES)
    throw new Failure('usage', 'The prompt is over the limit of 1 MB. Put the material in a file, and name that.');
  if (session !== undefined && !/^[\w-]{1,100}$/.test(session))
    throw new Failure(
      'usage',
      'A session id is 1 to 100 letters, digits, hyphens and underscores. Give one of that form.',
    );
}
