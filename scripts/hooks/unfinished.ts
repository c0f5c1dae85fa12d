import { statSync } from 'node:fs';
import { type Agent, BRIEF, listAgents, SUITE } from '../workspace/agent.ts';
import { SOURCE_FORMS } from '../workspace/forms.ts';
import { PROGRAM_FOLDER } from '../workspace/paths.ts';

const changedAt = (agent: Agent, path: string): number =>
  statSync(`${agent.dir}/${path}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function readLastEdit(agent: Agent): number {
  const definition = SOURCE_FORMS.reduce((found, form) => found || changedAt(agent, form.definition), 0);
  return Math.max(changedAt(agent, BRIEF), changedAt(agent, SUITE), definition);
}

/**
 * The agents that were never delivered, or whose main files were changed since, most recent first.
 * Times make this cheap for any number of agents; `readProgress` has the exact answer for one.
 */
export function probablyUnfinished(workspace: string): Agent[] {
  return listAgents(workspace)
    .map((agent) => ({ agent, at: readLastEdit(agent) }))
    .filter(({ agent, at }) => at >= changedAt(agent, `${PROGRAM_FOLDER}/receipt.json`))
    .sort((a, b) => b.at - a.at)
    .map(({ agent }) => agent);
}
