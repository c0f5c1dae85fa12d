import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { HOOK_LOG, SHELL_MARK } from '../../workspace/marks.ts';
import { PACK } from '../../workspace/paths.ts';
import { shellWord } from '../../workspace/text.ts';
import { detach } from '../children.ts';
import { readHookContext } from '../context.ts';
import { recall } from '../memory.ts';
import { attempt, failOpen } from '../protocol.ts';
import { checkForUpdate } from '../updates.ts';

failOpen((event) => {
  const log = process.env[HOOK_LOG];
  if (log) {
    appendFileSync(log, `${PACK}\n`);
    return {};
  }
  const { workspace, isPlugin, isActive } = readHookContext(event);
  const bin = join(PACK, 'bin');
  const exports = `export ${SHELL_MARK}=1\nexport PATH=${shellWord(bin)}:"$PATH"\n`;
  if (process.env.CLAUDE_ENV_FILE) appendFileSync(process.env.CLAUDE_ENV_FILE, exports);
  if (!isActive) return {};

  const forUser = isPlugin || event.source === 'compact' ? undefined : attempt(() => checkForUpdate(workspace));
  if (!existsSync(join(PACK, '.build'))) detach(process.execPath, [join(bin, 'agentspawn'), '--version'], PACK);
  // A plugin's CLAUDE.md is not loaded.
  const rules = isPlugin ? [`Before you work on an agentspawn agent, read ${join(PACK, 'reference/rules.md')}.`] : [];
  return { forUser, forModel: attempt(() => recall(workspace, rules)) || undefined };
});
