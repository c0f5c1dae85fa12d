// Claude Code ignores the scope in a subagent's `Bash(git log *)`, takes all of Bash for `disallowedTools: Bash(rm *)`,
// and offers every tool of an inline server. A PreToolUse hook holds the agent to what was written.
import { EDIT_TOOLS, GUARD_STATUS, isMcpTool, isScoped, READ_TOOLS, toolName } from '../formats/tools.ts';
import { fillTemplate } from '../workspace/templates.ts';
import { shellWord } from '../workspace/text.ts';

export interface ToolLimits {
  allow: string[];
  deny: string[];
  /** Whether the agent brings MCP servers, whose tools `allow` may list only in part. */
  hasServers: boolean;
}

/** A denied scope also binds the other tools that do the same job. */
const ALSO_BOUND: Record<string, string[]> = { Edit: EDIT_TOOLS, Read: READ_TOOLS, Bash: ['Bash', 'Monitor'] };

/** The granted tools whose calls must be looked at, as regular expressions. */
function listGuarded({ allow, deny, hasServers }: ToolLimits): string[] {
  const denied = deny.filter(isScoped).flatMap((rule) => ALSO_BOUND[toolName(rule)] ?? toolName(rule));
  const names = allow.map(toolName).filter((name) => !allow.includes(name) || denied.includes(name));
  return [...new Set(names), ...(hasServers || deny.some(isMcpTool) ? ['mcp__.*'] : [])];
}

/**
 * The program is awk, which is there when Node is not. It travels inside the command, so there is no file to find
 * from a subfolder, and none that the agent could edit while it runs.
 */
export function renderGuardCommand({ allow, deny }: Pick<ToolLimits, 'allow' | 'deny'>): string {
  const source = ['main', 'commands', 'paths'].map((part) => fillTemplate(`guard/${part}.awk`, {})).join('');
  const program = source.replace(/^ +|^#.*\n|^\n/gm, '');
  const quote = (rules: string[]): string =>
    shellWord(rules.map((rule) => rule.replace(/^Task\b/, 'Agent')).join('\n'));
  return `ALLOW=${quote(allow)} DENY=${quote(deny)} LC_ALL=C awk ${shellWord(program)} || exit 2`;
}

/** A guard that cannot run blocks the call. */
function renderEntry(tools: string[], limits: Pick<ToolLimits, 'allow' | 'deny'>): unknown {
  const hook = {
    type: 'command',
    statusMessage: GUARD_STATUS,
    onFailure: 'block',
    command: renderGuardCommand(limits),
  };
  return { matcher: `^(${tools.join('|')})$`, hooks: [hook] };
}

/** PreToolUse entries: none when a list of tools says it all. */
export function renderGuard(limits: ToolLimits): unknown[] {
  const guarded = listGuarded(limits);
  return guarded.length > 0 ? [renderEntry(guarded, limits)] : [];
}

/** PreToolUse entries that refuse every call to a tool. */
export function renderRefusal(tool: string): unknown[] {
  return [renderEntry([tool], { allow: [], deny: [tool] })];
}
