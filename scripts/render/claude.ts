import { withFrontMatter } from '../formats/front-matter.ts';
import type { FileContent } from '../formats/source.ts';
import { isScoped, readRule } from '../formats/tools.ts';
import { findForm } from '../workspace/forms.ts';
import {
  type Blueprint,
  type Layout,
  locate,
  type Placement,
  planLayout,
  preloadedSkills,
  resolveDisallowed,
  resolveModel,
  resolveTools,
  supportFiles,
  textFile,
} from './blueprint.ts';
import { renderGuard, type ToolLimits } from './guard.ts';
import { addPreToolUse, allowReading, type Hooks, locateHooks } from './hooks.ts';
import { renderStandalone } from './standalone.ts';

/** The folders of the agent's skills, docs and scripts. */
function listOwnFolders({ source }: Blueprint, layout: Layout): string[] {
  if (source.files.length <= 1) return [];
  const skillDirs = source.skills.map(({ name }) => `${layout.skillsDir}/${layout.skillName(name)}`);
  return [layout.filesDir, ...skillDirs].map((dir) => layout.prefix + dir);
}

/** A scope on Read never keeps an agent from its own files, which it may name from any folder of the project. */
function resolveLimits(blueprint: Blueprint, layout: Layout): ToolLimits {
  const tools = resolveTools(blueprint);
  const folders = tools.some((rule) => rule.startsWith('Read(')) ? listOwnFolders(blueprint, layout) : [];
  return {
    allow: [...tools, ...folders.map((folder) => (layout.prefix ? readRule(folder) : `Read(**/${folder}/**)`))],
    deny: resolveDisallowed(blueprint),
    hasServers: Boolean(blueprint.source.definition.data.mcpServers),
  };
}

/** The agent's own hooks, and the guard of its limits. */
export function resolveHooks(blueprint: Blueprint, layout: Layout): Hooks | undefined {
  const own = locateHooks(blueprint.source.definition.data.hooks as Hooks | undefined, layout);
  return addPreToolUse(own, renderGuard(resolveLimits(blueprint, layout), layout).entries);
}

/** The guard's program, for an agent that needs one. */
export function guardFiles(blueprint: Blueprint, layout: Layout): FileContent[] {
  return renderGuard(resolveLimits(blueprint, layout), layout).files;
}

/** For whoever installs the agent. */
export function listGuardNeeds(blueprint: Blueprint): string[] {
  const { brief } = blueprint;
  if (!brief.hosts.includes('claude') || findForm(brief).joinsConversation) return [];
  if (guardFiles(blueprint, planLayout(brief.name, { target: 'project' })).length === 0) return [];
  return [
    "The hook that enforces the agent's limits needs Node.js 20 or later. Without it, the limited tools are blocked.",
  ];
}

function subagent(blueprint: Blueprint, layout: Layout): FileContent[] {
  const { brief, source } = blueprint;
  const skills = preloadedSkills(blueprint).map(({ name }) => layout.skillName(name));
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
    hooks,
  };
  return [
    textFile(`${layout.agentsDir}/${brief.name}.md`, withFrontMatter(data, locate(source.definition.body, layout))),
  ];
}

export function renderForClaude(blueprint: Blueprint, placement: Placement): FileContent[] {
  const layout = planLayout(blueprint.brief.name, placement);
  const main =
    placement.target === 'standalone'
      ? renderStandalone(blueprint, layout, {
          outerRules: placement.outerRules,
          hooks: resolveHooks(blueprint, layout),
        })
      : subagent(blueprint, layout);
  return [...main, ...supportFiles(blueprint, layout), ...guardFiles(blueprint, layout)];
}
