import { join } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import type { Source } from '../formats/source.ts';
import type { Agent } from '../workspace/agent.ts';
import { NOT_APPROVED, readApproval } from '../workspace/evidence.ts';
import { Failure } from '../workspace/failure.ts';
import { hash } from '../workspace/hash.ts';
import { programPath } from '../workspace/records.ts';
import { applySteps } from './apply.ts';
import { presentHash, type Step } from './plan.ts';

/** The first gate holds for `tune` too: no agent file is written without an approved brief. */
export function requireApproved(agent: Agent): void {
  const { state } = readApproval(agent);
  if (state === 'approved') return;
  throw new Failure(
    'no',
    `--apply writes the files of ${agent.name}, but ${NOT_APPROVED[state]}. The user types /build ${agent.name}.`,
  );
}

/** Writes the files that tuning changed, and gives the copies of their earlier text. */
export function applyTuning({ agent, source }: LoadedAgent, tuned: Source): string[] {
  requireApproved(agent);
  const steps = tuned.files.flatMap(({ path, content, executable }): Step[] => {
    const file = join(agent.dir, path);
    const earlier = source.files.find((other) => other.path === path)?.content ?? content;
    if (earlier.equals(content)) return [];
    if (presentHash(file) === hash(earlier)) return [{ action: 'replace', file, content, executable }];
    throw new Failure('no', `${file} was edited during the run, so nothing was applied. Tune it again.`);
  });
  return applySteps(steps, { backups: programPath(agent, 'backups'), roots: [] });
}
