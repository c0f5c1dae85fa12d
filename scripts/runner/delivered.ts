import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, DEFINITION, hashIdentity, listAgents } from '../workspace/agent.ts';
import { readReceipt } from '../workspace/evidence.ts';
import { readTrustedEvidence } from '../workspace/evidence-file.ts';
import { Failure } from '../workspace/failure.ts';
import { recordPath } from '../workspace/records.ts';
import type { Entry } from './catalog.ts';
import { readAgentFile } from './files.ts';

function requireUnchanged(agent: Agent): void {
  const receipt = readReceipt(agent);
  if (receipt?.identity === hashIdentity(agent)) return;
  const why = receipt ? 'has changed since it passed its evals' : 'was not delivered on this machine';
  throw new Failure('no', `${agent.name} ${why}. Run \`agentspawn validate ${agent.name}\`, and deliver it again.`);
}

export function deliveredEntries(workspace: string): Entry[] {
  return listAgents(workspace)
    .filter((agent) => existsSync(recordPath(agent, 'receipt')) || readTrustedEvidence(agent))
    .map((agent) => ({
      name: agent.name,
      file: join(agent.dir, DEFINITION),
      read: () => readAgentFile(join(agent.dir, DEFINITION)),
      async load() {
        // The parsers of brief and suite are not needed for a listing, and would double the start-up.
        const { writeAgentFiles } = await import('./agent-files.ts');
        requireUnchanged(agent);
        return writeAgentFiles(agent);
      },
    }));
}
