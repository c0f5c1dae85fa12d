import { BACKENDS } from '../../backends/registry.ts';
import type { LoadedAgent } from '../../formats/agent.ts';
import { READ_TOOLS } from '../../formats/tools.ts';
import type { Placement } from '../../render/blueprint.ts';
import { type AgentConfig, configureAgent } from '../../render/config.ts';
import { Failure } from '../../workspace/failure.ts';
import { hashValue } from '../../workspace/hash.ts';
import type { Host } from '../../workspace/hosts.ts';
import type { Harness } from '../harness.ts';
import type { Variant } from '../types.ts';

/** The labels of a validation's variants. The parent is the conversation that should pick the agent. */
export const AGENT = 'agent';
export const BASELINE = 'baseline';
export const PARENT = 'parent';

function refuseClash({ suite, fixture }: LoadedAgent, { files }: AgentConfig): void {
  const taken = new Set([...fixture.files, ...suite.cases.flatMap((testCase) => Object.keys(testCase.files))]);
  const clash = files.find(({ path }) => taken.has(path));
  if (!clash) return;
  throw new Failure(
    'usage',
    `${suite.file}:1: A trial cannot hold both the agent's ${clash.path} and the suite's. Rename the suite's.`,
  );
}

function identify(variant: Omit<Variant, 'identity'>): Variant {
  return { ...variant, identity: hashValue([variant.backend, variant.files, variant.config]).slice(0, 24) };
}

/** A user-level agent is tried as a project's: the two differ only in where their files lie. */
export function configureForTrials(loaded: LoadedAgent, backend: Host, model?: string): AgentConfig {
  const placement: Placement =
    loaded.brief.target === 'standalone' ? { target: 'standalone', outerRules: [] } : { target: 'project' };
  const config = configureAgent(loaded, backend, placement, { model });
  refuseClash(loaded, config);
  return config;
}

export async function createAgentVariant(
  { files, turn }: AgentConfig,
  backend: Host,
  { executor, blobs }: Harness,
): Promise<Variant> {
  const endpoint = await executor.probe(backend, turn.model);
  return identify({ label: AGENT, backend, ...endpoint, files: blobs.addAll(files), config: turn });
}

/** The same model and tools, without the agent's instructions. */
export function createBaselineVariant(agent: Variant, { tools, turn }: AgentConfig): Variant {
  return identify({
    ...agent,
    label: BASELINE,
    files: {},
    config: { model: turn.model, tools, mcpServers: turn.mcpServers },
  });
}

/** It sees only the agent's name, description and tools, so an edit to the prompt keeps its trials. */
export function createParentVariant(agent: Variant, { brief, source }: LoadedAgent, { tools }: AgentConfig): Variant {
  const identity = hashValue([PARENT, brief.name, source.definition.data.description, tools]).slice(0, 24);
  return { ...agent, label: PARENT, identity, model: undefined, config: { tools: ['Agent', ...READ_TOOLS] } };
}

/** What the trials on this back end cannot hold the agent to. */
export function listUnenforced({ source }: LoadedAgent, backend: Host, { tools }: AgentConfig): string[] {
  const unused = backend === 'claude' ? [] : ['hooks', 'mcpServers'].filter((key) => source.definition.data[key]);
  return [
    ...BACKENDS[backend].cannotEnforce({ permission: 'trial', tools }),
    ...unused.map((key) => `The agent's ${key} work only on Claude Code, not on ${backend}.`),
  ];
}
