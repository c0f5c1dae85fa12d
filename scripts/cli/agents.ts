import { findAgent } from '../agent/find.ts';
import { readStatus } from '../delivery/status.ts';
import { type Agent, listAgents } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { currentWorkspace } from '../workspace/paths.ts';

export { findAgent };

/** The named agent, or else the only one that waits for this command. */
export function agentAwaiting(command: 'build' | 'deliver', name: string | undefined): Agent {
  if (name) return findAgent(name);
  const agents = listAgents(currentWorkspace());
  const waiting = agents.filter((agent) => readStatus(agent).awaits === command);
  const [only, ...others] = waiting.length > 0 ? waiting : agents;
  if (only && others.length === 0) return only;
  const found =
    waiting.length > 1
      ? `Several agents are waiting: ${waiting.map((agent) => agent.name).join(', ')}.`
      : 'No agent is waiting for that.';
  throw new Failure('usage', `${found} Name one, as in /${command} <name>; \`agentspawn status\` lists them.`);
}
