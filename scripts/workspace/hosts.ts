import { resolve } from 'node:path';
import { claudeFolder, resolveFrom } from './paths.ts';

/** The CLIs on which an agent can be tested and installed. */
export const HOSTS = ['claude', 'codex', 'gemini', 'cursor'] as const;

export type Host = (typeof HOSTS)[number];

/** The user's configuration folder, where a user-level agent is installed. */
export function hostFolder(host: Host, env = process.env): string {
  const { CODEX_HOME, GEMINI_CLI_HOME } = env;
  const home = resolveFrom('.', '~');
  return {
    claude: claudeFolder(),
    codex: CODEX_HOME ? resolve(CODEX_HOME) : resolve(home, '.codex'),
    gemini: resolve(GEMINI_CLI_HOME || home, '.gemini'),
    cursor: resolve(home, '.cursor'),
  }[host];
}

export const HOST_TITLES: Record<Host, string> = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  cursor: 'Cursor',
};
