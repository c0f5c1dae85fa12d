import { existsSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { readStatus } from '../delivery/status.ts';
import { type Agent, listAgents, requireAgent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { AGENTS_FOLDER, currentWorkspace, findWorkspace } from '../workspace/paths.ts';

/** An agent of the workspace by name, or any agent's folder by path. */
export function findAgent(nameOrPath: string): Agent {
  const workspace = currentWorkspace();
  const isName = listAgents(workspace).some(({ name }) => name === nameOrPath);
  const dir = resolve(nameOrPath);
  if (isName || !/[/\\.]/.test(nameOrPath) || !existsSync(dir) || !statSync(dir).isDirectory())
    return requireAgent(workspace, nameOrPath);
  const home = basename(dirname(dir)) === AGENTS_FOLDER ? findWorkspace(dir) : undefined;
  return { name: basename(dir), dir, workspace: home ?? workspace };
}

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
