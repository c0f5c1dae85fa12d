import { existsSync } from 'node:fs';
import { PERMISSIONS, type Permission } from '../backends/backend.ts';
import { BACKEND_NAMES, type BackendName } from '../backends/names.ts';
import { Failure } from '../workspace/failure.ts';
import { currentFolder } from '../workspace/invocation.ts';
import { currentWorkspace, resolveFrom } from '../workspace/paths.ts';

/** A timer overflows past this. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

const TAKING_SETTINGS: BackendName[] = ['claude', 'codex', 'cursor'];

/** How agents are run. `model`, `effort` and `settingsPath` are meant for `backend`, and go to no other. */
export interface Settings {
  workspace: string;
  /** Absent: the workspace's delivered agents. */
  agentsDir?: string;
  /** For an agent that names none. */
  backend?: BackendName;
  permission: Permission;
  model?: string;
  effort?: string;
  settingsPath?: string;
  timeoutMs: number;
  concurrency: number;
  sessions: { enabled: boolean; dir: string; retentionDays: number };
}

export function readChoice<T extends string>(
  env: NodeJS.ProcessEnv,
  name: string,
  choices: readonly T[],
): T | undefined {
  const value = env[name]?.trim();
  if (!value || choices.includes(value as T)) return (value as T) || undefined;
  throw new Failure('usage', `${name} cannot be "${value}". Supported: ${choices.join(', ')}.`);
}

function positive(text: string | undefined): number | undefined {
  const value = Number(text);
  return Number.isInteger(value) && value > 0 ? value : undefined;
}

function existingPath(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const path = env[name] ? resolveFrom(currentFolder(), env[name]) : undefined;
  if (!path || existsSync(path)) return path;
  throw new Failure('usage', `${name} is ${path}, which does not exist. Create it, or fix the path.`);
}

/** The names and defaults are those of sub-agents-mcp, so that its users need change only the command. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const agentsDir = existingPath(env, 'AGENTS_DIR');
  const backend = readChoice(env, 'AGENT_TYPE', BACKEND_NAMES) ?? (agentsDir ? 'cursor' : undefined);
  const effort = env.AGENT_EFFORT?.trim() || undefined;
  if (effort && (backend === 'cursor' || backend === 'gemini'))
    throw new Failure(
      'usage',
      `${backend} has no setting for effort. Remove AGENT_EFFORT, or choose another AGENT_TYPE.`,
    );
  return {
    workspace: existingPath(env, 'AGENTSPAWN_WORKSPACE') ?? currentWorkspace(),
    agentsDir,
    backend,
    permission: readChoice(env, 'AGENT_PERMISSION', PERMISSIONS) ?? 'safe-edit',
    model: env.AGENT_MODEL?.trim() || undefined,
    effort,
    settingsPath: TAKING_SETTINGS.includes(backend ?? 'claude') ? existingPath(env, 'AGENTS_SETTINGS_PATH') : undefined,
    timeoutMs: Math.min(positive(env.EXECUTION_TIMEOUT_MS) ?? 300_000, LONGEST_TIMEOUT_MS),
    concurrency: positive(env.AGENT_CONCURRENCY) ?? 4,
    sessions: {
      enabled: env.SESSION_ENABLED === 'true',
      dir: resolveFrom(currentFolder(), env.SESSION_DIR || '.mcp-sessions'),
      retentionDays: positive(env.SESSION_RETENTION_DAYS) ?? 1,
    },
  };
}

/** For `run`, whose options outrank the environment. `timeout` is in seconds. */
export function readRunSettings({ permission, timeout }: { permission?: Permission; timeout?: number }): Settings {
  const settings = readSettings(process.env);
  return {
    ...settings,
    permission: permission ?? settings.permission,
    timeoutMs: timeout ? timeout * 1000 : settings.timeoutMs,
  };
}
