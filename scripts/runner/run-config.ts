import type { Backend, Turn } from '../backends/backend.ts';
import { BACKENDS } from '../backends/registry.ts';
import { modelOn } from '../formats/models.ts';
import { Failure } from '../workspace/failure.ts';
import { HOSTS, type Host } from '../workspace/hosts.ts';
import type { RunnableAgent } from './catalog.ts';
import type { Settings } from './settings.ts';

/** Flags of `agentspawn run`, which outrank the front matter. */
export interface Overrides {
  backend?: Host;
  model?: string;
}

export interface RunConfig {
  backend: Backend;
  turn: Omit<Turn, 'cwd' | 'env' | 'prompt'>;
  /** What the caller may expect, and will not get. */
  warnings: string[];
}

function chooseHost({ data: { backend }, hosts }: RunnableAgent, settings: Settings): Host {
  if (backend === undefined || backend === null) return settings.backend ?? hosts?.[0] ?? 'claude';
  const host = HOSTS.find((candidate) => candidate === String(backend).toLowerCase());
  if (host) return host;
  throw new Failure('usage', `The agent's \`backend\` cannot be "${backend}". Supported: ${HOSTS.join(', ')}.`);
}

/** Cursor offers several vendors' models, so an agent that asks for Cursor gets the model that it names. */
function ownModel({ data }: RunnableAgent, host: Host): string | undefined {
  const isCursorsOwn = host === 'cursor' && data.backend === 'cursor' && typeof data.model === 'string';
  return isCursorsOwn && data.model !== 'inherit' ? String(data.model) : modelOn(host, data.model);
}

/** Settles on which CLI, with which model and within which limits an agent runs. */
export function configureRun(agent: RunnableAgent, settings: Settings, overrides: Overrides = {}): RunConfig {
  const { data, hosts } = agent;
  const host = overrides.backend ?? chooseHost(agent, settings);
  const shared = host === (settings.backend ?? 'claude') ? settings : undefined;
  const permission = data.permissionMode === 'plan' ? 'read-only' : settings.permission;
  const own = (host === 'claude' && agent.native) || agent.turn;
  const turn: RunConfig['turn'] = {
    ...own,
    permission,
    mcpServers: permission === 'read-only' ? undefined : own.mcpServers,
    model: overrides.model ?? ownModel(agent, host) ?? shared?.model,
    effort: own.effort ?? shared?.effort,
    settings: shared?.settingsPath,
  };
  const applied = host === 'claude' ? { ...turn, hooks: turn.hooks ?? turn.definition?.hooks } : undefined;
  const ignored = (['hooks', 'mcpServers'] as const).filter((key) => data[key] && !applied?.[key]);
  return {
    backend: BACKENDS[host],
    turn,
    warnings: [
      ...BACKENDS[host].cannotEnforce(applied ?? turn),
      ...ignored.map((key) => `The agent's ${key} are not used in this run.`),
      ...(hosts && !hosts.includes(host)
        ? [`The agent passed its evals on ${hosts.join(' and ')}, not on ${host}.`]
        : []),
    ],
  };
}
