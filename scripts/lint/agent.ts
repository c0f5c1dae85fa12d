import { findMissingSources } from '../agent/judge-sources.ts';
import { type LoadedAgent, loadAgent } from '../agent/load.ts';
import type { Loaded } from '../formats/finding.ts';
import { readSource } from '../formats/source.ts';
import type { Agent } from '../workspace/agent.ts';
import { lintNewDesign } from './design.ts';
import { excuseNewerRules } from './newer-rules.ts';
import { lintDefinition, lintSource } from './source.ts';

/** Brief, suite and source together. Without a design, the source still gets the rules that need none. */
export function lintAgent(agent: Agent): Loaded<LoadedAgent> {
  const source = readSource(agent);
  const { value, findings } = loadAgent(agent, lintNewDesign(agent), source);
  if (value)
    return excuseNewerRules(agent, {
      value,
      findings: [...findings, ...findMissingSources(value), ...lintSource(value)],
    });
  return { findings: [...findings, ...(source.value ? lintDefinition(source.value) : [])] };
}
