import { setImmediate } from 'node:timers/promises';
import { findAgent } from '../agent/find.ts';
import type { LoadedAgent } from '../agent/load.ts';
import { refuseConversationSandbox } from '../backends/conversation.ts';
import type { Dependencies } from '../evals/dependencies.ts';
import { Endpoints } from '../executor/endpoints.ts';
import { SelfTests } from '../executor/self-test/self-test.ts';
import { readBrief } from '../formats/brief.ts';
import { describeFinding } from '../formats/finding.ts';
import { modelOn } from '../formats/models.ts';
import { requireRunnable } from '../lint/runnable.ts';
import type { EvaluationParams } from '../public/workspace.ts';
import { fingerprint } from '../workspace/agent.ts';
import { hash } from '../workspace/hash.ts';
import { currentCommand } from '../workspace/invocation.ts';
import { withLock } from '../workspace/lock.ts';
import { DEFAULTS, requireText } from '../workspace/options.ts';
import { openCachedRecords } from '../workspace/record-cache.ts';
import { programPath } from '../workspace/records.ts';
import type { Checked } from './call.ts';
import { openDependencies } from './dependencies.ts';
import { pruneRecords } from './prune.ts';

/** `fingerprint` is taken before the agent is loaded, so that an edit in between makes the verdict stale. */
export type Work<T> = (loaded: LoadedAgent, dependencies: Dependencies, fingerprint: string) => Promise<T>;

/** What is true of the machine, so that the agents of one command find it out once. */
export interface Machine {
  endpoints: Endpoints;
  selfTests: SelfTests;
}

export function openMachine(workspace: string): Machine {
  return { endpoints: new Endpoints(workspace), selfTests: new SelfTests(workspace) };
}

/** Loads an agent for a command that runs it. Such commands take turns, so that the second reuses the first's trials. */
export function withEvaluation<T>(
  name: string,
  options: Checked<EvaluationParams> & { dryRun?: boolean; practice?: boolean; model?: string },
  work: Work<T>,
  machine?: Machine,
): Promise<T> {
  const { dryRun, practice, model, backend = DEFAULTS.backend, sandbox, signal, onNotice, onWait } = options;
  requireText("The agent's name", name);
  if (!dryRun) refuseConversationSandbox();
  const agent = findAgent(name);
  // Each keeps its own last versions, so that trying models cannot prune the trials behind a verdict.
  const use = [currentCommand(), practice && 'practice', backend, model && hash(model).slice(0, 8)]
    .filter(Boolean)
    .join('-');
  const { endpoints, selfTests } = machine ?? openMachine(agent.workspace);
  const evaluate = async (): Promise<T> => {
    const records = openCachedRecords(agent, use);
    const before = fingerprint(agent);
    const { loaded, tolerated } = requireRunnable(agent);
    for (const finding of tolerated) onNotice(`To fix before delivery: ${describeFinding(finding)}`);
    for (const finding of loaded.doubts ?? []) onNotice(describeFinding(finding));
    const dependencies = openDependencies(loaded, { sandbox, records, endpoints, selfTests });
    const result = await work(loaded, dependencies, before);
    if (dryRun) return result;
    pruneRecords(agent, records, use, dependencies.usedVariants);
    records.saveCache();
    return result;
  };
  // The CLI takes about as long to name its model as a large suite takes to load, so it is asked first, for the likely one.
  const load = async (): Promise<T> => {
    // Among many agents, others load meanwhile, and most find their answer waiting.
    if (machine) return evaluate();
    const { value: brief } = readBrief(agent);
    const asked = brief && endpoints.read(backend, model ?? modelOn(backend, brief.model)).catch(() => undefined);
    await setImmediate();
    return evaluate().finally(() => asked);
  };
  if (dryRun) return load();
  return withLock(programPath(agent, 'validate.lock'), load, {
    signal,
    onWait: () => onWait(`Another run of ${agent.name} is under way. Waiting for it, then using its results.`),
  });
}
