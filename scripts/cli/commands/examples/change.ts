import { countRows } from '../../../dataset/counts.ts';
import { suggestGoal } from '../../../dataset/examples.ts';
import { readPractisedInputs } from '../../../dataset/practised.ts';
import type { Split } from '../../../dataset/split.ts';
import { readSplit, writeSplit } from '../../../dataset/store.ts';
import { readBrief } from '../../../formats/brief.ts';
import { readSuite } from '../../../formats/suite.ts';
import { describeNextSteps, describeSides, describeWeaknesses, isLarge } from '../../../report/examples.ts';
import { describeLastReadable } from '../../../report/mining.ts';
import { type Agent, PRACTICE_FILES } from '../../../workspace/agent.ts';
import { withLock } from '../../../workspace/lock.ts';
import { programPath } from '../../../workspace/records.ts';
import { type Answer, note } from '../../answer.ts';

/** What one use of the command does to the examples. */
export interface ExamplesChange {
  split: Split;
  summary: string;
  rows: number;
  duplicates?: number;
  warnings: string[];
  /** More keys for `--json`. */
  json?: object;
}

export const showWarnings = (warnings: string[]): string[] => warnings.map((warning) => `Warning: ${warning}`);

function report(agent: Agent, { split, summary, rows, duplicates = 0, warnings: found, json }: ExamplesChange): Answer {
  const template = readSuite(agent).value?.examples;
  const counts = countRows(split, readPractisedInputs(agent, undefined), template);
  const warnings = [...found, ...describeWeaknesses(split, counts)];
  const goal = readBrief(agent).value?.goal;
  const has = { section: Boolean(template), goal: goal !== undefined };
  const lastReadable = split.history?.lastReadable;
  const totals = [
    summary,
    ...describeSides(counts, goal ?? suggestGoal(split), isLarge(split) ? agent.name : undefined),
    ...(split.files ? [`The practice rows' files are in ${PRACTICE_FILES}. Claude must not open the originals.`] : []),
    ...(lastReadable ? [describeLastReadable(lastReadable)] : []),
    ...showWarnings(warnings),
  ];
  const { practice, heldOut, practiceCounted, heldOutCounted } = counts;
  return {
    json: {
      rows,
      columns: split.columns,
      practice,
      heldOut,
      practiceCounted,
      heldOutCounted,
      duplicates,
      warnings,
      lastReadable,
      ...json,
    },
    text: [totals.join('\n'), ...describeNextSteps(split, has)].join('\n\n'),
  };
}

export function update(
  agent: Agent,
  makeChange: (old: Split | undefined) => ExamplesChange | Promise<ExamplesChange>,
): Promise<Answer> {
  const work = async (): Promise<Answer> => {
    const old = readSplit(agent);
    const change = await makeChange(old);
    return report(agent, { ...change, warnings: [...change.warnings, ...writeSplit(agent, old, change.split)] });
  };
  const onWait = (): void => note(`Another command is working on ${agent.name}. Waiting for it.`);
  return withLock(programPath(agent, 'validate.lock'), work, { onWait });
}
