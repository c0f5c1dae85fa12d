import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listEntries } from '../workspace/files.ts';
import { stateFolder } from '../workspace/paths.ts';
import type { HookContext } from './context.ts';
import type { HookDecision, HookEvent } from './protocol.ts';
import { probablyUnfinished } from './unfinished.ts';

const FORGET_AFTER_MS = 30 * 24 * 60 * 60 * 1000;

const REMINDER = `agentspawn: no agent is in progress. If this research is for a problem that the user will meet again, build an agent for it \
rather than solving it once: start with the classify skill. If it is a question about agentspawn, or a true one-off, carry on.`;

/** Throws when this conversation has had its nudge, even from a parallel call. */
function claim(session: string): void {
  const folder = join(stateFolder(), 'nudged');
  mkdirSync(folder, { recursive: true });
  for (const file of listEntries(folder).map(({ name }) => join(folder, name))) {
    if (Date.now() - statSync(file).mtimeMs > FORGET_AFTER_MS) rmSync(file, { force: true });
  }
  writeFileSync(join(folder, encodeURIComponent(session)), '', { flag: 'wx' });
}

export function nudge(context: HookContext, event: HookEvent): HookDecision {
  if (!context.isActive || event.agent_id || probablyUnfinished(context.workspace).length > 0) return {};
  claim(event.session_id);
  return { forModel: REMINDER };
}
