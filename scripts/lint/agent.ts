import type { Loaded } from '../formats/finding.ts';
import { readSource } from '../formats/source.ts';
import type { Agent } from '../workspace/agent.ts';
import { lintDesign } from './design.ts';
import { type Built, lintSource } from './source.ts';
import { lintSubagent } from './subagent.ts';

export type { Built };

/** Brief, suite and source together. */
export function lintAgent(agent: Agent): Loaded<Built> {
  const design = lintDesign(agent);
  const source = readSource(agent);
  const findings = [...design.findings, ...source.findings];
  if (!source.value) return { findings };
  if (!design.value) return { findings: [...findings, ...lintSubagent(source.value.definition)] };
  const built = { ...design.value, agent, source: source.value };
  return { value: built, findings: [...findings, ...lintSource(built)] };
}
