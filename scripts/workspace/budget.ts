import { join } from 'node:path';
import { listFiles } from './files.ts';
import { claudeFolder } from './paths.ts';

const WARN_AT = 5;
const REFUSE_AT = 10;

export type Budget = { state: 'free' } | { state: 'warn' | 'full'; message: string };

export function userAgentsFolder(): string {
  return join(claudeFolder(), 'agents');
}

export function countUserAgents(): number {
  return listFiles(userAgentsFolder()).filter((path) => path.endsWith('.md')).length;
}

/** Whether one more user-level agent fits beside those present. */
export function budgetForAnother(present = countUserAgents()): Budget {
  if (present < WARN_AT) return { state: 'free' };
  const found = `${present} user-level agents are already in ${userAgentsFolder()}, and each one's description loads into every conversation.`;
  return present < REFUSE_AT
    ? { state: 'warn', message: `${found} The limit is ${REFUSE_AT}; a project agent costs nothing elsewhere.` }
    : { state: 'full', message: `${found} That is the limit: remove one, or make this a project agent.` };
}
