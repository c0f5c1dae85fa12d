// Plans every agent's work, says what it would cost, and then does it within one budget.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { LoadedAgent } from '../../agent/load.ts';
import { Capacity } from '../../backends/capacity.ts';
import { refuseConversationSandbox } from '../../backends/conversation.ts';
import type { Dependencies } from '../../evals/dependencies.ts';
import { addEstimates, estimateCost } from '../../evals/estimate.ts';
import type { Job } from '../../evals/plan.ts';
import { listFinishedVerdicts } from '../../evals/tested-model.ts';
import type { CostEstimate } from '../../public/results.ts';
import type { EvaluationParams } from '../../public/workspace.ts';
import { type AgentFindings, type AgentOutcome, type AllRun, describeEstimate } from '../../report/all.ts';
import { type Agent, BRIEF, listAgents, readSourceForm, SLOT, SUITE } from '../../workspace/agent.ts';
import { evidencePath } from '../../workspace/evidence-file.ts';
import { Failure, toFailure } from '../../workspace/failure.ts';
import { readText } from '../../workspace/files.ts';
import { DEFAULTS } from '../../workspace/options.ts';
import { currentWorkspace } from '../../workspace/paths.ts';
import { programPath } from '../../workspace/records.ts';
import type { Checked } from '../call.ts';
import { openMachine, type Work, withEvaluation } from '../evaluation.ts';

/** Enough to fill the slots while an agent waits for its last trials. Each one holds its rows in memory. */
const AGENTS_AT_A_TIME = 4;

type Options = Checked<EvaluationParams> & { dryRun?: boolean; model?: string };

/** What an agent's run is given in place of the caller's own. */
export type Shares = Pick<Options, 'onNotice' | 'onStart' | 'onStep'> & { capacity: Capacity };

/** A command, as it applies to one agent. */
export interface AgentCommand {
  /** `json` is that of a dry run. */
  plan(loaded: LoadedAgent, dependencies: Dependencies): Promise<{ jobs: Job[]; json: object } | { skip: string }>;
  run(loaded: LoadedAgent, dependencies: Dependencies, fingerprint: string, shares: Shares): Promise<AgentFindings>;
}

interface Planned {
  name: string;
  skip?: string;
  steps?: number;
  estimate?: CostEstimate;
  /** Absent while there is work to do. */
  outcome?: AgentOutcome;
}

/** An agent that was ever tested is past that, so a file that it has lost is an error. */
function isInDesign(agent: Agent): boolean {
  if (existsSync(evidencePath(agent)) || existsSync(programPath(agent, 'verdicts'))) return false;
  const paths = [BRIEF, SUITE, readSourceForm(agent).definition];
  return paths.some((path) => readText(join(agent.dir, path))?.includes(SLOT) !== false);
}

function toFailed(name: string, error: unknown): AgentOutcome {
  const { kind, message, details } = toFailure(error);
  return { name, exit: kind, error: message, json: { error: message, ...details } };
}

export async function checkEachAgent(options: Options, command: AgentCommand): Promise<AllRun> {
  const { backend, concurrency, maxCost, dryRun, signal } = { ...DEFAULTS, ...options };
  if (!dryRun) refuseConversationSandbox();
  const workspace = currentWorkspace();
  const machine = openMachine(workspace);
  const capacity = new Capacity(concurrency);
  const told = new Set<string>();
  const onNotice = (line: string): void => {
    if (!told.has(line)) options.onNotice(line);
    told.add(line);
  };
  const share = (name: string): Shares => ({
    capacity,
    onNotice,
    onStart: undefined,
    onStep: (step) => options.onStep?.({ ...step, label: `${name}: ${step.label}` }),
  });
  const open = async <T>(name: string, work: Work<T>): Promise<T> => {
    if (signal.aborted) throw new Failure('unfinished', 'The run was interrupted.');
    return withEvaluation(name, { ...options, onNotice }, work, machine);
  };

  const plan = (agent: Agent): Promise<Planned> =>
    open<Planned>(agent.name, async (loaded, dependencies, fingerprint) => {
      const { name } = agent;
      if (!loaded.brief.hosts.includes(backend)) return { name, skip: `not meant for ${backend}` };
      const planned = await command.plan(loaded, dependencies);
      if ('skip' in planned) return { name, ...planned };
      const { jobs, json } = planned;
      const estimate = estimateCost(jobs, (jobs[0] && listFinishedVerdicts(agent, backend)[0]?.cases) ?? []);
      if (dryRun) return { name, estimate, outcome: { name, exit: 'fine', json } };
      if (jobs.length > 0) return { name, estimate, steps: jobs.length };
      // With nothing to pay for, it is finished at once, which saves loading it again.
      return {
        name,
        estimate,
        outcome: { name, ...(await command.run(loaded, dependencies, fingerprint, share(name))) },
      };
    });

  const planOrSkip = (agent: Agent): Promise<Planned> =>
    plan(agent).catch((error) => {
      if (isInDesign(agent)) return { name: agent.name, skip: 'not built yet' };
      throw error;
    });

  const limit = pLimit(AGENTS_AT_A_TIME);
  const planned = await limit.map(listAgents(workspace), (agent) =>
    planOrSkip(agent).catch((error): Planned => ({ name: agent.name, outcome: toFailed(agent.name, error) })),
  );
  const estimate = addEstimates(planned.flatMap((agent) => agent.estimate ?? []));
  const steps = planned.reduce((sum, agent) => sum + (agent.steps ?? 0), 0);
  if (steps > 0) {
    onNotice(describeEstimate(estimate, maxCost));
    options.onStart?.(steps);
  }

  const run = (name: string): Promise<AgentOutcome> =>
    open(name, async (...args) => ({ name, ...(await command.run(...args, share(name))) })).catch((error) =>
      toFailed(name, error),
    );
  const outcomes = await limit.map(
    planned.filter(({ skip }) => !skip),
    async (agent) => ({ ...(agent.outcome ?? (await run(agent.name))), estimate: agent.estimate }),
  );
  const skipped = planned.flatMap(({ name, skip }) => (skip ? { name, reason: skip } : []));
  return { backend, dryRun, maxCost, estimate, outcomes, skipped };
}

/** A check of no agent must not pass for a check of all. */
export function refuseEmpty({ outcomes, skipped, backend }: AllRun, harmless?: string): void {
  if (outcomes.length > 0 || skipped.some(({ reason }) => reason === harmless)) return;
  throw new Failure(
    'usage',
    `${currentWorkspace()} has no built agent for ${backend}. \`agentspawn status\` lists the agents and their next steps.`,
  );
}
