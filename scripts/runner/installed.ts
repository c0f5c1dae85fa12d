// Claude Code subagents as they lie installed in a project or for the user, with no workspace at hand.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { toList } from '../formats/tools.ts';
import { readInstalledLookup } from '../render/claude-lookup.ts';
import { toDefinition } from '../render/subagent.ts';
import { claudeFolder, foldersUpFrom } from '../workspace/paths.ts';
import { shellWord } from '../workspace/text.ts';
import type { CatalogEntry, RunnableAgent } from './catalog.ts';
import { type AgentFile, fileEntry, folderEntries, readAgentFile, toRunnable } from './files.ts';

/** Where Claude Code looks for the agents and skills of work in `cwd`, the nearest first. */
function listHomes(cwd: string): string[] {
  return [...new Set([...foldersUpFrom(cwd).map((dir) => join(dir, '.claude')), claudeFolder()])];
}

/** A project's agent names its files from the project's root, which need not be the working folder. */
function anchor(file: AgentFile, root: string): AgentFile {
  const body = file.body.replace(/(?<![\w/.~-])\.claude\/(agent-files|skills)\//g, (path) => `${root}/${path}`);
  // `; until` marks where a hook starts to search upwards for its project (see searchUpwards).
  const ownFile = /("\$CLAUDE_PROJECT_DIR")(?=\/\.claude\/|; until )|\$\{CLAUDE_PROJECT_DIR\}(?=\/\.claude\/)/g;
  const locate = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(ownFile, (_, quoted) => (quoted ? shellWord(root) : root)) : value;
  return { ...file, body, data: JSON.parse(JSON.stringify(file.data), locate) };
}

function loadSubagent(path: string, cwd: string): RunnableAgent {
  const home = dirname(dirname(path));
  const read = readAgentFile(path);
  const isInReach = home === claudeFolder() || dirname(home) === cwd;
  const file = isInReach ? read : anchor(read, dirname(home));
  const name = String(file.data.name ?? basename(path, '.md'));
  const lookup = readInstalledLookup(name, file);
  const own = { ...file, ...lookup?.own };
  const runnable = toRunnable(own);
  const definition = toDefinition({ ...file, data: { ...file.data, description: file.description } });
  const servers = Object.assign({}, ...(definition.mcpServers ?? []).filter((entry) => typeof entry === 'object'));
  const skills = (toList(file.data.skills) ?? []).map((skill) => join(home, 'skills', skill)).filter(existsSync);
  const pages = skills.map((dir) => join(dir, 'SKILL.md')).filter(existsSync);
  const readable = [join(home, 'agent-files', name), ...skills].filter(existsSync);
  const instructions = [own.body, ...pages.map((page) => readAgentFile(page).body)].join('\n');
  return {
    ...runnable,
    ...(lookup && { lookup: join(home, 'agent-files', name, 'lookup') }),
    turn: { ...runnable.turn, instructions, readable },
    native: {
      agent: name,
      definition,
      readable,
      tools: definition.tools,
      mcpServers: servers,
      skillsHome: skills.length > 0 && !isInReach ? home : undefined,
      ...(lookup && { hooks: lookup.hooks, lookupHook: 'first-task' }),
    },
  };
}

/** A file in an `agents` folder of Claude Code's runs as the subagent that it is. Any other is plain instructions. */
export function pathEntry(path: string, cwd: string): CatalogEntry {
  const home = dirname(dirname(path));
  const isInstalled =
    path.endsWith('.md') &&
    basename(dirname(path)) === 'agents' &&
    (basename(home) === '.claude' || home === claudeFolder());
  return isInstalled ? { ...fileEntry(path), load: async () => loadSubagent(path, cwd) } : fileEntry(path);
}

/** Those of the project that holds `cwd`, and then the user's. */
export function installedEntries(cwd: string, workFolder = cwd): CatalogEntry[] {
  return listHomes(cwd)
    .flatMap((home) => folderEntries(join(home, 'agents')))
    .filter(({ file }) => file.endsWith('.md'))
    .map(({ file }) => pathEntry(file, workFolder));
}
