// How the user's own `claude` reaches its model, which is all that a trial takes from their settings.
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { hash } from '../workspace/hash.ts';
import { claudeFolder } from '../workspace/paths.ts';
import { readObject } from '../workspace/records.ts';
import { shellWord } from '../workspace/text.ts';
import type { Save } from './backend.ts';
import { NETWORK } from './environment.ts';

export const VARIABLES = new RegExp(
  [
    '^(ANTHROPIC|AWS|CLOUD_ML|VERTEX|GOOGLE|CLOUDSDK_(CONFIG|CORE|AUTH)|MSI)(_|$)',
    '^(GCLOUD_PROJECT|CLAUDE_CONFIG_DIR|API_TIMEOUT_MS|MAX_THINKING_TOKENS)$',
    '^AZURE_(CLIENT|TENANT|AUTHORITY|FEDERATED|TOKEN|CONFIG|POD|USERNAME|PASSWORD)',
    '^IDENTITY_(ENDPOINT|HEADER|SERVER_THUMBPRINT)$',
    '^DISABLE_(TELEMETRY$|AUTOUPDATER$|ERROR_REPORTING$|PROMPT_CACHING)',
    '^CLAUDE_CODE_(OAUTH_|USE_|SKIP_\\w+_AUTH|CLIENT_|CERT_STORE|PROXY_|ENABLE_PROXY_AUTH_HELPER|API_KEY_HELPER_TTL_MS)',
    '^CLAUDE_CODE_(EFFORT_LEVEL|MAX_OUTPUT_TOKENS|GIT_BASH_PATH)',
    '^CLAUDE_CODE_DISABLE_(NONESSENTIAL_TRAFFIC|EXPERIMENTAL_BETAS|1M_CONTEXT|ADAPTIVE_THINKING)',
  ].join('|'),
);

/** Commands that print or renew a credential. */
const HELPERS = ['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh', 'proxyAuthHelper'];

const isText = (value: unknown): value is string => typeof value === 'string';

/** One invalid value makes Claude Code drop a whole settings file, and a trial's file also holds its sandbox. */
const CHOICES: Record<string, (value: unknown) => boolean> = {
  model: isText,
  effortLevel: (value) => isText(value) && /^(low|medium|high|xhigh)$/.test(value),
  alwaysThinkingEnabled: (value) => typeof value === 'boolean',
};

export interface ClaudeSettings {
  [key: string]: unknown;
  env: Record<string, string>;
  modelOverrides: Record<string, string>;
}

const selectEntries = <T>(record: Record<string, T>, keep: (key: string, value: T) => boolean): Record<string, T> =>
  Object.fromEntries(Object.entries(record).filter(([key, value]) => keep(key, value)));

/** What a `claude` that starts in `dir` reads. A later file outranks an earlier one. */
export function listSettingsFiles(dir: string): string[] {
  return [
    join(claudeFolder(), 'settings.json'),
    join(dir, '.claude/settings.json'),
    join(dir, '.claude/settings.local.json'),
  ];
}

/** An administrator's settings outrank all others, and Claude Code applies them to a trial by itself. */
export const MANAGED_SETTINGS = join(
  process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code',
  'managed-settings.json',
);

export function readSettings(files: string[]): ClaudeSettings {
  const layers = files.map(readObject);
  const mergeTexts = (key: string): Record<string, string> =>
    Object.fromEntries(
      layers.flatMap((layer) => Object.entries(Object(layer[key]))).map(([name, value]) => [name, String(value)]),
    );
  return { ...Object.assign({}, ...layers), env: mergeTexts('env'), modelOverrides: mergeTexts('modelOverrides') };
}

/** The variables under `env` that a trial gets. Certificates count only if they are set before the CLI starts. */
export function selectVariables({ env }: ClaudeSettings): Record<string, string> {
  return selectEntries(env, (name) => name !== 'CLAUDE_CONFIG_DIR' && (VARIABLES.test(name) || NETWORK.test(name)));
}

/** Key files can lie outside the home folder, as in a container. */
export function listKeyFiles(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env)
    .filter(
      ([name]) => VARIABLES.test(name) && /(CREDENTIALS(_FILE)?|TOKEN_FILE|CLIENT_KEY|CERTIFICATE_PATH)$/.test(name),
    )
    .flatMap(([, path = '']) => (isAbsolute(path) && existsSync(path) ? path : []));
}

/** A helper gets the user's folder and all their variables, so that the trial itself needs neither. */
function renderHelper(command: string, dir: string, env: NodeJS.ProcessEnv): string {
  const exports = Object.entries(env)
    .filter(([name]) => /^[a-z_]\w*$/i.test(name))
    .map(([name, value = '']) => `command export ${name}=${shellWord(value)} 2>/dev/null`);
  return [...exports, `cd ${shellWord(dir)} || exit`, command, ''].join('\n');
}

/** For a trial in `cwd`, whose own settings outrank the user's choice of model, as a project's do. */
export function saveAccountSettings(workspace: string, cwd: string, save: Save): object {
  const settings = readSettings(listSettingsFiles(workspace));
  const project = readObject(join(cwd, '.claude/settings.json'));
  const helpers = HELPERS.flatMap((key) => {
    const command = settings[key];
    if (!isText(command) || !command) return [];
    const script = save(`${key}.sh`, renderHelper(command, workspace, { ...process.env, ...settings.env }));
    return [[key, `/bin/sh ${shellWord(script)}`]];
  });
  return {
    ...selectEntries(
      settings,
      (key, value) => Object.hasOwn(CHOICES, key) && CHOICES[key]?.(value) === true && !(key in project),
    ),
    ...Object.fromEntries(helpers),
    modelOverrides: settings.modelOverrides,
    env: selectVariables(settings),
  };
}

/** The user's settings that change a model's answers without changing its name. */
export function listModelSettings(workspace: string, model: string): string[] {
  const { env, modelOverrides, effortLevel, alwaysThinkingEnabled } = readSettings(listSettingsFiles(workspace));
  const variables = { ...process.env, ...env };
  const settings = {
    effort: variables.CLAUDE_CODE_EFFORT_LEVEL ?? effortLevel,
    thinking: variables.MAX_THINKING_TOKENS ?? alwaysThinkingEnabled,
    // An override can hold an account's number, which must not reach committed evidence.
    override: modelOverrides[model] && hash(modelOverrides[model]).slice(0, 8),
  };
  return Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : `${name} ${value}`));
}

/** Set when the user has every subagent run on one model, whatever its file says. With no `model`, that is its parent's. */
export function findForcedModel(workspace: string): { model?: string } | undefined {
  const variables = { ...process.env, ...readSettings(listSettingsFiles(workspace)).env };
  if (!/^(1|true|yes|on)$/i.test(variables.CLAUDE_CODE_SUBAGENT_MODEL_FORCE?.trim() ?? '')) return undefined;
  const model = variables.CLAUDE_CODE_SUBAGENT_MODEL;
  return model && model !== 'inherit' ? { model } : {};
}
