import { join } from 'node:path';
import type { Design } from '../agent/load.ts';
import { type Repository, readRepositoryFile } from '../agent/repository.ts';
import type { Source } from '../formats/source.ts';
import type { Agent } from '../workspace/agent.ts';
import { claudeFolder, resolveFrom } from '../workspace/paths.ts';
import { parseObject, readObject } from '../workspace/records.ts';

/** An entry of `mcpServers`. */
export interface ServerEntry {
  type?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
}

export interface Declaration {
  name: string;
  entry: ServerEntry;
  file: string;
  /** The folder in which real use starts it. */
  cwd: string;
  /** A trial's folder is a copy of `cwd`. */
  isInTrial?: boolean;
}

/** An agent of which only some parts are written yet. */
export type PartialAgent = { agent: Agent; source?: Source } & Partial<Design>;

function toDeclarations(servers: unknown, where: Omit<Declaration, 'name' | 'entry'>): Declaration[] {
  return [servers]
    .flat()
    .flatMap((group) => (typeof group === 'object' && group !== null ? Object.entries(group) : []))
    .map(([name, entry]) => ({ name, entry: Object(entry), ...where }));
}

export function readProjectServers(cwd: string, isInTrial = false): Declaration[] {
  const file = join(cwd, '.mcp.json');
  return toDeclarations(readObject(file).mcpServers, { file, cwd, isInTrial });
}

function readRepositoryServers(repository: Repository): Declaration[] {
  const servers = parseObject(readRepositoryFile(repository, '.mcp.json') ?? '')?.mcpServers;
  return toDeclarations(servers, { file: join(repository.dir, '.mcp.json'), cwd: repository.dir, isInTrial: true });
}

/** Those that `claude mcp add` stored for one of these folders, then those for all. */
export function readUserServers(folders: [string, ...string[]]): Declaration[] {
  const file = join(process.env.CLAUDE_CONFIG_DIR ? claudeFolder() : resolveFrom('', '~'), '.claude.json');
  const { projects, mcpServers } = readObject(file);
  return [
    ...folders.flatMap((cwd) => toDeclarations(Object(projects)[cwd]?.mcpServers, { file, cwd })),
    ...toDeclarations(mcpServers, { file, cwd: folders[0] }),
  ];
}

/** Every server that the agent could mean. Of two with one name, the first counts. */
export function readDeclarations({ agent, source, brief, suite, fixture, repository }: PartialAgent): Declaration[] {
  const projects = (brief?.projects ?? []).map((project) => resolveFrom(agent.workspace, project));
  const [home = agent.workspace] = projects;
  return [
    ...(source ? toDeclarations(source.definition.data.mcpServers, { file: source.definition.file, cwd: home }) : []),
    ...(suite?.fixture && fixture ? readProjectServers(fixture.dir, true) : []),
    ...(repository ? readRepositoryServers(repository) : []),
    ...[...projects, agent.workspace].flatMap((folder) => readProjectServers(folder)),
    ...readUserServers([home, ...projects, agent.workspace]),
  ];
}

/** Fills in `${NAME}` and `${NAME:-default}`, as Claude Code does. One that is not set stays as it is. */
export function expandVariables(entry: ServerEntry, env: NodeJS.ProcessEnv): ServerEntry {
  const expand = (text: string): string =>
    text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (whole, name, fallback) => env[name] ?? fallback ?? whole);
  return JSON.parse(JSON.stringify(entry), (_, value) => (typeof value === 'string' ? expand(value) : value));
}

/** An entry has no key for the folder in which its command starts. */
export function startIn(entry: ServerEntry, cwd: string): ServerEntry {
  if (!entry.command) return entry;
  return { ...entry, command: 'sh', args: ['-c', 'cd "$0" && exec "$@"', cwd, entry.command, ...(entry.args ?? [])] };
}
