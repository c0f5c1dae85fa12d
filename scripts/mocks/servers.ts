import type { LoadedAgent } from '../agent/load.ts';
import { splitMcpTool, toList } from '../formats/tools.ts';
import { type Blueprint, resolveServers, resolveTools } from '../render/blueprint.ts';
import type { Host } from '../workspace/hosts.ts';
import { omitSharedKey } from '../workspace/seal.ts';
import { type Declaration, expandVariables, readDeclarations, type ServerEntry, startIn } from './declarations.ts';
import { declareStandIn } from './stand-in.ts';

/** The servers that the agent names, in `mcpServers` or in its tools. */
export function listNamedServers(loaded: Blueprint): string[] {
  const entries = [loaded.source.definition.data.mcpServers].flat();
  return [
    ...new Set([
      ...Object.keys(resolveServers(loaded)),
      ...entries.flatMap((entry) => (typeof entry === 'string' ? (toList(entry) ?? []) : [])),
      ...resolveTools(loaded).flatMap((tool) => splitMcpTool(tool)?.server ?? []),
    ]),
  ];
}

export function listUnmockedServers(loaded: Blueprint): string[] {
  return listNamedServers(loaded).filter((server) => !Object.hasOwn(loaded.suite?.mocks ?? {}, server));
}

/** The agent, with the stand-in in place of each mocked server that it defines itself. */
export function withStandIns<T extends Blueprint>(loaded: T): T {
  const { source, suite } = loaded;
  const mocks = suite?.mocks;
  const { mcpServers } = source.definition.data;
  if (!mocks || !mcpServers) return loaded;
  const replace = (group: unknown): unknown => {
    if (Array.isArray(group)) return group.map(replace);
    if (typeof group !== 'object' || group === null) return group;
    return Object.fromEntries(
      Object.entries(group).map(([name, entry]) => [name, Object.hasOwn(mocks, name) ? declareStandIn(name) : entry]),
    );
  };
  const definition = { ...source.definition, data: { ...source.definition.data, mcpServers: replace(mcpServers) } };
  return { ...loaded, source: { ...source, definition } };
}

/** A trial has neither the user's variables nor the project's folder, and a real server needs both. */
function declareReal({ entry: written, cwd, isInTrial }: Declaration): ServerEntry {
  const entry = expandVariables(written, omitSharedKey(process.env));
  return isInTrial ? entry : startIn(entry, cwd);
}

/**
 * What the conversation around the agent is connected to: every mock, and the real servers that the agent names
 * without one, which `requireConsent` guards. The agent's own servers come with its file.
 */
export function readSessionServers(loaded: LoadedAgent): Record<string, object> {
  const own = resolveServers(loaded);
  const isShared = (server: string): boolean => !Object.hasOwn(own, server);
  const real = listUnmockedServers(loaded)
    .filter(isShared)
    .flatMap((server) => readDeclarations(loaded).find(({ name }) => name === server) ?? []);
  const mocked = Object.keys(loaded.suite.mocks ?? {}).filter(isShared);
  return Object.fromEntries([
    ...mocked.map((server) => [server, declareStandIn(server)]),
    ...real.map((declaration) => [declaration.name, declareReal(declaration)]),
  ]);
}

/** A sentence for each server that the agent names and its trials will not have. */
export function describeAbsentServers(loaded: LoadedAgent, backend: Host): string[] {
  if (backend !== 'claude') {
    return listNamedServers(loaded).map(
      (server) =>
        `On ${backend} the agent has no server ${server}, real or mocked, so no check on its tools is tested there.`,
    );
  }
  return listUnmockedServers(loaded)
    .filter((server) => readDeclarations(loaded).every(({ name }) => name !== server))
    .map((server) => `The server ${server} is declared nowhere and has no mock, so trials lack its tools.`);
}
