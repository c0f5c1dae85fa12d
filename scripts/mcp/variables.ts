import { codexHome, listProviderKeys, readConfig } from '../backends/codex-config.ts';
import { BACKENDS } from '../backends/registry.ts';
import { readSettings } from '../runner/settings.ts';

/** The usual logins, which may be set only after the configuration is printed. */
const LOGINS = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_BASE_URL',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'CODEX_API_KEY',
  'GEMINI_API_KEY',
  'CURSOR_API_KEY',
  'XAI_API_KEY',
  'COMMAND_CODE_API_KEY',
  'CLI_API_KEY',
];

const HOMES_AND_NETWORK =
  /^(CODEX_HOME|GEMINI_CLI_HOME|(HTTPS?|NO|ALL)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

/** The names of the variables that the back ends need to reach their models. */
export function readForwardedNames(env: NodeJS.ProcessEnv): string[] {
  const { backend, settingsPath } = readSettings(env);
  // `codex exec` ignores this key, unless a provider names it.
  const ignored = backend === 'opencode' ? undefined : 'OPENAI_API_KEY';
  const patterns = [HOMES_AND_NETWORK, ...Object.values(BACKENDS).map(({ variables }) => variables)];
  const inUse = Object.keys(env).filter((name) => name !== ignored && patterns.some((pattern) => pattern.test(name)));
  const codexConfig = readConfig((backend === 'codex' && settingsPath) || codexHome(env));
  return [...new Set([...LOGINS, ...inUse.sort(), ...listProviderKeys(codexConfig)])];
}
