// Claude Code ignores the scope in a subagent's `Bash(git log *)`, takes all of Bash for `disallowedTools: Bash(rm *)`,
// and offers every tool of an inline server. A PreToolUse hook, scripts/guard/, holds the agent to what was written.

import { posix } from 'node:path';
import { isWholeTool, listBoundTools } from '../formats/limit-scopes.ts';
import type { FileContent } from '../formats/source.ts';
import { splitToolRule } from '../formats/tool-rules.ts';
import { GUARD_STATUS, isMcpTool, isScoped, toolName } from '../formats/tools.ts';
import { renderDenial } from '../guard/denial.ts';
import type { GuardRules } from '../guard/types.ts';
import { PLUGIN_ROOT } from '../workspace/plugin.ts';
import { parseObject } from '../workspace/records.ts';
import { shellWord } from '../workspace/text.ts';
import { type Blueprint, resolveDisallowed, resolveTools } from './blueprint.ts';
import { type ProgramPlace, programFile, renderProgramCommand } from './programs.ts';

export interface ToolLimits extends GuardRules {
  /** Whether the agent brings MCP servers, whose tools `allow` may list only in part. */
  hasServers: boolean;
  /** A tool of our own, which the limits are not about. */
  exempt?: string;
}

export function hasScopes(blueprint: Blueprint): boolean {
  return [...resolveTools(blueprint), ...resolveDisallowed(blueprint)].some(isScoped);
}

/** The granted tools whose calls must be looked at, as regular expressions. */
function listGuarded({ allow, deny, hasServers }: ToolLimits): string[] {
  const denied = deny.filter(isScoped).flatMap((rule) => listBoundTools(splitToolRule(rule).name));
  const whole = allow.filter((rule) => isWholeTool(rule, 'allow')).map(toolName);
  const names = allow.map(toolName).filter((name) => !whole.includes(name) || denied.includes(name));
  return [...new Set(names), ...(hasServers || deny.some(isMcpTool) ? ['mcp__.*'] : [])];
}

/** Sets `root` to the plugin's folder, written as a literal pattern inside JSON. */
const ESCAPE_ROOT = String.raw`root=$(printf %s "$CLAUDE_PLUGIN_ROOT" | sed 's/[][*?{]/\\\\&/g; s/"/\\"/g'); `;

function renderGuardCommand({ allow, deny }: GuardRules, place: ProgramPlace): string {
  const toProject = place.prefix ? [] : [posix.relative(`/${programFile('guard', place).path}`, '/')];
  const command = renderProgramCommand('guard', place, [JSON.stringify({ allow, deny }), ...toProject]);
  if (!place.prefix.startsWith(PLUGIN_ROOT) || !command.includes(PLUGIN_ROOT)) return command;
  return ESCAPE_ROOT + command.replaceAll(PLUGIN_ROOT, () => `'"$root"'`);
}

/** A guard that cannot run blocks the call. */
function renderEntry(tools: string[], command: string, exempt?: string): unknown {
  const hook = { type: 'command', statusMessage: GUARD_STATUS, onFailure: 'block', command };
  return { matcher: `^${exempt ? `(?!${exempt}$)` : ''}(${tools.join('|')})$`, hooks: [hook] };
}

/** The PreToolUse entries, and the file that they run: none when a list of tools says it all. */
export function renderGuard(limits: ToolLimits, place: ProgramPlace): { entries: unknown[]; files: FileContent[] } {
  const guarded = listGuarded(limits);
  if (guarded.length === 0) return { entries: [], files: [] };
  const entry = renderEntry(guarded, renderGuardCommand(limits, place), limits.exempt);
  return { entries: [entry], files: [programFile('guard', place)] };
}

/** PreToolUse entries that refuse every call to a tool. They need no program. */
export function renderRefusal(tool: string): unknown[] {
  return [renderEntry([tool], `echo ${shellWord(renderDenial(`This agent may not use ${tool}.`))}`)];
}

const listPreToolUse = (hooks: unknown): { matcher?: unknown; hooks?: unknown }[] =>
  [Object(hooks).PreToolUse ?? []].flat().map(Object);

const isGuard = (handler: unknown): boolean => Object(handler).statusMessage === GUARD_STATUS;

/** Whether an installed file's guard sees the calls to this tool. */
export function isGuarded(hooks: unknown, tool: string): boolean {
  return listPreToolUse(hooks).some(
    (group) => [group.hooks].flat().some(isGuard) && String(group.matcher).split(/[(|)]/).includes(tool),
  );
}

/** An installed file has its denied scopes only in the guard's command. */
export function readGuardedDenials(hooks: unknown): string[] {
  const handlers = listPreToolUse(hooks).flatMap((group) => group.hooks ?? []);
  const command = String(Object(handlers.find(isGuard)).command);
  const [, rules = ''] = /'(\{"allow":.*\})'/s.exec(command) ?? [];
  return [parseObject(rules.replaceAll(`'\\''`, "'"))?.deny ?? []].flat().map(String);
}
