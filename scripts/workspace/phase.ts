import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, BRIEF, fingerprint, listUsedAgents, readSourceForm, SLOT, SUITE } from './agent.ts';
import {
  hasNewerMarks,
  isReleased,
  NOT_APPROVED,
  readApproval,
  readReceipt,
  readVerdict,
  readVerdictStatus,
  type Status,
} from './evidence.ts';
import { readText } from './files.ts';
import type { Host } from './hosts.ts';
import { isVerdictMisread, MISREAD } from './misread.ts';
import { recordPath } from './records.ts';
import { hasJudgeChanged } from './user-marks.ts';

export type Phase = 'classify' | 'interview' | 'research' | 'design' | 'build' | 'validate' | 'deliver' | 'delivered';

export interface Progress {
  phase: Phase;
  next: string;
  /** The command that only the user can type, when that is the next step. */
  awaits?: 'build' | 'deliver';
}

const NOTES = [
  ['classify', 'notes/classification.md'],
  ['interview', 'notes/interview.md'],
  ['research', 'notes/research.md'],
] as const;

function isWritten(agent: Agent, path: string): boolean {
  return readText(join(agent.dir, path))?.includes(SLOT) === false;
}

function beforeApproval(agent: Agent, why: string): Progress {
  if (isWritten(agent, BRIEF) && isWritten(agent, SUITE)) {
    return { phase: 'design', next: `Show the brief; the user types /build ${agent.name} (${why}).`, awaits: 'build' };
  }
  const [phase, note] = NOTES.find(([, path]) => !isWritten(agent, path)) ?? ['design', `${BRIEF} and ${SUITE}`];
  const skill = existsSync(recordPath(agent, 'import')) ? 'audit' : phase;
  return { phase, next: `Use the ${skill} skill and fill in ${note}.` };
}

export function validateStep(agent: Agent, host: Host, status: Exclude<Status, 'ship'>): string {
  const command = `\`agentspawn validate ${agent.name}${host === 'claude' ? '' : ` --backend ${host}`}\``;
  if (status === null) return `It has no run on ${host} yet: run ${command}.`;
  const last = readVerdict(agent, host);
  if (last && isVerdictMisread(agent, last)) return `In the last run ${MISREAD}: run ${command}.`;
  if (last && hasJudgeChanged(agent, last))
    return `The user has taught or overruled the judge since the last run: run ${command}.`;
  if (last && hasNewerMarks(agent, last)) return `The user has marked replies since the last run: run ${command}.`;
  if (status === 'incomplete' && last?.exam?.awaitsMarks)
    return `Its verdict waits for the user's marks: they run \`agentspawn review ${agent.name}\`. Then run ${command}.`;
  const used = listUsedAgents(agent).map(({ name }) => name);
  const where = used.length > 0 ? `, here or in ${used.join(' or ')}` : '';
  return {
    stale: `Files changed since the last run${where}: run ${command}.`,
    unverified: `The results were not signed on this machine: run ${command}.`,
    incomplete: `The last run is incomplete: run ${command} to finish it.`,
    'no-ship': `It failed its evals: fix the agent, then run ${command}.`,
  }[status];
}

/** Where an agent stands. This is derived from its files each time, so it cannot go out of date. */
export function readProgress(agent: Agent): Progress {
  const approved = readApproval(agent);
  if (approved.state !== 'approved') return beforeApproval(agent, NOT_APPROVED[approved.state]);
  const { definition, sourceWording } = readSourceForm(agent);
  if (!isWritten(agent, definition)) {
    const verb = existsSync(join(agent.dir, definition)) ? 'Finish' : 'Write';
    return {
      phase: 'build',
      next: `${verb} ${sourceWording}, then run \`agentspawn lint ${agent.name}\`.`,
    };
  }
  for (const host of approved.approval.hosts) {
    const status = readVerdictStatus(agent, host);
    if (status !== 'ship') return { phase: 'validate', next: validateStep(agent, host, status) };
  }
  const receipt = readReceipt(agent);
  if (receipt?.fingerprint === fingerprint(agent)) {
    const [place] = receipt.notInstalled ?? [];
    const install = `Cloning does not install it in ${place}. For that, the user types /deliver ${agent.name}.`;
    return { phase: 'delivered', next: place ? install : 'Nothing: it is installed.' };
  }
  if (isReleased(agent)) return { phase: 'deliver', next: `Run \`agentspawn deliver ${agent.name}\`.` };
  return { phase: 'deliver', next: `Show the results; the user types /deliver ${agent.name}.`, awaits: 'deliver' };
}
