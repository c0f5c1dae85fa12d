import type { LoadedAgent } from '../agent/load.ts';
import { type FileFinding, isError, requireValid } from '../formats/finding.ts';
import type { Agent } from '../workspace/agent.ts';
import { readApproval, readImport } from '../workspace/evidence.ts';
import { lintAgent } from './agent.ts';
import { isExcused } from './newer-rules.ts';

const DOUBTFUL_RULES = ['loose-label', 'starts-after-exam'];

/** What an imported agent may still get wrong about its brief, while it is measured as it is today. */
const UNMET_PLANS = ['reference', 'tools', 'model', 'skill', 'missing-skill', 'missing-file'];

export interface Runnable {
  loaded: LoadedAgent;
  /** Unmet plans and an overlong prompt do not stop a measurement. `deliver` lets none of them pass. */
  tolerated: FileFinding[];
}

export function requireRunnable(agent: Agent): Runnable {
  const { value, findings } = lintAgent(agent);
  const isAsImported = readImport(agent) && readApproval(agent).state === 'missing';
  const rules = ['line-budget', ...(isAsImported ? UNMET_PLANS : [])];
  const tolerated = findings.filter((finding) => isError(finding) && rules.includes(finding.rule));
  const loaded = requireValid({ value, findings: findings.filter((finding) => !tolerated.includes(finding)) });
  const doubts = findings.filter((finding) => isExcused(finding) || DOUBTFUL_RULES.includes(finding.rule));
  return { loaded: { ...loaded, doubts }, tolerated };
}
