import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, BRIEF } from '../workspace/agent.ts';
import { type Approved, readApproval } from '../workspace/evidence.ts';
import { evidencePath } from '../workspace/evidence-file.ts';
import { ifPresent, readText, writeAtomic } from '../workspace/files.ts';
import { stateFolder } from '../workspace/paths.ts';
import { recordPath } from '../workspace/records.ts';
import { trustedKeysPath } from '../workspace/signing.ts';

/**
 * Checking a seal means loading crypto, which costs more than all the rest of the write gate. So a brief and approval
 * that were found good are copied to the state folder, beside the key, and pass again while they are the same.
 */
export function approvalState(agent: Agent): Approved['state'] {
  const pass = join(stateFolder(), 'verified', agent.name);
  const files = [
    recordPath(agent, 'approval'),
    join(agent.dir, BRIEF),
    evidencePath(agent),
    trustedKeysPath(agent.workspace),
  ];
  const evidence = JSON.stringify(
    files.map((file) => ifPresent(() => statSync(file, { throwIfNoEntry: false }))?.isFile() && readText(file)),
  );
  if (readText(pass) === evidence) return 'approved';
  const { state } = readApproval(agent);
  if (state === 'approved') writeAtomic(pass, evidence, 0o600);
  return state;
}
