import { MANY_ROWS, ProcessPool } from '../backends/pool.ts';
import { onlyReadsOnce } from '../backends/reuse-rules.ts';
import { SelfTests } from '../executor/self-test/self-test.ts';
import type { RunConfig } from '../runner/run-config.ts';
import { currentWorkspace } from '../workspace/paths.ts';

/** Nothing where each row needs a fresh process. The pool itself looks closer at the agent, and at each prompt. */
export async function openPool(
  { backend, turn }: RunConfig,
  rows: number,
  signal: AbortSignal,
): Promise<ProcessPool | undefined> {
  if (backend.name !== 'claude' || rows < MANY_ROWS || !onlyReadsOnce(turn)) return undefined;
  const kind = turn.definition ? 'subagent' : 'conversation';
  const version = await new SelfTests(currentWorkspace()).findSharingVersion(kind, signal);
  return version ? new ProcessPool(version, signal) : undefined;
}
