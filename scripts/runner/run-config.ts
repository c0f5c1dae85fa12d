import type { Backend, Turn } from '../backends/backend.ts';
import { BACKEND_NAMES, type BackendName } from '../backends/names.ts';
import { BACKENDS } from '../backends/registry.ts';
import { modelOn } from '../formats/models.ts';
import { isScoped, toList } from '../formats/tools.ts';
import { LOOKUP_SERVER } from '../lookup/names.ts';
import { readGuardedDenials } from '../render/guard.ts';
import { addLookupToRun } from '../render/host-lookup.ts';
import { Failure } from '../workspace/failure.ts';
import type { RunnableAgent } from './catalog.ts';
import { guardScopes, holdDeniedScopes } from './scopes.ts';
import type { Settings } from './settings.ts';

/** Flags of `agentspawn run`, which outrank the front matter. */
export interface Overrides {
  backend?: BackendName;
  model?: string;
}

export interface RunConfig {
  backend: Backend;
  turn: Omit<Turn, 'cwd' | 'env' | 'prompt'>;
  /** What the caller may expect, and will not get. */
  warnings: string[];
}

function chooseBackend({ data: { backend }, hosts }: RunnableAgent, settings: Settings): BackendName {
  if (backend === undefined || backend === null) return settings.backend ?? hosts?.[0] ?? 'claude';
  const name = BACKEND_NAMES.find((candidate) => candidate === String(backend).toLowerCase());
  if (name) return name;
  throw new Failure('usage', `The agent's \`backend\` cannot be "${backend}". Supported: ${BACKEND_NAMES.join(', ')}.`);
}

/** These offer several vendors' models, so an agent that asks for one of them gets the model that it names. */
const WITH_MANY_VENDORS: BackendName[] = ['cursor', 'antigravity', 'command-code'];

function ownModel({ data }: RunnableAgent, name: BackendName): string | undefined {
  // OpenCode knows a model only as `provider/model`.
  if (name === 'opencode') return String(data.model).includes('/') ? String(data.model) : undefined;
  const isChosen = WITH_MANY_VENDORS.includes(name) && data.backend === name && typeof data.model === 'string';
  return isChosen && data.model !== 'inherit' ? String(data.model) : modelOn(name, data.model);
}

/** Only a subagent has these. Its own mode yields to a level that accepts edits. */
function listLostLimits(
  data: RunnableAgent['data'],
  { definition, maxSteps, permission }: RunConfig['turn'],
): string[] {
  const isLost = {
    maxTurns: !definition && !maxSteps,
    isolation: !definition && permission !== 'read-only',
    permissionMode: ['default', 'dontAsk'].includes(String(data.permissionMode)) && permission !== 'read-only',
  };
  return Object.entries(isLost).flatMap(([key, lost]) => (lost && data[key] ? key : []));
}

function selectOnOtherCli({ turn, lookup, native }: RunnableAgent, name: BackendName): RunnableAgent['turn'] {
  return lookup ? addLookupToRun(turn, name, lookup, Boolean(native?.definition)) : turn;
}

/** Any other server could change things. */
function keepLookupServer({ mcpServers, lookupHook }: RunnableAgent['turn']): object | undefined {
  return lookupHook === 'first-task' ? { [LOOKUP_SERVER]: Object(mcpServers)[LOOKUP_SERVER] } : undefined;
}

/** Without the agents that it uses, it would answer as something that no trial has seen. */
function refuseLostAgents({ native }: RunnableAgent, name: BackendName, permission: Turn['permission']): void {
  if (!native?.used) return;
  if (name !== 'claude')
    throw new Failure('usage', `This agent uses others, which it cannot call on ${name}. Run it on claude.`);
  if (permission === 'read-only')
    throw new Failure('usage', 'This agent uses others, which a read-only run cannot call. Run it with safe-edit.');
}

/** Settles on which CLI, with which model and within which limits an agent runs. */
export function configureRun(agent: RunnableAgent, settings: Settings, overrides: Overrides = {}): RunConfig {
  const { data, hosts } = agent;
  const name = overrides.backend ?? chooseBackend(agent, settings);
  const shared = name === (settings.backend ?? 'claude') ? settings : undefined;
  const permission = data.permissionMode === 'plan' ? 'read-only' : settings.permission;
  refuseLostAgents(agent, name, permission);
  const own = (name === 'claude' && agent.native) || selectOnOtherCli(agent, name);
  const mcpServers = permission === 'read-only' ? undefined : own.mcpServers;
  const turn: RunConfig['turn'] = {
    ...own,
    permission,
    mcpServers: mcpServers ?? keepLookupServer(own),
    model: overrides.model ?? ownModel(agent, name) ?? shared?.model,
    effort: own.effort ?? shared?.effort,
    settings: shared?.settingsPath,
  };
  const applied = name === 'claude' ? { mcpServers, hooks: turn.hooks ?? turn.definition?.hooks } : undefined;
  const ignored = (['hooks', 'mcpServers'] as const).filter((key) => data[key] && !applied?.[key]);
  const deny = [...(toList(data.disallowedTools) ?? []), ...readGuardedDenials(data.hooks)].filter(isScoped);
  const { turn: held, warnings } =
    BACKENDS[name].command === 'claude'
      ? { turn: { ...turn, ...guardScopes(turn, deny) }, warnings: [] }
      : holdDeniedScopes(name, turn, deny);
  const refusal = BACKENDS[name].findRefusal?.(held);
  if (refusal) throw new Failure('usage', refusal);
  return {
    backend: BACKENDS[name],
    turn: held,
    warnings: [
      ...BACKENDS[name].cannotEnforce(held),
      ...warnings,
      ...listLostLimits(data, held).map((key) => `The agent's \`${key}: ${data[key]}\` does not hold in this run.`),
      ...ignored.map((key) => `The agent's ${key} are not used in this run.`),
      ...(hosts && !hosts.some((tested) => tested === name)
        ? [`The agent passed its evals on ${hosts.join(' and ')}, not on ${name}.`]
        : []),
    ],
  };
}
