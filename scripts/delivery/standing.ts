// What a validation's advice must know of delivery, so that it promises nothing that `deliver` then refuses.
import type { LoadedAgent } from '../agent/load.ts';
import { listSuiteChanges } from '../agent/parts.ts';
import type { DeliveryStanding, ValidationRun } from '../evals/validation/summary.ts';
import { listUsedAgents } from '../workspace/agent.ts';
import { readApproval, readReceipt, readVerdictStatus, type Verdict } from '../workspace/evidence.ts';
import { Failure } from '../workspace/failure.ts';
import { openDefinitions } from './definitions.ts';
import { renderDestinations } from './destinations.ts';
import { listUsedFaults } from './used.ts';

function lacksUsed(loaded: LoadedAgent): boolean {
  if (listUsedAgents(loaded.agent).length === 0) return false;
  try {
    const places = renderDestinations(loaded).map(({ place }) => place);
    return listUsedFaults(loaded.agent, places, openDefinitions()).length > 0;
  } catch (error) {
    // With no place to install it in, it would not find them either. The run's results must still be shown.
    if (error instanceof Failure) return true;
    throw error;
  }
}

export function readDeliveryStanding(
  loaded: LoadedAgent,
  { spec }: ValidationRun,
  verdict: Verdict,
  fingerprint: string,
): DeliveryStanding | undefined {
  const { agent, brief } = loaded;
  if (!spec.recorded || verdict === 'incomplete') return undefined;
  if (verdict === 'no-ship') return readReceipt(agent)?.fingerprint === fingerprint ? 'delivered' : undefined;
  const approved = readApproval(agent);
  if (approved.state !== 'approved' || listSuiteChanges(agent, approved.approval, loaded).length > 0)
    return 'unapproved';
  const others = brief.hosts.filter((host) => host !== spec.variants[0].backend);
  if (others.some((host) => readVerdictStatus(agent, host) !== 'ship')) return 'lacks hosts';
  return lacksUsed(loaded) ? 'lacks used' : undefined;
}

export const describeWithdrawal = (name: string): string =>
  `The delivered evidence says ship, so a teammate's \`verify\` still passes. To withdraw it meanwhile, run \`agentspawn uninstall ${name}\` and commit the result.`;
