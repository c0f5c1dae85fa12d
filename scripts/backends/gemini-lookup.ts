// Gemini takes servers and hooks only from a settings file, and the user's is not ours to edit. So a turn that looks up
// past work gets a home that links to all of the user's, with a copy of their settings that has the lookup added.
import { mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import JSON5 from 'json5';
import { GEMINI_RULE, listScriptCommands, renderGeminiServer } from '../lookup/hosts.ts';
import { LOOKUP_SERVER } from '../lookup/names.ts';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { readText } from '../workspace/files.ts';
import { hostFolder } from '../workspace/hosts.ts';
import { shellWord } from '../workspace/text.ts';
import type { Save, Turn } from './backend.ts';
import { shareLogin } from './environment.ts';

interface Settings {
  mcpServers?: object;
  hooks?: { BeforeAgent?: unknown[] };
  hooksConfig?: { enabled?: boolean; disabled?: string[] };
}

function readSettings(file: string): Settings {
  try {
    return JSON5.parse(readText(file) ?? '{}');
  } catch (cause) {
    throw new Failure('usage', `Gemini cannot start until ${file} is fixed. ${errorMessage(cause)}`);
  }
}

/** The rows were found beforehand, since a hook would see the prompt with our escapes in it. */
function addHook(settings: Settings, rows: string | undefined, save: Save): Settings {
  const output = save('rows.json', JSON.stringify({ hookSpecificOutput: { additionalContext: rows } }));
  const hook = {
    hooks: [{ name: `${LOOKUP_SERVER}-turn`, type: 'command', command: `cat ${shellWord(output)} || exit 2` }],
  };
  // A user who has turned hooks off keeps theirs off.
  const others = settings.hooksConfig?.enabled === false ? {} : settings.hooks;
  const hooks = { ...others, BeforeAgent: [...(others?.BeforeAgent ?? []), hook] };
  // In a standalone agent's own folder, its installed hook would add the rows a second time.
  const disabled = [...(settings.hooksConfig?.disabled ?? []), LOOKUP_SERVER];
  return { ...settings, hooks, hooksConfig: { ...settings.hooksConfig, enabled: true, disabled } };
}

/** Gives the variables that make Gemini use that home. */
export function saveLookupHome({ hostLookup, rows, cwd, env }: Turn, save: Save): NodeJS.ProcessEnv {
  if (hostLookup?.way !== 'tool' && hostLookup?.way !== 'hook') return {};
  const users = hostFolder('gemini', env);
  const settings = readSettings(join(users, 'settings.json'));
  const added =
    hostLookup.way === 'hook'
      ? addHook(settings, rows, save)
      : { ...settings, mcpServers: renderGeminiServer(resolve(cwd, hostLookup.folder)) };
  const own = dirname(save('home/.gemini/settings.json', JSON.stringify(added)));
  // Conversations are stored here, and a later turn has to find them.
  mkdirSync(join(users, 'tmp'), { recursive: true });
  shareLogin(
    users,
    own,
    readdirSync(users).filter((name) => name !== 'settings.json'),
  );
  shareLogin(dirname(users), dirname(own), ['.agents', '.env']);
  return { GEMINI_CLI_HOME: dirname(own) };
}

/** An agent that could rewrite the lookup's program could run anything. Some disks ignore the case of a name. */
const KEEP_PROGRAM = {
  toolName: ['write_file', 'replace'],
  argsPattern: 'lookup.cjs'.replace(/./g, (char) => `[${char}${char.toUpperCase()}]`),
  decision: 'deny',
  priority: 999,
};

/** The policy's rules that let the lookup through, whatever the turn's tools. */
export function listLookupRules({ hostLookup }: Turn): object[] {
  if (!hostLookup) return [];
  if (hostLookup.way !== 'script') return hostLookup.way === 'tool' ? [KEEP_PROGRAM, GEMINI_RULE] : [KEEP_PROGRAM];
  const commandPrefix = listScriptCommands(hostLookup.folder);
  return [KEEP_PROGRAM, { toolName: 'run_shell_command', commandPrefix, decision: 'allow', priority: 999 }];
}
