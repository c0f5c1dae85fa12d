import { join } from 'node:path';
import type { AgentOptions } from '../formats/agent-options.ts';
import { GUARD_STATUS, isScoped, readRule } from '../formats/tools.ts';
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
export function guardScopes(turn: AgentOptions): AgentOptions {
  const { tools = [], readable = [], definition } = turn;
  const own = (definition ?? turn).hooks as Hooks | undefined;
  if (!tools.some(isScoped) || JSON.stringify(own ?? {}).includes(GUARD_STATUS)) return turn;
  const folders = tools.some((rule) => rule.startsWith('Read(')) ? readable.map(readRule) : [];
  const hooks = addPreToolUse(own, installGuard({ allow: [...tools, ...folders], deny: [], hasServers: false }));
  return definition ? { ...turn, definition: { ...definition, hooks } } : { ...turn, hooks };
}
