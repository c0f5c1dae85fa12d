// Other vendors' models behind Claude Code. Nothing of the user's Anthropic account may reach them, or redirect them.
import { join } from 'node:path';
import { claudeFolder, foldersUpFrom, stateFolder } from '../workspace/paths.ts';
import { readObject } from '../workspace/records.ts';
import type { Backend, Event, Fault, Launch, Save, Turn } from './backend.ts';
import { claude } from './claude.ts';
import { listSettingsFiles, readSettings } from './claude-account.ts';
import { selectSharedKey } from './environment.ts';

const PROVIDERS = {
  glm: {
    vendor: 'Z.ai',
    url: 'https://api.z.ai/api/anthropic',
    urlVariable: 'AGENTSPAWN_GLM_BASE_URL',
    keyVariable: 'ANTHROPIC_AUTH_TOKEN',
  },
  kimi: {
    vendor: 'Kimi',
    url: 'https://api.kimi.com/coding/',
    urlVariable: 'AGENTSPAWN_KIMI_BASE_URL',
    keyVariable: 'ANTHROPIC_API_KEY',
  },
};

type Provider = keyof typeof PROVIDERS;

/** All of Claude Code's variables, but for those about privacy and the machine. */
const WITHHELD = /^(ANTHROPIC_|CLAUDE_(?!CODE_(DISABLE_|CERT_STORE|PROXY_|GIT_BASH_PATH|MAX_OUTPUT_TOKENS)))/;

export function selectEndpoint(name: Provider, env: NodeJS.ProcessEnv): string {
  return env[PROVIDERS[name].urlVariable]?.trim() || PROVIDERS[name].url;
}

function checkLogin(name: Provider, env: NodeJS.ProcessEnv): Fault | undefined {
  const refuse = (message: string): Fault => ({ cause: 'login', message });
  if (!env.CLI_API_KEY?.trim()) return refuse(`${name} needs a key, and CLI_API_KEY is not set.`);
  const key = selectSharedKey(name, env);
  if (!key) return refuse(`CLI_API_KEY is for ${env.AGENT_TYPE}, the AGENT_TYPE, so it is not sent to ${name}.`);
  return key.startsWith('sk-ant-')
    ? refuse(`CLI_API_KEY is an Anthropic key, so it is not sent to ${name}.`)
    : undefined;
}

function buildEnvironment(name: Provider, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const withheld = Object.keys(env).filter((variable) => WITHHELD.test(variable));
  return {
    ...Object.fromEntries(withheld.map((variable) => [variable, undefined])),
    // A folder of its own has no stored login, and keeps this provider's conversations.
    CLAUDE_CONFIG_DIR: join(stateFolder(), 'providers', name),
    // Makes Claude Code ignore the endpoint and login of every settings file, an administrator's too.
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1',
    ANTHROPIC_BASE_URL: selectEndpoint(name, env),
    [PROVIDERS[name].keyVariable]: selectSharedKey(name, env),
  };
}

/** The user's limits still apply. So do the project's settings, whose model, key helper and `env` are undone here. */
function buildSettings(cwd: string, env: NodeJS.ProcessEnv): object {
  const { permissions, hooks, sandbox } = readObject(join(claudeFolder(), 'settings.json'));
  const names = Object.keys(readSettings(foldersUpFrom(cwd).flatMap(listSettingsFiles)).env);
  const restored = Object.fromEntries(names.map((name) => [name, env[name] ?? '']));
  return { permissions, hooks, sandbox, model: 'default', apiKeyHelper: '', env: restored };
}

function launch(name: Provider, turn: Turn, save: Save): Launch {
  const env = buildEnvironment(name, turn.env);
  const settings = save('provider.json', JSON.stringify(buildSettings(turn.cwd, { ...turn.env, ...env })));
  const own = claude.launch({ ...turn, settings }, save);
  return { ...own, env: { ...env, ...own.env } };
}

/** Claude Code works out a cost from Anthropic's prices. */
const dropCost = (event: Event): Event =>
  event.type === 'end' ? { ...event, usage: { ...event.usage, costUsd: 0 } } : event;

function createBackend(name: Provider): Backend {
  const { vendor, urlVariable } = PROVIDERS[name];
  return {
    name,
    command: claude.command,
    install: claude.install,
    login: `Set CLI_API_KEY to your ${vendor} key.`,
    variables: new RegExp(`^(CLI_API_KEY|${urlVariable})$`),
    waitsForInput: true,
    retriesLimits: true,
    resumes: true,
    reportsCost: false,
    cumulative: claude.cumulative,
    checkLogin: (env) => checkLogin(name, env),
    launch: (turn, save) => launch(name, turn, save),
    read: (line) => claude.read(line).map(dropCost),
    observes: claude.observes,
    cannotEnforce: claude.cannotEnforce,
    resolveModel: async (model) => model,
    usesDefaultEndpoint: (env) => !env[urlVariable],
  };
}

export const glm = createBackend('glm');
export const kimi = createBackend('kimi');
