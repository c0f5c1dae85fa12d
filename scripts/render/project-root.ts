// Claude Code loads a project's agent from any folder of the project, but then takes that folder for the project:
// relative paths and CLAUDE_PROJECT_DIR start there. These changes make the agent work as it does from the root.
import { SKILL_COMMAND } from '../agent/code.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import type { FileContent } from '../formats/source.ts';
import { READ_TOOLS, toList, toolName } from '../formats/tools.ts';
import {
  type Blueprint,
  editDefinition,
  type Layout,
  listOwnFolders,
  mapInlineServers,
  namesOwnFiles,
  resolveTools,
} from './blueprint.ts';
import {
  addPreToolUse,
  type HookHandler,
  type Hooks,
  locateHooks,
  locateInCommand,
  mapCommands,
  searchUpwards,
} from './hooks.ts';
import { programFile, renderProgramCommand } from './programs.ts';

type Page = Pick<FrontMatter, 'body' | 'data'>;

const nameAgentFile = ({ brief }: Blueprint, layout: Layout): string => `${layout.agentsDir}/${brief.name}.md`;

/** Shell lines that go to the folder which holds the agent. Without one they exit 2, which blocks a hook's call. */
function renderPrelude(agentFile: string): string {
  return `${searchUpwards(agentFile)}
[ -e "$d"/${agentFile} ] || { echo 'Start claude inside the project that holds ${agentFile}.' >&2; exit 2; }
case $CLAUDE_PROJECT_DIR in "$d"/*) [ . -ef "$CLAUDE_PROJECT_DIR" ] && cd "$d"/; CLAUDE_PROJECT_DIR=$d; esac
`;
}

function anchorServer(entry: unknown, agentFile: string): unknown {
  const { command, args = [] } = Object(entry) as HookHandler;
  if (!command || !namesOwnFiles(JSON.stringify(entry))) return entry;
  const start = `${searchUpwards(agentFile)}; cd "$d"/ && exec "$@"`;
  return { ...Object(entry), command: 'sh', args: ['-c', start, 'sh', command, ...args] };
}

/**
 * A skill's `!` command passes no hook, and if it fails the agent does not start. So it finds its files from the
 * skill's own folder, and the skill's rules allow that spelling too.
 */
function anchorCommands({ body, data }: Page, layout: Layout): Page {
  const respell = (text: string): string =>
    locateInCommand(text, layout, (path) => `"\${CLAUDE_SKILL_DIR}"/../../../${path}`);
  const anchored = body.replace(SKILL_COMMAND, respell);
  const rules = toList(data['allowed-tools']);
  if (anchored === body || !rules) return { body: anchored, data };
  const respelt = rules.filter((rule) => toolName(rule) === 'Bash' && namesOwnFiles(rule)).map(respell);
  return { body: anchored, data: { ...data, 'allowed-tools': [...rules, ...respelt] } };
}

export const listFindingTools = (blueprint: Blueprint, layout: Layout): string[] =>
  listOwnFolders(blueprint, layout).length > 0
    ? [...READ_TOOLS, 'Bash'].filter((tool) => resolveTools(blueprint).map(toolName).includes(tool))
    : [];

/** In the root the paths are right as they are, and Node is not started. Elsewhere its failure blocks nothing. */
function renderFinderHook(blueprint: Blueprint, layout: Layout): unknown[] {
  const tools = listFindingTools(blueprint, layout);
  if (tools.length === 0) return [];
  const finder = renderProgramCommand('finder', layout, listOwnFolders(blueprint, layout));
  const command = `[ -e ${nameAgentFile(blueprint, layout)} ] || (${finder}) || exit 1`;
  return [{ matcher: `^(${tools.join('|')})$`, hooks: [{ type: 'command', command }] }];
}

/** The program of the hook that leads a call to the agent's docs, scripts and skills. */
export function renderFinder(blueprint: Blueprint, layout: Layout): FileContent[] {
  return listFindingTools(blueprint, layout).length > 0 ? [programFile('finder', layout)] : [];
}

/** The agent, with its hooks, its skills' hooks and commands and its own servers started from the project's root. */
export function anchorToRoot(blueprint: Blueprint, layout: Layout): Blueprint {
  const agentFile = nameAgentFile(blueprint, layout);
  const anchor = (hooks: unknown): Hooks | undefined =>
    mapCommands(locateHooks(hooks as Hooks | undefined, layout), (command) => renderPrelude(agentFile) + command);
  const { definition, skills } = blueprint.source;
  const { source } = editDefinition(blueprint, {
    hooks: addPreToolUse(anchor(definition.data.hooks), renderFinderHook(blueprint, layout)),
    mcpServers: mapInlineServers(definition.data.mcpServers, (entry) => anchorServer(entry, agentFile)),
  });
  const anchored = skills.map(({ name, matter }) => {
    const { body, data } = anchorCommands(matter, layout);
    return { name, matter: { ...matter, body, data: { ...data, hooks: anchor(data.hooks) } } };
  });
  return { ...blueprint, source: { ...source, skills: anchored } };
}
