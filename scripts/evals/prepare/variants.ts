import type { LoadedAgent } from '../../agent/load.ts';
import { findForcedModel } from '../../backends/claude-account.ts';
import { BACKENDS } from '../../backends/registry.ts';
import { listKnownLabels } from '../../dataset/rows.ts';
import { requireValid } from '../../formats/finding.ts';
import { readPluginName } from '../../formats/plugin.ts';
import { READ_TOOLS } from '../../formats/tools.ts';
import { lintRowsReadable } from '../../lint/readable.ts';
import { LOOKUP_FILES } from '../../lookup/types.ts';
import { describeAbsentServers, readSessionServers, withStandIns } from '../../mocks/servers.ts';
import { nameUsedSubagents, type Placement, planLayout } from '../../render/blueprint.ts';
import { guardFiles, resolveHooks } from '../../render/claude.ts';
import { type AgentConfig, configureAgent } from '../../render/config.ts';
import { listTrialTools, listUnenforcedLimits } from '../../render/unenforced.ts';
import { Failure } from '../../workspace/failure.ts';
import { findForm } from '../../workspace/forms.ts';
import { hashValue } from '../../workspace/hash.ts';
import type { Host } from '../../workspace/hosts.ts';
import { bullets } from '../../workspace/text.ts';
import type { Dependencies } from '../dependencies.ts';
import type { Variant } from '../types.ts';
import { describeJsonAnswer } from './answer-format.ts';
import { withOlderGuard } from './older-guard.ts';
import { addUsed, addUsedToIdentity } from './used.ts';

function refuseClash({ suite, fixture }: LoadedAgent, { files }: AgentConfig): void {
  const taken = new Set([...fixture.files, ...suite.cases.flatMap((testCase) => Object.keys(testCase.files))]);
  const clash = files.find(({ path }) => taken.has(path));
  if (!clash) return;
  throw new Failure(
    'usage',
    `${suite.file}:1: A trial cannot contain both the agent's ${clash.path} and the suite's. Rename the suite's.`,
  );
}

interface TrialConfig extends AgentConfig {
  /** What its identity is computed from. */
  hashed: Pick<AgentConfig, 'files' | 'turn'>;
  /** The brief's `lookup`. It is stored with the rows, but is a part of the agent. */
  rowsShown?: number;
}

function identify(
  variant: Omit<Variant, 'identity'>,
  { files, config }: Pick<Variant, 'files' | 'config'> = variant,
): Variant {
  return { ...variant, identity: hashValue([variant.backend, files, config]).slice(0, 24) };
}

function connectServers(config: Variant['config'], loaded: LoadedAgent): Variant['config'] {
  const servers = readSessionServers(loaded);
  return Object.keys(servers).length > 0 ? { ...config, mcpServers: { ...config.mcpServers, ...servers } } : config;
}

/** A user-level agent is tried as a project's: the two differ only in where their files lie. */
function placeForTrials({ agent, brief }: LoadedAgent, backend: Host): Placement {
  if (findForm(brief).ownsFolder) return { target: 'standalone', outerRules: [] };
  if (brief.plugin === undefined || backend !== 'claude') return { target: 'project', isTrial: true };
  return { target: 'plugin', plugin: requireValid(readPluginName(agent, brief.plugin)), isTrial: true };
}

export function configureForTrials(loaded: LoadedAgent, backend: Host, model?: string): TrialConfig {
  const placement = placeForTrials(loaded, backend);
  if (loaded.used?.length && backend !== 'claude')
    throw new Failure(
      'usage',
      `${loaded.brief.name} uses other agents, which a trial can call only on claude. Leave out --backend.`,
    );
  const config = configureAgent(withStandIns(loaded), backend, placement, { model });
  // `--backend` may name a host that the brief does not, and that lint therefore did not ask about.
  requireValid({ value: loaded, findings: lintRowsReadable(loaded, [backend], { file: loaded.suite.file, line: 1 }) });
  const turn =
    backend === 'claude'
      ? connectServers(config.turn, loaded)
      : { ...config.turn, tools: listTrialTools(loaded, backend) };
  const { network } = loaded.suite;
  const trial = { ...config, turn: network ? { ...turn, network } : turn };
  const whole = addUsed(trial, loaded);
  refuseClash(loaded, whole);
  return { ...whole, rowsShown: loaded.brief.lookup, hashed: addUsedToIdentity(withOlderGuard(trial, loaded), loaded) };
}

export async function createAgentVariant(
  { files, turn, skill, companions, lookup, rowsShown, hashed }: TrialConfig,
  backend: Host,
  { executor, blobs }: Dependencies,
): Promise<Variant> {
  const endpoint = await executor.probe(backend, turn);
  const variant: Omit<Variant, 'identity'> = {
    label: 'agent',
    role: 'agent',
    backend,
    ...endpoint,
    files: blobs.addAll(files),
    config: turn,
    ...(skill && { skill }),
    ...(companions && { companions }),
    ...(lookup && { lookup }),
  };
  const own = identify(variant, { files: blobs.addAll(hashed.files), config: hashed.turn });
  if (!lookup) return own;
  const data = Object.values(LOOKUP_FILES).map((name) => `${lookup}/${name}`);
  const others = blobs.addAll(hashed.files.filter(({ path }) => !data.includes(path)));
  return { ...own, identityWithoutRows: hashValue([backend, others, hashed.turn, rowsShown]).slice(0, 24) };
}

/** The suite's `## Baseline`, or else the brief's summary with the form of the answer. */
function writeBaselinePrompt({ suite, brief, examples }: LoadedAgent): string {
  const labels = examples ? listKnownLabels(examples) : [];
  const json = suite.examples && describeJsonAnswer(suite.examples, examples);
  if (json) return `${suite.baseline ?? `${brief.summary}\n\n${json}`}\n`;
  const choices =
    labels.length > 0 ? `\n\nAnswer with exactly one of these labels, and nothing else:\n\n${bullets(labels)}` : '';
  return `${suite.baseline ?? brief.summary + choices}\n`;
}

/** A baseline with these files and options, and with the agents that the agent uses. */
function toBaseline(
  variant: Omit<Variant, 'config'>,
  own: TrialConfig['hashed'],
  loaded: LoadedAgent,
  blobs: Dependencies['blobs'],
): Variant {
  const { files, turn } = addUsed(own, loaded);
  const hashed = addUsedToIdentity(own, loaded);
  return identify(
    { ...variant, label: 'baseline', role: 'baseline', files: blobs.addAll(files), config: turn },
    { files: blobs.addAll(hashed.files), config: hashed.turn },
  );
}

/** The same conversation without the skill or instruction file. Only the suite's `## Baseline` tells it the job. */
function removeOwnFiles(agent: Variant, loaded: LoadedAgent, { blobs }: Dependencies): Variant {
  const { brief, suite } = loaded;
  const { skill: _, lookup: __, companions: ___, config: own, ...variant } = agent;
  const config = own.used ? configureForTrials({ ...loaded, used: undefined }, agent.backend, own.model).turn : own;
  const told = suite.baseline ? { instructions: `${suite.baseline}\n` } : {};
  // A skill's turn has hooks only for its lookup.
  const { hooks: _hooks, lookupHook: _hook, hostLookup: _host, pluginDir: _plugin, ...plain } = config;
  const { isHostFile } = findForm(brief);
  const kind: Pick<Variant, 'plain'> = suite.baseline
    ? {}
    : { plain: isHostFile ? 'without-instructions' : 'as-it-comes' };
  return toBaseline({ ...variant, ...kind }, { files: [], turn: { ...plain, ...told } }, loaded, blobs);
}

/** The agent with nothing left but its tools, its servers and this prompt. */
function keepPermissions(loaded: LoadedAgent, tools: string[], body: string): LoadedAgent {
  const { brief, source } = loaded;
  const { mcpServers, disallowedTools } = source.definition.data;
  const data = { name: brief.name, description: brief.summary, tools, mcpServers, disallowedTools };
  const definition = { ...source.definition, data, body };
  return { ...loaded, brief: { ...brief, lookup: undefined }, source: { definition, skills: [], files: [] } };
}

/** An ordinary conversation, which reads the repository's own instructions. It has the agent's model and limits. */
function createPlainVariant(agent: Variant, loaded: LoadedAgent, granted: string[], { blobs }: Dependencies): Variant {
  const { backend, config: own } = agent;
  const bare = keepPermissions(loaded, granted, '');
  const { tools, mcpServers, network } = configureForTrials({ ...bare, used: undefined }, backend, own.model).turn;
  const layout = planLayout(loaded.brief.name, { target: 'project', isTrial: true });
  const isGuarded = backend === 'claude';
  const effort = own.definition?.effort ?? own.effort;
  const config = {
    model: isModelForced(loaded, agent) ? agent.modelName : own.model,
    tools,
    mcpServers,
    network,
    effort: effort ? String(effort) : undefined,
    maxSteps: Number(own.definition?.maxTurns) || undefined,
    hooks: isGuarded ? resolveHooks(bare, layout, nameUsedSubagents(bare)) : undefined,
  };
  const files = isGuarded ? guardFiles(bare, layout) : [];
  const { lookup: _, identityWithoutRows: __, ...rest } = agent;
  return toBaseline({ ...rest, plain: 'as-it-comes' }, { files, turn: config }, loaded, blobs);
}

/** An agent of the same kind, model and tools, with a short prompt that only tells it the job, or else the plain CLI. */
export function createBaselineVariant(
  agent: Variant,
  loaded: LoadedAgent,
  { tools }: AgentConfig,
  dependencies: Dependencies,
): Variant {
  if (findForm(loaded.brief).joinsConversation) return removeOwnFiles(agent, loaded, dependencies);
  if (loaded.suite.hasPlainBaseline) return createPlainVariant(agent, loaded, tools, dependencies);
  const { blobs } = dependencies;
  const prompted = keepPermissions(loaded, tools, writeBaselinePrompt(loaded));
  const { files, turn, hashed } = configureForTrials(prompted, agent.backend, agent.config.model);
  return identify(
    { ...agent, label: 'baseline', role: 'baseline', lookup: undefined, files: blobs.addAll(files), config: turn },
    { files: blobs.addAll(hashed.files), config: hashed.turn },
  );
}

/** It sees only the agent's name, description and tools, so an edit to the prompt keeps its trials. */
export function createParentVariant(agent: Variant, loaded: LoadedAgent, { tools }: AgentConfig): Variant {
  const { brief, source } = loaded;
  // It is offered those that the agent uses as well, and may pick one of them.
  const rivals = (loaded.used ?? []).map((used) => [used.brief.name, used.source.definition.data.description]);
  if (agent.skill) {
    const identity = hashValue(['parent', agent.backend, source.definition.data, agent.config, ...rivals]).slice(0, 24);
    return { ...agent, label: 'parent', role: 'parent', identity };
  }
  const { agent: name = brief.name, pluginDir } = agent.config;
  const identity = hashValue(['parent', name, source.definition.data.description, tools, ...rivals]).slice(0, 24);
  return {
    ...agent,
    label: 'parent',
    role: 'parent',
    identity,
    modelName: undefined,
    model: undefined,
    config: connectServers({ tools: ['Agent', ...READ_TOOLS], ...(pluginDir && { pluginDir }) }, loaded),
  };
}

/** What this back end cannot hold the agent to, and how its trials differ from real use. */
export function listUnenforced(loaded: LoadedAgent, backend: Host): string[] {
  return [
    ...listUnenforcedLimits(loaded, [backend]).map(({ message }) => message),
    ...BACKENDS[backend].cannotEnforce({ permission: 'trial' }),
    ...describeAbsentServers(loaded, backend),
  ];
}

/** Whether the user's settings overrule the model that the agent asks for. */
export function isModelForced({ agent }: LoadedAgent, { config }: Variant): boolean {
  return Boolean(config.definition && findForcedModel(agent.workspace));
}
