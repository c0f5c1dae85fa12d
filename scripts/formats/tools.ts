import { literalGlob } from '../workspace/text.ts';

/** Claude Code's own tools. */
export const BUILT_IN_TOOLS =
  `Agent AskUserQuestion Bash CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree
  ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP McpTaskCheck Monitor NotebookEdit PowerShell
  Read ReadMcpResourceTool ReportFindings ScheduleWakeup SendMessage Skill TaskCreate TaskGet TaskList TaskStop
  TaskUpdate ToolSearch WebFetch WebSearch Workflow Write`.split(/\s+/);

export const EDIT_TOOLS = ['Write', 'Edit', 'NotebookEdit'];
export const READ_TOOLS = ['Read', 'Grep', 'Glob'];

/** What the user sees while the hook that enforces an agent's scopes runs. That hook is known by it. */
export const GUARD_STATUS = "Checking the agent's limits";

/** A front-matter list as people write it: a YAML list, or one string split at commas and spaces outside brackets. */
export function toList(value: unknown): string[] | undefined {
  if (value === undefined || value === null) return undefined;
  return [value].flat().flatMap((item) => String(item).match(/[^\s,(]+(\([^)]*\))?/g) ?? []);
}

/** `Bash(git log *)` is a rule about the tool `Bash`. `Task` is the older name of `Agent`. */
export function toolName(rule: string): string {
  const [name = ''] = rule.split('(');
  return name === 'Task' ? 'Agent' : name;
}

/** Whether a rule is about part of a tool, as `Bash(git log *)` is. */
export function isScoped(rule: string): boolean {
  return rule.includes('(');
}

/** The rule that allows reading all below an absolute path. */
export function readRule(folder: string): string {
  return `Read(/${literalGlob(folder)}/**)`;
}

/** Whether any of these tools can change a file. A subagent can, with tools of its own. */
export function mayWrite(tools: string[]): boolean {
  return tools.some((tool) => [...EDIT_TOOLS, 'Bash', 'PowerShell', 'Monitor', 'Agent'].includes(toolName(tool)));
}

export function isMcpTool(rule: string): boolean {
  return rule.startsWith('mcp__');
}

/** `mcp__tracker__search` is a tool of the server `tracker`, and `mcp__tracker` stands for them all. */
export function splitMcpTool(rule: string): { server: string; tool?: string } | undefined {
  const [, server, tool] = /^mcp__(.+?)(?:__(.*))?$/.exec(toolName(rule)) ?? [];
  return server ? { server, tool } : undefined;
}

/** Whether a granted rule allows all that `wanted` does. */
export function covers(granted: string, wanted: string): boolean {
  if (granted === wanted) return true;
  if (isMcpTool(granted)) return wanted.startsWith(`${granted.replace(/__\*$/, '')}__`);
  return !isScoped(granted) && toolName(granted) === toolName(wanted);
}

/** A rule on part of a tool cannot be taken from a list of tools, so it takes the whole tool. */
export function withoutTools(tools: string[], refused: string[]): string[] {
  return tools.filter((tool) => !refused.some((rule) => covers(rule, tool) || toolName(rule) === tool));
}
