// Who pays for a model call. Only the names of variables, files and hosts are told, never a value.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { hostFolder } from '../workspace/hosts.ts';
import { claudeFolder, currentWorkspace, shortPath } from '../workspace/paths.ts';
import { readObject } from '../workspace/records.ts';
import { listSettingsFiles, MANAGED_SETTINGS, readSettings } from './claude-account.ts';
import { selectEndpoint } from './claude-providers.ts';
import { codexHome, readConfig } from './codex-config.ts';
import type { BackendName } from './names.ts';

interface Account {
  payer: string;
  /** The model that answers when none is named. */
  model?: string;
  url?: string;
  warning?: string;
}

/** Where a CLI starts, and the settings that it is given there. */
interface Start {
  cwd: string;
  settings?: string;
}

const CLOUDS = { BEDROCK: 'Amazon Bedrock', VERTEX: 'Google Vertex AI', FOUNDRY: 'Microsoft Foundry' };

const isOn = (value = ''): boolean => /^(1|true|yes|on)$/i.test(value.trim());

/** On macOS the login itself is in the keychain, so the account's kind counts too. */
function hasSubscription(): boolean {
  const { oauthAccount } = readObject(join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'));
  const isStored = 'claudeAiOauth' in readObject(join(claudeFolder(), '.credentials.json'));
  return isStored || /subscription/.test(Object(oauthAccount).billingType);
}

/** In the order in which `claude -p` chooses. */
function readClaudeAccount({ cwd, settings: given }: Start): Account {
  const named = given ? [given.endsWith('.json') ? given : join(given, 'settings.json')] : [];
  const files = [...listSettingsFiles(cwd), ...named, MANAGED_SETTINGS];
  const settings = readSettings(files);
  const env = { ...process.env, ...settings.env };
  const locate = (name: string): string => {
    const file = files.findLast((path) => [readObject(path), readSettings([path]).env].some((keys) => name in keys));
    return `${name} (from ${file ? shortPath(file) : 'the environment'})`;
  };
  const model = env.ANTHROPIC_MODEL || (settings.model as string | undefined);
  const cloud = Object.entries(CLOUDS).find(([key]) => isOn(env[`CLAUDE_CODE_USE_${key}`]));
  if (cloud) return { payer: `your ${cloud[1]} account`, model, url: env[`ANTHROPIC_${cloud[0]}_BASE_URL`] };

  const shared = { model, url: env.ANTHROPIC_BASE_URL };
  const isSubscriber = Boolean(env.CLAUDE_CODE_OAUTH_TOKEN) || hasSubscription();
  if (env.ANTHROPIC_AUTH_TOKEN) return { ...shared, payer: `the token in ${locate('ANTHROPIC_AUTH_TOKEN')}` };
  if (env.ANTHROPIC_API_KEY) {
    const warning = `${locate('ANTHROPIC_API_KEY')} takes precedence over your Claude subscription, so every call is charged to the key. To use the subscription, stop this run and remove the key there.`;
    const payer = `the API key in ${locate('ANTHROPIC_API_KEY')}`;
    return { ...shared, payer, warning: isSubscriber ? warning : undefined };
  }
  if (settings.apiKeyHelper) return { ...shared, payer: `the API key of ${locate('apiKeyHelper')}` };
  if (env.CLAUDE_CODE_OAUTH_TOKEN)
    return { ...shared, payer: `the Claude subscription in ${locate('CLAUDE_CODE_OAUTH_TOKEN')}` };
  return { ...shared, payer: isSubscriber ? 'your Claude subscription' : "Claude Code's stored login, if it has one" };
}

function readCodexAccount({ settings: home = codexHome() }: Start): Account {
  const { model, model_provider: name = 'openai', model_providers, openai_base_url } = readConfig(home);
  if (name !== 'openai') {
    const { env_key, base_url: url } = model_providers?.[name] ?? {};
    return { model, url, payer: `Codex's provider ${name}${env_key ? `, with the key in ${env_key}` : ''}` };
  }
  const shared = { model, url: openai_base_url ?? process.env.OPENAI_BASE_URL };
  if (process.env.CODEX_API_KEY) return { ...shared, payer: 'the API key in CODEX_API_KEY' };
  const login = readObject(join(home, 'auth.json'));
  if (login.tokens) return { ...shared, payer: 'your ChatGPT plan' };
  const payer = login.OPENAI_API_KEY ? 'the API key that `codex login` stored' : "Codex's stored login, if it has one";
  return { ...shared, payer };
}

function readGeminiAccount(): Account {
  const { env } = process;
  const settings = Object(readObject(join(hostFolder('gemini'), 'settings.json')));
  const model = env.GEMINI_MODEL || settings.model?.name;
  const implied = isOn(env.GOOGLE_GENAI_USE_VERTEXAI) ? 'vertex-ai' : env.GEMINI_API_KEY && 'gemini-api-key';
  const kind = settings.security?.auth?.selectedType ?? implied;
  if (kind === 'vertex-ai') return { model, payer: `your ${CLOUDS.VERTEX} account`, url: env.GOOGLE_VERTEX_BASE_URL };
  if (kind !== 'gemini-api-key') return { model, payer: "Gemini CLI's stored login, if it has one" };
  const payer = env.GEMINI_API_KEY ? 'the API key in GEMINI_API_KEY' : 'the API key that Gemini CLI stored';
  return { model, payer, url: env.GOOGLE_GEMINI_BASE_URL };
}

const ACCOUNTS: Record<BackendName, (start: Start) => Account> = {
  claude: readClaudeAccount,
  codex: readCodexAccount,
  gemini: readGeminiAccount,
  cursor: () => ({ payer: 'your Cursor account' }),
  glm: () => ({ payer: 'the API key in CLI_API_KEY', url: selectEndpoint('glm', process.env) }),
  kimi: () => ({ payer: 'the API key in CLI_API_KEY', url: selectEndpoint('kimi', process.env) }),
  opencode: () => ({ payer: 'the provider that OpenCode is set up with' }),
  grok: () => ({ payer: 'the account or key that Grok is set up with' }),
  antigravity: () => ({ payer: 'the account that Antigravity is logged in to' }),
  'command-code': () => ({ payer: 'the account or provider that Command Code is set up with' }),
};

/** An at sign past the host means a password with a slash in it, whose first part was read as the host. */
function nameEndpoint(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isPlain = url?.hostname && !`${url.pathname}${url.search}${url.hash}`.includes('@');
  return isPlain ? url.hostname : 'a custom endpoint';
}

/** The lines that the user should see before this model is first called. */
export function describeBilling(
  backend: BackendName,
  model?: string,
  start: Start = { cwd: currentWorkspace() },
): string[] {
  const { payer, url, warning, ...account } = ACCOUNTS[backend](start);
  const name = model ?? account.model ?? 'the default model';
  return [
    `Calls to ${name} are billed to ${payer}${url ? `, through ${nameEndpoint(url)}` : ''}.`,
    ...(warning ? [`Warning: ${warning}`] : []),
  ];
}
