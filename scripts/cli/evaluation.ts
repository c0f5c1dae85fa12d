import type { LoadedAgent } from '../agent/load.ts';
import { refuseConversationSandbox } from '../backends/conversation.ts';
import { type Harness, openHarness } from '../evals/harness.ts';
import { describeFinding } from '../formats/finding.ts';
import { requireRunnable } from '../lint/runnable.ts';
import { fingerprint } from '../workspace/agent.ts';
import { withLock } from '../workspace/lock.ts';
import { programPath } from '../workspace/records.ts';
import { shellWord } from '../workspace/text.ts';
import { findAgent } from './agents.ts';
import { type Answer, note } from './answer.ts';
import { interruption } from './signals.ts';

type Work = (
  loaded: LoadedAgent,
  start: { signal: AbortSignal; fingerprint: string },
  harness: Harness,
) => Promise<Answer>;

/** Loads an agent for a command that runs it. Such commands take turns, so that the second reuses the first's trials. */
export function withEvaluation(
  name: string,
  { dryRun, sandbox }: { dryRun?: boolean; sandbox?: boolean },
  work: Work,
): Promise<Answer> {
  if (!dryRun) refuseConversationSandbox();
  const agent = findAgent(name);
  const signal = interruption();
  const load = (): Promise<Answer> => {
    const start = { signal, fingerprint: fingerprint(agent) };
    const { loaded, tolerated } = requireRunnable(agent);
    for (const finding of tolerated) note(`To fix before delivery: ${describeFinding(finding)}`);
    return work(loaded, start, openHarness(loaded, { sandbox }));
  };
  const onWait = (): void => note(`Another run of ${agent.name} is under way. Waiting for it, then using its results.`);
  return dryRun ? load() : withLock(programPath(agent, 'validate.lock'), load, { onWait, signal });
}

/** The command that repeats this run. */
export function quoteCommand(): string {
  return ['agentspawn', ...process.argv.slice(2).filter((word) => word !== '--json')].map(shellWord).join(' ');
}
