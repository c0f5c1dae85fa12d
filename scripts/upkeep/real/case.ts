// A run that the user marked bad, as a regression case.
import { existsSync } from 'node:fs';
import { readExamples } from '../../dataset/examples.ts';
import { RowFinder } from '../../dataset/seen/row-finder.ts';
import { requireValid } from '../../formats/finding.ts';
import { readSuite } from '../../formats/suite.ts';
import type { Agent } from '../../workspace/agent.ts';
import { Failure } from '../../workspace/failure.ts';
import { addCase } from '../regression.ts';
import type { Mask } from '../secrets.ts';
import { recoverStartingPoint, type StartGap } from '../starting-point.ts';
import type { CheckedRun } from './types.ts';

export interface MadeCase {
  id: string;
  masks: Mask[];
  gaps: StartGap[];
}

/** Gates apply to every case anyway, so a run that broke one needs only a check that silence fails. */
const ANSWERS = 'reply matches `\\S`';

export const nameCase = ({ reply }: CheckedRun): string => `real-${reply.slice(1, 9)}`;

/** The note becomes the check. Nothing is added if the suite has the case already. */
export async function makeRealCase(agent: Agent, checked: CheckedRun, note: string): Promise<MadeCase | undefined> {
  const { run, gates } = checked;
  const id = nameCase(checked);
  if (requireValid(readSuite(agent)).cases.some((other) => other.id === id)) return undefined;
  const brokenAt = gates.flatMap(({ failures }) => failures.map(({ turn }) => turn));
  if (!note && brokenAt.length === 0)
    throw new Failure('usage', 'Write a note that says what was wrong, since that becomes the check. Then try again.');
  const turns = note ? run.turns : run.turns.slice(0, Math.max(...brokenAt));
  const examples = readExamples(agent).value;
  const said = [...turns.flatMap(({ prompt, reply }) => [prompt, reply]), note].join('\n');
  if (examples?.heldOut.length && new RowFinder(examples).holdsRows(said))
    throw new Failure(
      'usage',
      'This conversation holds a row of the exam, which must stay out of the suite. Choose another.',
    );

  const { host, file, cwd, branch, parent, end } = run;
  const record = parent?.file ?? file;
  const occasion = {
    start: turns[0]?.at ?? 0,
    end: run.turns[turns.length]?.at ?? end,
    cwd,
    branch,
    agentId: parent?.agentId,
  };
  const start = recoverStartingPoint(agent, host === 'claude' && existsSync(record) ? record : undefined, occasion);
  const complaint = `judge: The agent gives no cause for this complaint, which a user made about an earlier answer: ${note}`;
  const checks = note ? [ANSWERS, complaint] : [ANSWERS];
  const { masks } = await addCase(agent, { prompts: turns.map(({ prompt }) => prompt), checks, start }, id);
  return { id, masks, gaps: start.gaps };
}
