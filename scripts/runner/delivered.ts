import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, DEFINITION, hashIdentity, listAgents, readSourceForm } from '../workspace/agent.ts';
import { readReceipt } from '../workspace/evidence.ts';
import { readTrustedEvidence } from '../workspace/evidence-file.ts';
import { Failure } from '../workspace/failure.ts';
import { recordPath } from '../workspace/records.ts';
import type { CatalogEntry } from './catalog.ts';
import { readAgentFile } from './files.ts';

function refuseNonAgent(agent: Agent): void {
  const { joinsConversation, isChosen, noun } = readSourceForm(agent);
  if (!joinsConversation) return;
  throw new Failure(
    'usage',
    `${agent.name} is ${isChosen ? 'a' : 'an'} ${noun}, not an agent. Start a conversation where it is installed, and ask for the work: the ${isChosen ? 'model' : 'host'} loads the ${noun}.`,
  );
}

function requireUnchanged(agent: Agent): void {
  const receipt = readReceipt(agent);
  if (receipt?.identity === hashIdentity(agent)) return;
  const why = receipt ? 'has changed since it passed its evals' : 'was not delivered on this machine';
  throw new Failure('no', `${agent.name} ${why}. Run \`agentspawn validate ${agent.name}\`, and deliver it again.`);
}

export function deliveredEntries(workspace: string): CatalogEntry[] {
  return listAgents(workspace)
    .filter((agent) => existsSync(recordPath(agent, 'receipt')) || readTrustedEvidence(agent))
    .map((agent) => ({
      name: agent.name,
      file: join(agent.dir, DEFINITION),
      read() {
        refuseNonAgent(agent);
        return readAgentFile(join(agent.dir, DEFINITION));
      },
      async load() {
        refuseNonAgent(agent);
        // The parsers of brief and suite are not needed for a listing, and would double the start-up.
        const { writeAgentFiles } = await import('./agent-files.ts');
        requireUnchanged(agent);
        return writeAgentFiles(agent);
      },
    }));
}
