import type { AgentOptions } from '../formats/agent-options.ts';
import type { FileContent } from '../formats/source.ts';
import { toList, withoutTools } from '../formats/tools.ts';
import type { Host } from '../workspace/hosts.ts';
import {
  type Blueprint,
  type Placement,
  planLayout,
  preloadedSkills,
  renderPrompt,
  resolveModel,
  resolveServers,
  resolveTools,
  skillsAsText,
  supportFiles,
} from './blueprint.ts';
import { renderForClaude, resolveHooks } from './claude.ts';
import { promptOn, renderForHost } from './hosts.ts';

export interface AgentConfig {
  /** What is installed, by path below the root. */
  files: FileContent[];
  /** What the brief and the source grant. */
  tools: string[];
  /** What a headless turn must add so that this agent answers. Stored trials are found by its JSON, key order included. */
  turn: AgentOptions;
}

/** As it would be rendered with this model adopted, so that the trials of a comparison still count after that. */
function withModel({ brief, source }: Blueprint, model: string): Blueprint {
  const { data } = source.definition;
  const definition = { ...source.definition, data: data.model ? { ...data, model } : data };
  return { brief: { ...brief, model }, source: { ...source, definition } };
}

function renderFiles(blueprint: Blueprint, host: Host, placement: Placement): FileContent[] {
  if (placement.target === 'served') return supportFiles(blueprint, planLayout(blueprint.brief.name, placement));
  return host === 'claude' ? renderForClaude(blueprint, placement) : renderForHost(host, blueprint, placement);
}

/** The options that make the agent the main conversation. */
function selectAgent(blueprint: Blueprint, host: Host, placement: Placement, files: FileContent[]): AgentOptions {
  const { brief, source } = blueprint;
  if (placement.target === 'standalone') {
    return host === 'claude' && source.skills.length > 0 ? { tools: [...resolveTools(blueprint), 'Skill'] } : {};
  }
  const layout = planLayout(brief.name, placement);
  const hooks = resolveHooks(blueprint, layout);
  if (placement.target === 'served') {
    // Claude Code takes a whole tool from a subagent for a scoped `disallowedTools` rule, but here it reads no file.
    const tools = withoutTools(resolveTools(blueprint), toList(source.definition.data.disallowedTools) ?? []);
    const readable = files.length > 0 ? [placement.home] : [];
    return { tools, instructions: renderPrompt(blueprint, layout), hooks, readable };
  }
  // Only Claude Code can run a subagent as the main conversation. The others get the text of its native file.
  if (host !== 'claude') return { instructions: promptOn(host, blueprint, placement) };
  // As a subagent it starts with its skills loaded. `--agent` does not load them, so they join its prompt.
  return { agent: brief.name, instructions: skillsAsText(preloadedSkills(blueprint), layout), hooks };
}

/** Trials, `run`, the MCP server and delivery all take an agent from here, so what was tested is what runs. */
export function configureAgent(
  blueprint: Blueprint,
  host: Host,
  placement: Placement,
  { model = resolveModel(blueprint, host) }: { model?: string } = {},
): AgentConfig {
  const files = renderFiles(model ? withModel(blueprint, model) : blueprint, host, placement);
  const tools = resolveTools(blueprint);
  const servers = resolveServers(blueprint);
  const mcpServers = Object.keys(servers).length > 0 ? servers : undefined;
  return { files, tools, turn: { model, tools, mcpServers, ...selectAgent(blueprint, host, placement, files) } };
}
