// A copy is not masked, so it outlasts the host's record only while there is a reason to read it.
import { existsSync } from 'node:fs';
import type { Agent } from '../../workspace/agent.ts';
import { readMarks } from '../../workspace/user-marks.ts';
import type { CheckedRun, RealRun } from './types.ts';

export const isBroken = ({ gates }: CheckedRun): boolean => gates.some(({ status }) => status === 'failed');

/** A fork and its original begin with the same turn, and each may show what the other lacks, so they stay or go together. */
const nameOrigin = ({ id, turns }: RealRun): string => turns[0]?.key ?? id;

/** `stored` has the copies that `checked` counts as part of another run, too. */
export function findExpired(agent: Agent, stored: RealRun[], checked: CheckedRun[]): (run: RealRun) => boolean {
  const marks = readMarks(agent, 'real');
  const isMarked = ({ run, reply }: CheckedRun): boolean =>
    [reply, ...(run.earlierReplies ?? [])].some((id) => marks.has(id));
  const needed = [
    ...stored.filter(({ file }) => existsSync(file)),
    ...checked.filter((one) => isBroken(one) || isMarked(one)).map(({ run }) => run),
  ];
  const origins = new Set(needed.map(nameOrigin));
  return (run) => !origins.has(nameOrigin(run));
}
