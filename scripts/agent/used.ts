// The agents and skills that a brief's `uses` names, and those that they use in turn.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Examples, readExamples, replacePractice } from '../dataset/examples.ts';
import { type Brief, type Reference, readBrief } from '../formats/brief.ts';
import type { Loaded } from '../formats/finding.ts';
import { type Mocks, readMocks } from '../formats/mocks.ts';
import { readPluginName } from '../formats/plugin.ts';
import type { ShippedAgent } from '../formats/snapshot.ts';
import { readSource, type Source } from '../formats/source.ts';
import { type Agent, agentAt, BRIEF, listUsedAgents } from '../workspace/agent.ts';

/** All that a caller's trials get of it. Its suite stays out, but for the mocks. */
export interface UsedAgent {
  agent: Agent;
  brief: Brief;
  references: Reference[];
  source: Source;
  suite: { mocks?: Mocks };
  /** Only with `lookup`. */
  examples?: Examples;
  /** The name of the plugin that it is in. */
  plugin?: string;
}

function readSuiteMocks(agent: Agent): Required<Loaded<UsedAgent['suite']>> {
  const { value: mocks, findings } = readMocks(agent);
  return { value: Object.keys(mocks).length > 0 ? { mocks } : {}, findings };
}

function loadUsedAgent(agent: Agent): Loaded<UsedAgent> {
  const { value: brief, references, findings } = readBrief(agent);
  const source = readSource(agent);
  const { value: suite, findings: ofMocks } = readSuiteMocks(agent);
  const examples = brief?.lookup ? readExamples(agent) : undefined;
  const { value: plugin, findings: ofPlugin } = readPluginName(agent, brief?.plugin);
  return {
    value: brief &&
      source.value && { agent, brief, references, source: source.value, suite, examples: examples?.value, plugin },
    findings: [...findings, ...source.findings, ...ofMocks, ...ofPlugin, ...(examples?.findings ?? [])],
  };
}

/** Their warnings are left to their own lint, and an unknown name to the lint of the brief that has it. */
export function loadUsedAgents(caller: Agent): Required<Loaded<UsedAgent[]>> {
  const loaded = listUsedAgents(caller)
    .filter(({ dir }) => existsSync(join(dir, BRIEF)))
    .map(loadUsedAgent);
  return {
    value: loaded.flatMap(({ value }) => value ?? []),
    findings: loaded.flatMap(({ findings }) => findings).filter(({ severity }) => severity === 'error'),
  };
}

/** One of them as it was earlier. Its mocks and held-out rows stay today's, as the caller's do. */
export function restoreUsedAgent({ workspace }: Agent, { brief, source, practice }: ShippedAgent): UsedAgent {
  const agent = agentAt(workspace, brief.name);
  const today = brief.lookup ? readExamples(agent).value : undefined;
  const examples = today && practice ? replacePractice(today, practice) : today;
  return {
    agent,
    brief,
    references: readBrief(agent).references,
    source,
    suite: readSuiteMocks(agent).value,
    examples,
    plugin: readPluginName(agent, brief.plugin).value,
  };
}
