// Before set-up 3, a subagent's replies were read as empty on older versions of Claude Code, and then graded.
import { join } from 'node:path';
import { type Agent, BRIEF } from './agent.ts';
import { readText } from './files.ts';
import { scanForm } from './forms.ts';
import type { Environment } from './local-records.ts';

const FIRST_CHECKED_SETUP = 3;

/** The first version of Claude Code that names the subagent on each of its lines. */
const FIRST_READ_VERSION = '2.1.292';

export const MISREAD = "the CLI's output was misread";

/** Whether it ran before a turn's events had to add up. */
export function isUnchecked({ setup = 0 }: Pick<Environment, 'setup'>): boolean {
  return setup < FIRST_CHECKED_SETUP;
}

export function hidSubagentReplies(claudeVersion: string): boolean {
  return claudeVersion.localeCompare(FIRST_READ_VERSION, 'en', { numeric: true }) < 0;
}

/** Such a verdict says nothing of the agent, whether it is `ship` or `no-ship`. */
export function isVerdictMisread(agent: Agent, environment: Environment): boolean {
  const { backend, cliVersions = [] } = environment;
  if (backend !== 'claude' || !isUnchecked(environment) || !cliVersions.some(hidSubagentReplies)) return false;
  return scanForm(readText(join(agent.dir, BRIEF)) ?? '').isSubagent;
}
