import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { MANAGED_SETTINGS } from '../backends/claude-account.ts';
import { readText } from '../workspace/files.ts';
import { claudeFolder } from '../workspace/paths.ts';
import { parseObject } from '../workspace/records.ts';
import { type Diagnosis, fail, type Installation, ok, warn } from './diagnosis.ts';

const SWITCHES = ['disableAllHooks', 'allowManagedHooksOnly'];
const VARIABLES = ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'];

function faultsIn(file: string, isWiring: boolean): Diagnosis[] {
  const text = readText(file);
  if (!text?.trim()) return [];
  const settings = parseObject(text);
  if (!settings) return [fail('settings', `${file} is not valid JSON, so Claude Code skips all of it. Fix it.`)];
  const isRepeat =
    !isWiring && /\.claude\/hooks\/(before|after|typed|session)-\w+\.cjs/.test(JSON.stringify(settings.hooks ?? ''));
  return [
    ...SWITCHES.filter((key) => settings[key]).map((key) =>
      fail('settings', `${key} in ${file} turns the gates off. Remove it.`),
    ),
    ...(isRepeat
      ? [warn('settings', `${file} wires agentspawn's hooks again, so they can fire twice. Remove them there.`)]
      : []),
  ];
}

/** What turns hooks off without a word. */
export function checkSettings({ workspace, isPlugin }: Installation): Diagnosis[] {
  const faults = [
    ...faultsIn(join(workspace, '.claude/settings.json'), !isPlugin),
    ...[
      join(workspace, '.claude/settings.local.json'),
      join(claudeFolder(), 'settings.json'),
      MANAGED_SETTINGS,
    ].flatMap((file) => faultsIn(file, false)),
    ...VARIABLES.filter((name) => process.env[name]).map((name) =>
      fail('settings', `${name} turns hooks off. Unset it.`),
    ),
  ];
  if (!isPlugin && realpathSync(process.cwd()) !== realpathSync(workspace)) {
    faults.push(warn('settings', `A claude that starts in this subfolder has no gates. Start it in ${workspace}.`));
  }
  return faults.length > 0 ? faults : [ok('settings', 'Nothing in them turns hooks off.')];
}
