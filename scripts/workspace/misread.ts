// Before set-up 3, a subagent's replies were read as empty on older versions of Claude Code, and then graded.
// Nor were the calls read that Codex refused.
import { join } from 'node:path';
import { type Agent, BRIEF, SUITE } from './agent.ts';
import { readText } from './files.ts';
import { scanForm } from './forms.ts';
import type { Environment, PortableVerdict } from './local-records.ts';

const FIRST_CHECKED_SETUP = 3;

/** The first version of Claude Code that names the subagent on each of its lines. */
const FIRST_READ_VERSION = '2.1.292';

export const MISREAD = "the CLI's output was misread";

/** Whether it ran before a turn's events had to add up, mocks checked arguments, and the guard parsed the shell. */
export function isUnchecked({ setup = 0 }: Pick<Environment, 'setup'>): boolean {
  return setup < FIRST_CHECKED_SETUP;
}

export function hidSubagentReplies(claudeVersion: string): boolean {
  return claudeVersion.localeCompare(FIRST_READ_VERSION, 'en', { numeric: true }) < 0;
}

/** The wordings of the checks that limit calls. The hooks ask too, and they cannot load the suite's parser. */
const LIMIT_ON_CALLS = /\btool\b.*`\s*(not called|called at most|called before)\b/i;

/** Whether a `run` check's command looks at the trial's calls. */
export function readsCalls(command: string): boolean {
  return command.includes('AGENTSPAWN_TRIAL') && /\.calls\b|\bcalls\./.test(command);
}

/** The sections of the suite whose checks may have passed only because Codex's refused calls were not read. */
export function listUnobservedSections(agent: Agent, environment: Environment): string[] {
  if (environment.backend !== 'codex' || !isUnchecked(environment)) return [];
  const sections = (readText(join(agent.dir, SUITE)) ?? '').split(/^## +/m);
  return sections.filter((section) => LIMIT_ON_CALLS.test(section) || section.split('\n').some(readsCalls));
}

/** Such a verdict says nothing of the agent. A missed call can only have hidden a failure, so Codex's `no-ship` stands. */
export function isVerdictMisread(
  agent: Agent,
  { verdict, environment }: Pick<PortableVerdict, 'verdict' | 'environment'>,
): boolean {
  const { backend, cliVersions = [] } = environment;
  if (backend === 'codex') return verdict !== 'no-ship' && listUnobservedSections(agent, environment).length > 0;
  if (backend !== 'claude' || !isUnchecked(environment) || !cliVersions.some(hidSubagentReplies)) return false;
  return scanForm(readText(join(agent.dir, BRIEF)) ?? '').isSubagent;
}
