import { join } from 'node:path';
import { type Agent, BRIEF } from '../workspace/agent.ts';
import { type Approved, readApproval } from '../workspace/evidence.ts';
import { readText, writeAtomic } from '../workspace/files.ts';
import { stateFolder } from '../workspace/paths.ts';
import { recordPath } from '../workspace/records.ts';

/**
 * Checking a seal means loading crypto, which costs more than all the rest of the write gate. So a brief and approval
 * that were found good are copied to the state folder, beside the key, and pass again while they are the same.
 */
export function approvalState(agent: Agent): Approved['state'] {
  const pass = join(stateFolder(), 'verified', agent.name);
  const evidence = JSON.stringify([readText(recordPath(agent, 'approval')), readText(join(agent.dir, BRIEF))]);
  if (readText(pass) === evidence) return 'approved';
  const { state } = readApproval(agent);
  if (state === 'approved') writeAtomic(pass, evidence, 0o600);
  return state;
}
