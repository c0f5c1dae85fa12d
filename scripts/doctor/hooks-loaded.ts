import { join } from 'node:path';
import { run } from '../backends/process.ts';
import { readText } from '../workspace/files.ts';
import { HOOK_LOG } from '../workspace/marks.ts';
import { type Diagnosis, fail, type Installation, ok, warn } from './diagnosis.ts';

/** One invalid value makes Claude Code drop a whole settings file, and only it knows which values are valid. */
async function invalidSettings(workspace: string): Promise<string[]> {
  const { stdout } = await run(['claude', 'doctor'], { cwd: workspace, timeoutMs: 20_000 });
  return stdout.match(/(?<=^- ).*settings.*\.json.*/gm) ?? [];
}

/** Has the real client start up, with no model call, and counts the SessionStart hooks of ours that answer. */
export async function checkHooksLoaded({ workspace, isPlugin }: Installation, scratch: string): Promise<Diagnosis> {
  const file = join(scratch, 'hooks-loaded');
  await run(['claude', '--init-only'], { cwd: workspace, env: { ...process.env, [HOOK_LOG]: file } });
  const answers = readText(file)?.trim().split('\n') ?? [];
  if (answers.length === 1) return ok('hooks', 'Claude Code runs them, once.');
  if (answers.length > 1) {
    const fix = 'Keep one: in a clone, set "agentspawn@agentspawn" to false under enabledPlugins.';
    return warn('hooks', `They fire ${answers.length} times, from ${answers.join(' and ')}. ${fix}`);
  }
  const invalid = await invalidSettings(workspace);
  const fix = isPlugin
    ? 'Install and enable the plugin, or run `agentspawn init <dir>`.'
    : 'Check .claude/settings.json against `git diff`.';
  return fail(
    'hooks',
    `Claude Code does not run them in ${workspace}. ${invalid.length > 0 ? `Fix ${invalid.join('; ')}` : fix}`,
  );
}
