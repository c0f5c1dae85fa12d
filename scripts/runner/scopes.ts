import type { AgentOptions } from '../formats/agent-options.ts';
import { GUARD_STATUS, isScoped, readRule } from '../formats/tools.ts';
import { renderGuard } from '../render/guard.ts';
import { addPreToolUse, type Hooks } from '../render/hooks.ts';

/** A file written by hand has no guard, and Claude Code alone would let its `Bash(git log *)` run `rm`. */
export function guardScopes(turn: AgentOptions): AgentOptions {
  const { tools = [], readable = [], definition } = turn;
  const own = (definition ?? turn).hooks as Hooks | undefined;
  if (!tools.some(isScoped) || JSON.stringify(own ?? {}).includes(GUARD_STATUS)) return turn;
  const folders = tools.some((rule) => rule.startsWith('Read(')) ? readable.map(readRule) : [];
  const hooks = addPreToolUse(own, renderGuard({ allow: [...tools, ...folders], deny: [], hasServers: false }));
  return definition ? { ...turn, definition: { ...definition, hooks } } : { ...turn, hooks };
}
