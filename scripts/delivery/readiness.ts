import type { LoadedAgent } from '../agent/load.ts';
import { listSuiteChanges } from '../agent/parts.ts';
import { requireValid } from '../formats/finding.ts';
import { lintAgent } from '../lint/agent.ts';
import { type Agent, fingerprint } from '../workspace/agent.ts';
import {
  type Approval,
  NOT_APPROVED,
  readApproval,
  readVerdict,
  readVerdictStatus,
  type VerdictRecord,
} from '../workspace/evidence.ts';
import { Failure } from '../workspace/failure.ts';
import { validateStep } from '../workspace/phase.ts';
import { bullets } from '../workspace/text.ts';
import { wasTestedWithoutInstructions } from './missing-instructions.ts';
import { wasTestedWithOlderGuard } from './older-guard.ts';

/** An agent with the evidence to ship. */
export interface Ready extends LoadedAgent {
  fingerprint: string;
  approval: Approval;
  /** One for each host of the brief. */
  verdicts: VerdictRecord[];
}

/** The second gate, all but the typed command. It does not lean on the hooks, which can be off. */
export function requireReady(agent: Agent): Ready {
  const refusal = (why: string): Failure => new Failure('no', `${agent.name} cannot be delivered. ${why}`);
  const print = fingerprint(agent);
  const approved = readApproval(agent);
  if (approved.state !== 'approved') {
    throw refusal(`It is not approved: ${NOT_APPROVED[approved.state]}. The user types /build ${agent.name}.`);
  }
  const built = requireValid(lintAgent(agent), 'no');
  const changes = listSuiteChanges(agent, approved.approval, built);
  if (changes.length > 0) {
    throw refusal(
      `Its suite is not the approved one:\n${bullets(changes)}\nUndo that, or the user types /build ${agent.name} to approve it.`,
    );
  }
  const verdicts = built.brief.hosts.map((host) => {
    const status = readVerdictStatus(agent, host);
    if (status !== 'ship') throw refusal(validateStep(agent, host, status));
    const record = readVerdict(agent, host);
    if (record?.verdict !== 'ship' || record.fingerprint !== print) throw refusal('Its files are changing. Try again.');
    if (wasTestedWithoutInstructions(built, record))
      throw refusal(
        `Its settings hid its instructions from its last trials: run \`agentspawn validate ${agent.name}\`.`,
      );
    if (wasTestedWithOlderGuard(built, record))
      throw refusal(`Its last trials ran under an older guard: run \`agentspawn validate ${agent.name}\`.`);
    return record;
  });
  return { ...built, fingerprint: print, approval: approved.approval, verdicts };
}
