import { listSettingsFiles } from '../backends/claude-account.ts';
import { splitMcpTool, toList } from '../formats/tools.ts';
import { readProjectServers, readUserServers, startIn } from '../mocks/declarations.ts';
import { foldersUpFrom } from '../workspace/paths.ts';
import { readObject } from '../workspace/records.ts';
import type { RunnableAgent } from './catalog.ts';

function listNamedServers({ data, native }: RunnableAgent): string[] {
  return [
    ...[data, ...Object.values(native?.used?.agents ?? {})]
      .flatMap(({ mcpServers }) => mcpServers)
      .flatMap((entry) => (typeof entry === 'string' ? (toList(entry) ?? []) : [])),
    ...(native?.tools ?? []).flatMap((tool) => splitMcpTool(tool)?.server ?? []),
  ];
}

/**
 * A run starts none of the user's servers, but for those that the agent names and would have in a conversation in `cwd`.
 * They start there also when the agent works in another folder.
 */
export function connectServers(agent: RunnableAgent, cwd: string, workFolder = cwd): RunnableAgent {
  const { native } = agent;
  const names = listNamedServers(agent);
  if (!native || names.length === 0) return agent;
  const folders = foldersUpFrom(cwd);
  const refused = folders.flatMap(listSettingsFiles).flatMap((file) => readObject(file).disabledMcpjsonServers ?? []);
  const declared = [
    ...folders.flatMap((folder) => readProjectServers(folder)).filter(({ name }) => !refused.includes(name)),
    ...readUserServers([cwd, ...folders]),
  ];
  const found = names.flatMap((server) => declared.find(({ name }) => name === server) ?? []);
  if (found.length === 0) return agent;
  const shared = Object.fromEntries(
    found.map(({ name, entry }) => [name, workFolder === cwd ? entry : startIn(entry, cwd)]),
  );
  return { ...agent, native: { ...native, mcpServers: { ...shared, ...native.mcpServers } } };
}
