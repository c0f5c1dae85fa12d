import { requireValid } from '../formats/finding.ts';
import { parseFrontMatter, withFrontMatter } from '../formats/front-matter.ts';
import type { FileContent } from '../formats/source.ts';
import { isScoped, readRule } from '../formats/tools.ts';
import { namesTool } from '../guard/decide.ts';
import { LOOKUP_CALL } from '../lookup/names.ts';
import { findForm } from '../workspace/forms.ts';
import { qualifyName } from '../workspace/plugin.ts';
import {
  type Blueprint,
  editDefinition,
  jsonFile,
  type Layout,
  listOwnFolders,
  locate,
  locateServers,
  nameUsedSubagents,
  type Placement,
  planLayout,
  preloadedSkills,
  resolveDisallowed,
  resolveModel,
  resolveTools,
  supportFiles,
  textFile,
} from './blueprint.ts';
import { hasLookup, renderLookupServer, renderOwnLookupHooks } from './claude-lookup.ts';
import { FLAG_DEFINITION, listNeedingTrust } from './conditions.ts';
import { renderGuard, type ToolLimits } from './guard.ts';
import { addHooks, addPreToolUse, allowReading, exemptAgents, type Hooks, locateHooks } from './hooks.ts';
import { anchorToRoot, renderFinder } from './project-root.ts';
import { narrowServers } from './servers.ts';
import { renderStandalone } from './standalone.ts';
import { toDefinition } from './subagent.ts';

/** A plugin's agent knows its files by their full paths, and from its pages by their short ones. */
function allowFolder(folder: string, { prefix, plugin }: Layout): string[] {
  if (plugin) return [`Read(/${folder}/**)`, `Read(**/${folder.slice(prefix.length)}/**)`];
  return [prefix ? readRule(folder) : `Read(**/${folder}/**)`];
}

/** A scope on Read never keeps an agent from its own files, which it may name from any folder of the project. */
function resolveLimits(blueprint: Blueprint, layout: Layout): ToolLimits {
  const tools = resolveTools(blueprint);
  const folders = tools.some((rule) => rule.startsWith('Read(')) ? listOwnFolders(blueprint, layout) : [];
  return {
    allow: [...tools, ...folders.flatMap((folder) => allowFolder(folder, layout))],
    deny: resolveDisallowed(blueprint),
    hasServers: Boolean(blueprint.source.definition.data.mcpServers),
    exempt: hasLookup(blueprint) ? LOOKUP_CALL : undefined,
  };
}

/** The agent's own hooks, the guard of its limits, and its lookup. A subagent's hooks see no other agent's calls. */
export function resolveHooks(
  blueprint: Blueprint,
  layout: Layout,
  exempt = findForm(blueprint.brief).isSubagent ? [] : nameUsedSubagents(blueprint),
): Hooks | undefined {
  const own = locateHooks(blueprint.source.definition.data.hooks as Hooks | undefined, layout);
  const { entries } = renderGuard(resolveLimits(blueprint, layout), layout);
  const guarded = addPreToolUse(own, exemptAgents(entries, exempt));
  return addHooks(guarded, renderOwnLookupHooks(blueprint, layout));
}

/** The guard's program, for an agent that needs one. */
export function guardFiles(blueprint: Blueprint, layout: Layout): FileContent[] {
  return renderGuard(resolveLimits(blueprint, layout), layout).files;
}

/** For whoever installs the agent. */
export function listGuardNeeds(blueprint: Blueprint): string[] {
  const { brief } = blueprint;
  if (!brief.hosts.includes('claude') || findForm(brief).joinsConversation) return [];
  const installed = brief.target === 'project' ? narrowServers(blueprint) : blueprint;
  if (guardFiles(installed, planLayout(brief.name, { target: 'project' })).length === 0) return [];
  return [
    "The hook that enforces the agent's limits needs Node.js 20 or later. Without it, the limited tools are blocked.",
  ];
}

/** The keys of a subagent's front matter that give it the lookup's tool. */
function offerLookupTool(blueprint: Blueprint, layout: Layout, disallowed: string[]): Record<string, unknown> {
  const server = renderLookupServer(blueprint, layout);
  if (!server) return {};
  const { mcpServers, maxTurns } = blueprint.source.definition.data;
  // Without servers of its own, `tools` says all that a rule such as `mcp__*` would.
  const kept = disallowed.filter((rule) => mcpServers || !namesTool(rule, LOOKUP_CALL));
  return {
    mcpServers: [...[mcpServers ?? []].flat(), server],
    disallowedTools: kept.join(', ') || undefined,
    // One turn would leave none for the answer after a look-up.
    ...(Number(maxTurns) === 1 && { maxTurns: 2 }),
  };
}

function subagent(blueprint: Blueprint, layout: Layout): FileContent[] {
  const { brief, source } = blueprint;
  const skills = preloadedSkills(blueprint).map(({ name }) => qualifyName(layout.skillName(name), layout.plugin));
  const tools = resolveTools(blueprint);
  const outside = layout.prefix ? listOwnFolders(blueprint, layout) : [];
  const hooks = addPreToolUse(resolveHooks(blueprint, layout), outside.length > 0 ? allowReading(outside) : []);
  // Here a scoped rule would take the whole tool, so those are left to the guard.
  const disallowed = resolveDisallowed(blueprint).filter((rule) => !isScoped(rule));
  const data = {
    ...source.definition.data,
    tools: tools.length > 0 ? tools.join(', ') : [],
    disallowedTools: disallowed.join(', ') || undefined,
    model: resolveModel(blueprint) ?? 'inherit',
    skills: skills.length > 0 ? skills : undefined,
    // A plugin holds the hooks itself.
    hooks: layout.plugin ? undefined : hooks,
    ...offerLookupTool(blueprint, layout, disallowed),
  };
  return [
    textFile(`${layout.agentsDir}/${brief.name}.md`, withFrontMatter(data, locate(source.definition.body, layout))),
  ];
}

/** The same agent for `claude --agents`, read back from its file so that the two cannot differ. */
function renderFlagDefinition({ brief }: Blueprint, layout: Layout, files: FileContent[]): FileContent {
  const path = `${layout.agentsDir}/${brief.name}.md`;
  const matter = requireValid(parseFrontMatter(path, String(files.find((file) => file.path === path)?.content)));
  return jsonFile(`${layout.filesDir}/${FLAG_DEFINITION}`, { [brief.name]: toDefinition(matter) });
}

function renderAsWritten(written: Blueprint, layout: Layout, placement: Placement): FileContent[] {
  const blueprint = locateServers(written, layout);
  const main =
    placement.target === 'standalone'
      ? renderStandalone(blueprint, layout, {
          outerRules: placement.outerRules,
          hooks: resolveHooks(blueprint, layout),
        })
      : subagent(blueprint, layout);
  return [...main, ...supportFiles(blueprint, layout), ...guardFiles(blueprint, layout)];
}

export function renderForClaude(blueprint: Blueprint, placement: Placement): FileContent[] {
  const layout = planLayout(blueprint.brief.name, placement);
  // A trial's folder is a copy already, and checks would miss what was written in a worktree below it.
  if (placement.target === 'plugin' && placement.isTrial)
    return renderAsWritten(editDefinition(blueprint, { isolation: undefined }), layout, placement);
  if (placement.target !== 'project' || placement.isTrial) return renderAsWritten(blueprint, layout, placement);
  // An installed project agent is started from any folder of the project, and in clones that nobody has trusted.
  const files = renderAsWritten(anchorToRoot(narrowServers(blueprint), layout), layout, placement);
  const forFlag = listNeedingTrust(blueprint).length > 0 ? [renderFlagDefinition(blueprint, layout, files)] : [];
  return [...files, ...renderFinder(blueprint, layout), ...forFlag];
}
