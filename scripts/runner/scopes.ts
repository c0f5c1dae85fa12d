import { join } from 'node:path';
import type { BackendName } from '../backends/names.ts';
import type { AgentOptions } from '../formats/agent-options.ts';
import { listBoundTools } from '../formats/limit-scopes.ts';
import { BUILT_IN_TOOLS, GUARD_STATUS, isScoped, readRule, toolName } from '../formats/tools.ts';
import { renderGuard, type ToolLimits } from '../render/guard.ts';
import { addPreToolUse, type Hooks } from '../render/hooks.ts';
import { programFile } from '../render/programs.ts';
import { writeAtomic } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import { stateFolder } from '../workspace/paths.ts';

/** Each version of the guard has a folder of its own, so that an update does not break a run that is under way. */
function installGuard(limits: ToolLimits): unknown[] {
  const version = hash(programFile('guard', { filesDir: '', prefix: '' }).content);
  const place = { prefix: `${stateFolder()}/`, filesDir: `programs/${version.slice(0, 16)}` };
  const { entries, files } = renderGuard(limits, place);
  for (const { path, content } of files) {
    if (hashFile(join(stateFolder(), path)) !== version) writeAtomic(join(stateFolder(), path), content);
  }
  return entries;
}

/** A file written by hand has no guard, and Claude Code alone would let its `Bash(git log *)` run `rm`. */
export function guardScopes(turn: AgentOptions, deny: string[]): AgentOptions {
  const { tools = BUILT_IN_TOOLS, readable = [], definition } = turn;
  const own = (definition ?? turn).hooks as Hooks | undefined;
  if (![...tools, ...deny].some(isScoped) || JSON.stringify(own ?? {}).includes(GUARD_STATUS)) return turn;
  const folders = tools.some((rule) => rule.startsWith('Read(')) ? readable.map(readRule) : [];
  const hooks = addPreToolUse(own, installGuard({ allow: [...tools, ...folders], deny, hasServers: false }));
  return definition ? { ...turn, definition: { ...definition, hooks } } : { ...turn, hooks };
}

/** These have a sandbox or a mode in place of a list of tools. */
const WITHOUT_TOOL_LIST: BackendName[] = ['codex', 'cursor', 'antigravity'];

/** The guard runs only in Claude Code. Elsewhere a denied scope takes away each tool that it binds, where that can be done. */
export function holdDeniedScopes<T extends AgentOptions>(
  backend: BackendName,
  turn: T,
  deny: string[],
): { turn: T; warnings: string[] } {
  if (WITHOUT_TOOL_LIST.includes(backend))
    return {
      turn,
      warnings: deny.map((rule) => `On ${backend} nothing but its sandbox keeps the agent from ${rule}.`),
    };
  const listBound = (rule: string): string[] => listBoundTools(toolName(rule));
  const tools = turn.tools?.filter((tool) => !deny.flatMap(listBound).includes(toolName(tool)));
  const warnings = deny.map(
    (rule) => `On ${backend} ${rule} cannot be refused alone, so this run has no ${listBound(rule).join(' or ')}.`,
  );
  return { turn: { ...turn, tools }, warnings };
}
