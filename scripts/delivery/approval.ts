import { requireValid } from '../formats/finding.ts';
import { changesSince, hashParts } from '../formats/parts.ts';
import { lintDesign } from '../lint/design.ts';
import { type Agent, briefHash } from '../workspace/agent.ts';
import { type Approval, readApproval } from '../workspace/evidence.ts';

export interface Proposal {
  approval: Approval;
  /** What differs from the last approval, for the user to see. */
  changes: string[];
}

/** What approving the agent now would record. An invalid brief or suite is refused with every error. */
export function propose(agent: Agent): Proposal {
  const brief = briefHash(agent);
  const design = requireValid(lintDesign(agent), 'no');
  const { target, projects, hosts } = design.brief;
  const parts = hashParts(design);
  const earlier = readApproval(agent);
  return {
    approval: { brief, parts, projects: target === 'project' ? projects : [], hosts },
    changes: [
      ...(earlier.state === 'brief-edited' ? ['the brief was changed'] : []),
      ...('approval' in earlier ? changesSince(earlier.approval.parts, parts) : []),
    ],
  };
}

/** The approved parts of the suite that have since been changed or removed. Nothing, if the suite cannot be read. */
export function weakenedParts(agent: Agent, approval: Approval): string[] {
  const design = lintDesign(agent).value;
  return design ? changesSince(approval.parts, hashParts(design)) : [];
}
