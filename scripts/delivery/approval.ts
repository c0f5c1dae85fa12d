import { join } from 'node:path';
import { hashCode } from '../agent/code.ts';
import type { Design } from '../agent/load.ts';
import { changesSince, hashParts, type Parts } from '../agent/parts.ts';
import { requireValid } from '../formats/finding.ts';
import { readSource } from '../formats/source.ts';
import { lintDesign } from '../lint/design.ts';
import { type Agent, briefHash } from '../workspace/agent.ts';
import { hashAgentFiles } from '../workspace/checkout.ts';
import { type Approval, readApproval } from '../workspace/evidence.ts';
import { hashFile } from '../workspace/hash.ts';

export interface ProposedApproval {
  approval: Approval;
  /** What differs from the last approval, for the user to see. */
  changes: string[];
}

function listNewCode(approved: Parts, present: Parts): string[] {
  return Object.keys(present)
    .filter((label) => approved[label] !== present[label])
    .map((label) => `code was ${label in approved ? 'changed' : 'added'}: ${label}`);
}

/** What approving the agent now would record. An invalid brief or suite is refused with every error. */
export function propose(agent: Agent): ProposedApproval {
  const brief = briefHash(agent);
  const design = requireValid(lintDesign(agent), 'no');
  const { target, projects, hosts } = design.brief;
  const parts = hashParts(design);
  const code = hashCode(readSource(agent).value);
  const earlier = readApproval(agent);
  return {
    approval: { brief, parts, code, projects: target === 'project' ? projects : [], hosts },
    changes: [
      ...(earlier.state === 'brief-edited' ? ['the brief was changed'] : []),
      ...('approval' in earlier ? changesSince(earlier.approval.parts, parts) : []),
      ...('approval' in earlier ? listNewCode(earlier.approval.code ?? code, code) : []),
    ],
  };
}

/** A file that git checked out with CRLF is still the one that was approved with LF. */
export function listSuiteChanges(agent: Agent, { parts }: Approval, design: Design): string[] {
  const present = hashParts(design);
  if (changesSince(parts, present).length === 0) return [];
  const files = Object.entries(hashAgentFiles(agent)).filter(([, digest]) => !digest.endsWith(' link'));
  const folded = new Map(files.map(([path, digest]) => [hashFile(join(agent.dir, path)), digest.split(' ')[0]]));
  const same = Object.entries(parts).filter(
    ([label, digest]) => present[label] && folded.get(present[label]) === digest,
  );
  return changesSince(parts, { ...present, ...Object.fromEntries(same) });
}

/** The approved parts of the suite that have since been changed or removed. Nothing, if the suite cannot be read. */
export function weakenedParts(agent: Agent, approval: Approval): string[] {
  const design = lintDesign(agent).value;
  return design ? listSuiteChanges(agent, approval, design) : [];
}
