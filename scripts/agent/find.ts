import { existsSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type Agent, listAgents, requireAgent } from '../workspace/agent.ts';
import { AGENTS_FOLDER, currentWorkspace, findWorkspace, resolveHere } from '../workspace/paths.ts';

/** An agent of the workspace by name, or any agent's folder by path. */
export function findAgent(nameOrPath: string): Agent {
  const workspace = currentWorkspace();
  const isName = listAgents(workspace).some(({ name }) => name === nameOrPath);
  const dir = resolveHere(nameOrPath);
  if (isName || !/[/\\.]/.test(nameOrPath) || !existsSync(dir) || !statSync(dir).isDirectory())
    return requireAgent(workspace, nameOrPath);
  const home = basename(dirname(dir)) === AGENTS_FOLDER ? findWorkspace(dir) : undefined;
  return { name: basename(dir), dir, workspace: home ?? workspace };
}
