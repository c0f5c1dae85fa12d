// Which rows may follow one another in one Claude Code process. Whatever is not known to be safe gets a fresh one.
import { join } from 'node:path';
import type { SubagentDefinition } from '../formats/agent-options.ts';
import { READ_TOOLS, toolName } from '../formats/tools.ts';
import { LOOKUP_SERVER } from '../lookup/names.ts';
import { readText } from '../workspace/files.ts';
import { claudeFolder, foldersUpFrom } from '../workspace/paths.ts';
import type { Turn } from './backend.ts';

/** The keys of a subagent that leave nothing behind. Its hooks, skills and servers are looked at apart. */
const PLAIN_KEYS =
  'name description prompt color model effort maxTurns tools disallowedTools permissionMode omitClaudeMd hooks skills mcpServers';

/** Our own hooks keep no state: an agent's programs, a fixed answer, and the gates of the pack. */
const OWN_COMMANDS = [
  /The (guard|finder|lookup) of this agent needs Node\.js/,
  /^echo '\{"hookSpecificOutput":[^']*'$/,
  /^node "\$\{CLAUDE_PLUGIN_ROOT:-\$CLAUDE_PROJECT_DIR\}\/\.claude\/hooks\/[\w-]+\.cjs"/,
];

/** A skill can run commands, bring hooks and name its session. */
const ACTIVE_SKILL = /!`|```!|^["']?hooks["']?\s*:|\$\{CLAUDE_SESSION_ID\}/m;

/** Claude Code acts on words such as "ultrathink", and on a budget such as "+500k", for longer than one message. */
const KEYWORD = /\bultra(think|code|plan|review)|(^|\s)\+\d+(\.\d+)?\s*[kmb]\b/i;

/** What a command does to its arguments: it trims them, attaches `@file`, escapes `!` and fills in variables. */
const REWRITTEN = /^[\s/]|\s$|(?<![a-z\d])@|(?<!\S)!|!`|`!|\$(\{|ARGUMENTS)|\\\$|[^\P{C}\t\n\r\u200c\u200d]/iu;
const LONGEST_ARGUMENTS = 20_000;

export function isOwnHook(command: unknown): boolean {
  return OWN_COMMANDS.some((pattern) => pattern.test(String(command)));
}

export function listHookCommands(hooks: unknown): unknown[] {
  const groups = Object.values(Object(hooks)).flat();
  return groups.flatMap((group) => Object(group).hooks ?? [{}]).map((hook) => Object(hook).command);
}

const hasOnlyOwnHooks = (hooks: unknown): boolean => listHookCommands(hooks).every(isOwnHook);

/** Any other server could remember a row. */
const isOnlyLookup = (servers: unknown): boolean =>
  typeof servers === 'object' && Object.keys(Object(servers)).every((name) => name === LOOKUP_SERVER);

/** One message to an agent that has no tool but to read files. */
export function onlyReadsOnce(turn: Omit<Turn, 'cwd' | 'env' | 'prompt'>): boolean {
  const { permission, tools, definition, keep, resume, schema } = turn;
  const onlyReads = (definition ?? { tools }).tools?.every((tool) => READ_TOOLS.includes(toolName(tool))) ?? false;
  return (onlyReads || permission === 'read-only') && !keep && !resume && !schema;
}

/** Every page that the name could stand for must be plain, since it is Claude Code that chooses among them. */
function isPlainSkill(skill: string, { cwd, skillsHome }: Turn): boolean {
  const homes = [...foldersUpFrom(cwd).map((dir) => join(dir, '.claude')), claudeFolder(), skillsHome ?? []].flat();
  const pages = homes.flatMap((home) => readText(join(home, 'skills', skill.replace(/.*:/, ''), 'SKILL.md')) ?? []);
  return pages.length > 0 && !pages.some((page) => ACTIVE_SKILL.test(page));
}

function isPlainSubagent(definition: SubagentDefinition, turn: Turn): boolean {
  const keys = Object.keys(definition).filter((key) => definition[key] !== undefined);
  return (
    keys.every((key) => PLAIN_KEYS.split(' ').includes(key)) &&
    hasOnlyOwnHooks(definition.hooks) &&
    (definition.mcpServers ?? []).every(isOnlyLookup) &&
    [definition.skills ?? []].flat().every((skill) => isPlainSkill(String(skill), turn))
  );
}

/** Whether the agent can neither change its folder nor carry anything over. The CLI is asked for the settings' hooks. */
export function keepsNoState(turn: Turn): boolean {
  const { definition, mcpServers = {}, hooks } = turn;
  return (
    onlyReadsOnce(turn) &&
    !turn.pluginDir &&
    isOnlyLookup(mcpServers) &&
    hasOnlyOwnHooks(hooks) &&
    (!definition || isPlainSubagent(definition, turn))
  );
}

/** Whether the prompt reaches the model as it would from a fresh process. A subagent's goes by way of a command. */
export function arrivesUnchanged({ prompt, definition }: Pick<Turn, 'prompt' | 'definition'>): boolean {
  if (!prompt.trim() || KEYWORD.test(prompt)) return false;
  return !definition || (prompt.length <= LONGEST_ARGUMENTS && !REWRITTEN.test(prompt));
}
