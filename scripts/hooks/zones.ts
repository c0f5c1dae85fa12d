import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, BRIEF, readSourceForm } from '../workspace/agent.ts';
import { isReleased, NOT_APPROVED, readReceipt } from '../workspace/evidence.ts';
import { EVIDENCE } from '../workspace/evidence-file.ts';
import { readProgress } from '../workspace/phase.ts';
import { TRUSTED_KEYS } from '../workspace/signing.ts';
import { UNINSTALLED } from '../workspace/uninstalled.ts';
import { approvalState } from './approved.ts';
import { findZone } from './zone-table.ts';

export function isLooseFileAllowed(name: string): boolean {
  return ['memory.md', '.gitkeep', '.gitignore', '.gitattributes'].includes(name.toLowerCase());
}

/** Takes a path below generated-agents/. `deliver` and `uninstall` write these files and git brings them, so a scan lets them be. */
export function isEvidenceFile(steps: string[]): boolean {
  if (steps[0]?.toLowerCase() === UNINSTALLED) return true;
  return steps.at(-1)?.toLowerCase() === [TRUSTED_KEYS, EVIDENCE][steps.length - 1];
}

export const EVIDENCE_FILE =
  'Only `agentspawn deliver` writes evidence.json, and only it or the user changes trusted-keys. `agentspawn verify` says what is wrong.';

export const LOOSE_FILE =
  'Only MEMORY.md belongs directly in generated-agents/. Run `agentspawn new <name>`, and work in that folder.';

export const PROGRAM_ONLY =
  'Only agentspawn writes its records, and one that anybody else wrote is ignored. `agentspawn status` gives the next step.';

function sourceGate(agent: Agent): string | undefined {
  const state = approvalState(agent);
  if (state === 'approved') return undefined;
  if (!existsSync(join(agent.dir, BRIEF))) {
    return `${agent.name} has no brief, so its agent files cannot be written yet. Run \`agentspawn new ${agent.name}\`, write the brief and suite, then ask the user to type /build ${agent.name}.`;
  }
  return `Agent files of ${agent.name} cannot be edited yet: ${NOT_APPROVED[state]}. Finish the brief and suite, show them, and ask the user to type /build ${agent.name}.`;
}

/** Why `steps` in this agent's folder may not be written now, if it may not. `existed`: this is an edit. */
export function whyClosed(agent: Agent, steps: string[], existed: boolean): string | undefined {
  switch (findZone(steps)) {
    case 'open':
      return undefined;
    case 'program':
      return PROGRAM_ONLY;
    case 'source':
      return sourceGate(agent);
    case 'manual':
      if ((existed && readReceipt(agent)) || isReleased(agent)) return undefined;
      return `${steps[0]} is part of the delivery, which the user starts by typing /deliver ${agent.name}. Next: ${readProgress(agent).next}`;
    case 'install':
      if (readReceipt(agent)?.installs.some(({ root }) => root === '.')) return undefined;
      return `${steps[0]} would put ${agent.name} to work, which only \`agentspawn deliver\` does. Its source is ${readSourceForm(agent).sourceWording}. Next: ${readProgress(agent).next}`;
  }
}
