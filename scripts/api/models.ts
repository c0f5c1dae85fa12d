import { configureForTrials } from '../evals/prepare/variants.ts';
import { hasModelChanged, listFinishedVerdicts, nameModel } from '../evals/tested-model.ts';
import { requireRunnable } from '../lint/runnable.ts';
import type { ModelCheck } from '../report/models.ts';
import type { Agent } from '../workspace/agent.ts';
import { errorMessage } from '../workspace/failure.ts';
import { HOSTS, type Host } from '../workspace/hosts.ts';
import { openDependencies } from './dependencies.ts';
import { type Machine, openMachine } from './evaluation.ts';

async function checkModel(agent: Agent, host: Host, machine: Machine): Promise<ModelCheck[]> {
  try {
    const [last] = listFinishedVerdicts(agent, host);
    if (!last) return [];
    const { environment } = last;
    const { loaded } = requireRunnable(agent);
    const now = await openDependencies(loaded, machine).executor.probe(host, configureForTrials(loaded, host).turn);
    const changed = hasModelChanged(environment, { backend: host, ...now });
    return [{ host, tested: nameModel(environment), now: now.model, changed }];
  } catch (error) {
    return [{ host, changed: null, error: errorMessage(error) }];
  }
}

/** For each agent, the hosts on which it has a verdict. This asks each CLI, and calls no model. */
export function checkModels(agents: Agent[]): Promise<ModelCheck[][]> {
  if (!agents[0]) return Promise.resolve([]);
  const machine = openMachine(agents[0].workspace);
  const checkHosts = async (agent: Agent): Promise<ModelCheck[]> =>
    (await Promise.all(HOSTS.map((host) => checkModel(agent, host, machine)))).flat();
  return Promise.all(agents.map(checkHosts));
}
