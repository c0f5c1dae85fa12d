// Adds the agents and skills that an agent uses to its turn, each as it would be installed.
import type { AgentOptions, UsedOptions } from '../formats/agent-options.ts';
import { isMcpTool, toolName } from '../formats/tools.ts';
import { LOOKUP_SERVER } from '../lookup/names.ts';
import { renderRefusal } from './guard.ts';
import { addHooks, addPreToolUse, exemptAgents } from './hooks.ts';

/** Those that a subagent starts by itself are no part of the conversation around it. */
function selectSharedServers({ mcpServers = {}, definition }: AgentOptions): [string, unknown][] {
  const inline = (definition?.mcpServers ?? []).flatMap((entry) =>
    typeof entry === 'string' ? [] : Object.keys(entry),
  );
  return Object.entries(mcpServers).filter(([name]) => !inline.includes(name) && name !== LOOKUP_SERVER);
}

/** A subagent draws its tools from the conversation's, so a main conversation is offered some that are not its own. */
function refuseBorrowedTools(own: AgentOptions, borrowed: string[], agents: string[]): unknown[] {
  if (own.definition || !own.tools) return [];
  const names = own.tools.map(toolName);
  const others = [...new Set(borrowed.map(toolName))].filter((tool) => !isMcpTool(tool) && !names.includes(tool));
  return exemptAgents(others.flatMap(renderRefusal), agents);
}

/** `used` has the turn that each would have by itself. A skill works with the tools of whoever loads it. */
export function addUsedTurns(own: AgentOptions, used: AgentOptions[]): AgentOptions {
  if (used.length === 0) return own;
  const subagents = used.flatMap(({ agent, definition, ...turn }) =>
    agent && definition ? [{ ...turn, agent, definition }] : [],
  );
  const borrowed = subagents.flatMap(({ tools = [] }) => tools);
  const plugins = subagents.flatMap(({ skillsHome }) => skillsHome ?? []);
  const folders = used.flatMap(({ used: more }) => more?.folders ?? []);
  const pluginDirs = [...new Set(used.flatMap(({ pluginDir }) => pluginDir ?? []))];
  const options: UsedOptions = {
    agents: Object.fromEntries(subagents.map(({ agent, definition }) => [agent, definition])),
    ...(plugins.length > 0 && { plugins }),
    ...(pluginDirs.length > 0 && { pluginDirs }),
    ...(folders.length > 0 && { folders }),
    ...(used.some(({ lookupHook }) => lookupHook) && { hasLookup: true }),
  };
  const servers = { ...Object.fromEntries(used.toReversed().flatMap(selectSharedServers)), ...own.mcpServers };
  const readable = [own, ...used].flatMap((turn) => turn.readable ?? []);
  const hooks = used.reduce((all, turn) => addHooks(all, turn.hooks ?? {}), own.hooks);
  return {
    ...own,
    tools: own.tools && [...new Set([...own.tools, ...borrowed])],
    hooks: addPreToolUse(hooks, refuseBorrowedTools(own, borrowed, Object.keys(options.agents))),
    ...(Object.keys(servers).length > 0 && { mcpServers: servers }),
    ...(readable.length > 0 && { readable }),
    used: options,
  };
}
