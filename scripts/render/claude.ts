import { withFrontMatter } from '../formats/front-matter.ts';
import type { FileContent } from '../formats/source.ts';
import { BUILT_IN_TOOLS, toolName } from '../formats/tools.ts';
import { literalGlob } from '../workspace/text.ts';
import {
  type Blueprint,
  jsonFile,
  type Layout,
  locate,
  type Placement,
  planLayout,
  preloadedSkills,
  resolveModel,
  resolveServers,
  resolveTools,
  supportFiles,
  textFile,
} from './blueprint.ts';
import { allowReading, type Hooks, locateHooks } from './hooks.ts';

/** These only steer the conversation, so a standalone agent keeps them whatever its brief says. */
const CONVERSATION_TOOLS = ['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode', 'Skill', 'ToolSearch'];

/** What a standalone agent's folder holds from its making. No trial saw these, and they may be confidential. */
const MAKING = ['notes/**', 'evals/**', '.agentspawn/**', 'design-brief.md'];

export function resolveHooks({ source }: Blueprint, layout: Layout): Hooks | undefined {
  return locateHooks(source.definition.data.hooks as Hooks | undefined, layout);
}

function subagent(blueprint: Blueprint, layout: Layout): FileContent[] {
  const { brief, source } = blueprint;
  const skills = preloadedSkills(blueprint).map(({ name }) => layout.skillName(name));
  const tools = resolveTools(blueprint);
  let hooks = resolveHooks(blueprint, layout);
  if (layout.prefix && source.files.length > 1) {
    const skillDirs = source.skills.map(({ name }) => `${layout.skillsDir}/${layout.skillName(name)}`);
    const reading = allowReading([layout.filesDir, ...skillDirs].map((dir) => layout.prefix + dir));
    hooks = { ...hooks, PreToolUse: [...(hooks?.PreToolUse ?? []), ...reading] };
  }
  const data = {
    ...source.definition.data,
    tools: tools.length > 0 ? tools.join(', ') : [],
    model: resolveModel(blueprint) ?? 'inherit',
    skills: skills.length > 0 ? skills : undefined,
    hooks,
  };
  return [
    textFile(`${layout.agentsDir}/${brief.name}.md`, withFrontMatter(data, locate(source.definition.body, layout))),
  ];
}

function standalone(blueprint: Blueprint, layout: Layout, outerRules: string[]): FileContent[] {
  const granted = [...resolveTools(blueprint).map(toolName), ...CONVERSATION_TOOLS];
  const mcpServers = resolveServers(blueprint);
  const settings = {
    model: resolveModel(blueprint),
    claudeMdExcludes: outerRules.map(literalGlob),
    permissions: {
      deny: [...BUILT_IN_TOOLS.filter((tool) => !granted.includes(tool)), ...MAKING.map((path) => `Read(/${path})`)],
    },
    hooks: resolveHooks(blueprint, layout),
  };
  return [
    textFile('CLAUDE.md', locate(blueprint.source.definition.body, layout).trimStart()),
    jsonFile('.claude/settings.json', settings),
    ...(Object.keys(mcpServers).length > 0 ? [jsonFile('.mcp.json', { mcpServers })] : []),
  ];
}

export function renderForClaude(blueprint: Blueprint, placement: Placement): FileContent[] {
  const layout = planLayout(blueprint.brief.name, placement);
  const main =
    placement.target === 'standalone'
      ? standalone(blueprint, layout, placement.outerRules)
      : subagent(blueprint, layout);
  return [...main, ...supportFiles(blueprint, layout)];
}
