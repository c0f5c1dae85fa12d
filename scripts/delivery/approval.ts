import { hashCode } from '../agent/code.ts';
import { loadDesign } from '../agent/load.ts';
import { changesSince, hashParts, listSuiteChanges, type Parts } from '../agent/parts.ts';
import { describeCopiedRows } from '../dataset/past-work.ts';
import { requireValid } from '../formats/finding.ts';
import { readSource } from '../formats/source.ts';
import { lintNewDesign } from '../lint/design.ts';
import { RULES_VERSION } from '../lint/newer-rules.ts';
import { type Agent, briefHash } from '../workspace/agent.ts';
import { type Approval, readApproval } from '../workspace/evidence.ts';

export interface ProposedApproval {
  approval: Approval;
  /** What differs from the last approval, for the user to see. */
  changes: string[];
  /** What else the user agrees to. */
  notices: string[];
}

function listNewCode(approved: Parts, present: Parts): string[] {
  return Object.keys(present)
    .filter((label) => approved[label] !== present[label])
    .map((label) => `code was ${label in approved ? 'changed' : 'added'}: ${label}`);
}

/** What approving the agent now would record. An invalid brief or suite is refused with every error. */
export function propose(agent: Agent): ProposedApproval {
  const brief = briefHash(agent);
  const design = requireValid(lintNewDesign(agent), 'no');
  const { target, projects, hosts } = design.brief;
  const parts = hashParts(design);
  const code = hashCode(readSource(agent).value);
  const earlier = readApproval(agent);
  return {
    approval: { brief, parts, code, projects: target === 'project' ? projects : [], hosts, rules: RULES_VERSION },
    notices: describeCopiedRows(design),
    changes: [
      ...(earlier.state === 'brief-edited' ? ['the brief was changed'] : []),
      ...('approval' in earlier ? changesSince(earlier.approval.parts, parts) : []),
      ...('approval' in earlier ? listNewCode(earlier.approval.code ?? code, code) : []),
    ],
  };
}

/** The approved parts of the suite that have since been changed or removed. Nothing, if the suite cannot be read. */
export function weakenedParts(agent: Agent, approval: Approval): string[] {
  const design = loadDesign(agent).value;
  return design ? listSuiteChanges(agent, approval, design) : [];
}
