// An agent as the main conversation of its own folder, on Claude Code.
import { withFrontMatter } from '../formats/front-matter.ts';
import type { FileContent } from '../formats/source.ts';
import { BUILT_IN_TOOLS, isMcpTool, toolName } from '../formats/tools.ts';
import { literalGlob } from '../workspace/text.ts';
import {
  type Blueprint,
  jsonFile,
  type Layout,
  listUsedSubagents,
  locate,
  nameUsedSubagents,
  resolveDisallowed,
  resolveModel,
  resolveServers,
  resolveTools,
  textFile,
} from './blueprint.ts';
import { renderRefusal } from './guard.ts';
import { addPreToolUse, exemptAgents, type Hooks } from './hooks.ts';
import { mayHideInstructions } from './read-rules.ts';

/** What a standalone agent's folder holds from its making. No trial saw these, and they may be confidential. */
const MAKING = ['notes/**', 'evals/**', '.agentspawn/**', 'design-brief.md'];

/** The values of a subagent's keys that a folder's settings can hold. */
const SETTABLE = {
  effort: ['low', 'medium', 'high', 'xhigh'],
  permissionMode: ['default', 'acceptEdits', 'plan', 'dontAsk'],
  maxTurns: [],
  isolation: [],
};

type Key = keyof typeof SETTABLE;

export function findSetting({ source }: Blueprint, key: Key): string | undefined {
  return SETTABLE[key].find((value) => value === source.definition.data[key]);
}

/** The keys of agent.md that have no effect in a standalone folder. */
export function listLostKeys(blueprint: Blueprint): Key[] {
  const keys = Object.keys(SETTABLE) as Key[];
  return keys.filter((key) => blueprint.source.definition.data[key] && !findSetting(blueprint, key));
}

function listOfferedTools(blueprint: Blueprint): string[] {
  const forSkills = blueprint.source.skills.length > 0 ? ['Skill'] : [];
  return [...new Set([...resolveTools(blueprint).map(toolName), ...forSkills])];
}

export function listDeniedRules(blueprint: Blueprint): string[] {
  // The folder's settings bind the agents that it uses too. Its own list and its guard still hold the agent itself.
  const borrowed = listUsedSubagents(blueprint).flatMap(resolveTools).map(toolName);
  const tools = [...listOfferedTools(blueprint), ...borrowed];
  return [
    ...BUILT_IN_TOOLS.filter((tool) => !tools.includes(tool)),
    ...resolveDisallowed(blueprint).filter((rule) => isMcpTool(rule) || !borrowed.includes(toolName(rule))),
    ...MAKING.map((path) => `Read(/${path})`),
  ];
}

export function renderStandalone(
  blueprint: Blueprint,
  layout: Layout,
  { outerRules, hooks }: { outerRules: string[]; hooks?: Hooks },
): FileContent[] {
  const { brief, source } = blueprint;
  const tools = listOfferedTools(blueprint);
  // A default agent is the one allow-list that settings have. Without a body, it leaves the system prompt as it is.
  const agent = {
    name: `${brief.name}-tools`,
    description: 'Lists the tools of this folder. Never delegate to it.',
    tools: tools.length > 0 ? tools.join(', ') : [],
  };
  const mcpServers = resolveServers(blueprint);
  const settings = {
    agent: agent.name,
    model: resolveModel(blueprint),
    effortLevel: findSetting(blueprint, 'effort'),
    claudeMdExcludes: outerRules.map(literalGlob),
    permissions: {
      defaultMode: findSetting(blueprint, 'permissionMode'),
      deny: listDeniedRules(blueprint).filter((rule) => !mayHideInstructions(rule)),
    },
    // The default agent's list does not bind the subagents that it starts.
    hooks: addPreToolUse(
      hooks,
      tools.includes('Read') ? [] : exemptAgents(renderRefusal('Read'), nameUsedSubagents(blueprint)),
    ),
  };
  return [
    textFile('CLAUDE.md', locate(source.definition.body, layout).trimStart()),
    jsonFile('.claude/settings.json', settings),
    textFile(`${layout.agentsDir}/${agent.name}.md`, withFrontMatter(agent, '')),
    ...(Object.keys(mcpServers).length > 0 ? [jsonFile('.mcp.json', { mcpServers })] : []),
  ];
}
