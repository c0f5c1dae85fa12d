// An agent or a skill in a Claude Code plugin. A plugin's agent may have no hooks in its own file, so they become the
// plugin's, which run in every conversation. Each therefore first looks whether the event is this agent's.
import type { FileContent } from '../formats/source.ts';
import { READ_TOOLS } from '../formats/tools.ts';
import { findForm } from '../workspace/forms.ts';
import { namePluginHooks, PLUGIN_MANIFEST, qualifyName } from '../workspace/plugin.ts';
import { shellWord } from '../workspace/text.ts';
import { type Blueprint, jsonFile, type Layout, listOwnFolders } from './blueprint.ts';
import { resolveHooks } from './claude.ts';
import { renderCallerHooks } from './claude-lookup.ts';
import { addHooks, type Hooks, mapCommands, mentionField, selectEvents } from './hooks.ts';
import { programFile, renderProgramCommand } from './programs.ts';
import { listFindingTools } from './project-root.ts';

/** The events that say which agent they are about, as an agent's own file names them and as a plugin does. */
export const PLUGIN_EVENTS: Record<string, string> = {
  PreToolUse: 'PreToolUse',
  PermissionRequest: 'PermissionRequest',
  PostToolUse: 'PostToolUse',
  PostToolUseFailure: 'PostToolUseFailure',
  Stop: 'SubagentStop',
  SubagentStop: 'SubagentStop',
};

/** The finder takes the fourth folder above its file for the root. */
const placeFinder = (layout: Layout): Layout => ({ ...layout, filesDir: `${layout.filesDir}/hooks` });

/** The plugin is installed outside the project, where each read would need consent. Its failure blocks nothing. */
function renderReading(layout: Layout, tools: string[], folders: string[], mentions: string[]): Hooks {
  const finder = renderProgramCommand('finder', placeFinder(layout), folders);
  const command = `${selectEvents(mentions)}(${finder}) || exit 1`;
  return { PreToolUse: [{ matcher: `^(${tools.join('|')})$`, hooks: [{ type: 'command', command }] }] };
}

function renderAgentReading(blueprint: Blueprint, layout: Layout): Hooks | undefined {
  const tools = listFindingTools(blueprint, layout);
  const folders = listOwnFolders(blueprint, { ...layout, prefix: '' });
  return tools.length > 0 ? renderReading(layout, tools, folders, folders.map(shellWord)) : undefined;
}

/** A skill's reads are the conversation's, so only a path that is in the installed folder already is looked at. */
function renderSkillReading({ brief, source }: Blueprint, layout: Layout): Hooks | undefined {
  const folder = `${layout.skillsDir}/${brief.name}`;
  const mention = `"$CLAUDE_PLUGIN_ROOT"/${folder}`;
  return source.files.length > 1 ? renderReading(layout, READ_TOOLS, [folder], [mention]) : undefined;
}

function confineToAgent(hooks: Hooks | undefined, agent: string): Hooks | undefined {
  const select = selectEvents([mentionField('agent_type', agent)]);
  // A line of its own ends a command that closes with a comment.
  const confined = mapCommands(hooks ?? {}, (command) => `${select}(\n${command}\n)`);
  return Object.entries(confined).reduce<Hooks | undefined>(
    (all, [event, entries]) => addHooks(all, { [PLUGIN_EVENTS[event] ?? event]: entries }),
    undefined,
  );
}

/** The file of hooks that the manifest has to list, and the program that only they need. */
export function renderPluginHooks(blueprint: Blueprint, layout: Layout): FileContent[] {
  const { name } = blueprint.brief;
  const { isChosen } = findForm(blueprint.brief);
  const reading = (isChosen ? renderSkillReading : renderAgentReading)(blueprint, layout);
  const own = isChosen
    ? reading
    : confineToAgent(addHooks(resolveHooks(blueprint, layout), reading ?? {}), qualifyName(name, layout.plugin));
  const hooks = addHooks(own, renderCallerHooks(blueprint, layout) ?? {});
  return [
    ...(hooks ? [jsonFile(namePluginHooks(name), { hooks })] : []),
    ...(reading ? [programFile('finder', placeFinder(layout))] : []),
  ];
}

/** Where a trial or a run has the plugin. */
export function nameLoadedPlugin(plugin: string): string {
  return `.claude/plugins/${plugin}`;
}

const LOADED_FILE = /^\.claude\/plugins\/([^/]+)\/(.+)$/;

/**
 * Gives each plugin among the files one manifest, which lists the hooks of all its agents. It has no version, so a
 * delivery does not change what a trial has.
 */
export function withManifests(files: FileContent[]): FileContent[] {
  const hooks = new Map<string, string[]>();
  for (const file of files) {
    const [, plugin, path = ''] = LOADED_FILE.exec(file.path) ?? [];
    const own = path === namePluginHooks(path.split('/')[1] ?? '') ? [`./${path}`] : [];
    if (plugin) hooks.set(plugin, [...(hooks.get(plugin) ?? []), ...own]);
  }
  const manifests = [...hooks].map(([name, paths]) =>
    jsonFile(`${nameLoadedPlugin(name)}/${PLUGIN_MANIFEST}`, { name, hooks: paths.length > 0 ? paths : undefined }),
  );
  return [...manifests, ...files.filter(({ path }) => !manifests.some((manifest) => manifest.path === path))];
}
