// Claude Code offers a subagent every tool of each server under `mcpServers`, whatever `tools` says. The guard refuses
// the others, but it is a hook, and so is skipped in a project that is not trusted. Lists of tools hold everywhere.
import { isMcpTool, isScoped, splitMcpTool, toList, toolName } from '../formats/tools.ts';
import { namesTool } from '../guard/decide.ts';
import { type Blueprint, editDefinition, resolveDisallowed, resolveTools } from './blueprint.ts';

/** Claude Code's own lists know `mcp__tracker__*`, but not `mcp__tracker__get_*`. */
export function isPartialWildcard(rule: string): boolean {
  return isMcpTool(rule) && toolName(rule).includes('*') && !/^mcp__[^*]+__\*$/.test(rule);
}

const nameTool = (...parts: string[]): string => ['mcp', ...parts].join('__').replace(/[^\w-]/g, '_');

/** A conversation's server needs no entry, unless a pattern has to choose among all its tools. */
function needsEntry(server: string, tools: string[]): boolean {
  return tools.some(
    (rule) => isPartialWildcard(rule) && namesTool(`mcp__${splitMcpTool(rule)?.server ?? '*'}`, nameTool(server)),
  );
}

/** The tools of the suite's mocks that only the guard would withhold. */
function listWithheld(blueprint: Blueprint, listed: unknown[]): string[] {
  const granted = resolveTools(blueprint);
  const patterns = resolveDisallowed(blueprint).filter((rule) => isPartialWildcard(rule) && !isScoped(rule));
  return Object.entries(blueprint.suite?.mocks ?? {}).flatMap(([server, { tools }]) =>
    tools
      .map(({ name }) => nameTool(server, name))
      .filter(
        (tool) =>
          patterns.some((rule) => namesTool(rule, tool)) ||
          (listed.includes(server) && !granted.some((rule) => namesTool(rule, tool))),
      ),
  );
}

/** The agent, with as much of its limits on MCP tools as can be said in lists. */
export function narrowServers(blueprint: Blueprint): Blueprint {
  const tools = resolveTools(blueprint);
  const entries = [blueprint.source.definition.data.mcpServers ?? []]
    .flat()
    .flatMap((entry): unknown[] =>
      typeof entry === 'string' ? (toList(entry) ?? []).filter((server) => needsEntry(server, tools)) : [entry],
    );
  const disallowed = [...resolveDisallowed(blueprint), ...listWithheld(blueprint, entries)];
  return editDefinition(blueprint, {
    mcpServers: entries.length > 0 ? entries : undefined,
    disallowedTools: disallowed.length > 0 ? disallowed : undefined,
  });
}
