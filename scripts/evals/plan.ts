import type { Cell } from './cells.ts';
import { findPendingCommands } from './grade/command.ts';
import { findPendingRubric } from './grade/rubric.ts';
import { isCurrent, isUsable } from './results/trial.ts';
import type { Run, Spec, TrialContext } from './types.ts';

/** Without a `context`, a trial is run and then graded. With one, only its missing grades are fetched. */
export interface Job {
  cell: Cell;
  context?: TrialContext;
  needsJudge: boolean;
}

function planGrading(cell: Cell, judgeModel: string | undefined): Job[] {
  return cell.contexts.filter(isCurrent).flatMap((context) => {
    const needsJudge = findPendingRubric(context, judgeModel) !== undefined;
    return needsJudge || findPendingCommands(context).length > 0 ? [{ cell, context, needsJudge }] : [];
  });
}

function planTrials(cell: Cell, fresh = false): Job[] {
  const { checks, dimensions } = cell.testCase;
  const needsJudge = dimensions.length > 0 || checks.some(({ kind }) => kind === 'judge');
  const length = fresh ? cell.wanted : Math.max(0, cell.wanted - cell.contexts.filter(isUsable).length);
  return Array.from({ length }, () => ({ cell, needsJudge }));
}

/** Only the work that no stored trial has done. Two variants that are the same are paid for once. */
export function planJobs({ fresh, judgeModel }: Spec, cells: Cell[]): Job[] {
  const planned = new Set<string>();
  return cells.flatMap((cell) => {
    if (cell.wanted === 0 || planned.has(cell.key)) return [];
    planned.add(cell.key);
    return [...planGrading(cell, judgeModel), ...planTrials(cell, fresh)];
  });
}

/** The trials that each cell will have once the jobs are done, and never fewer than it requires. */
export function countPlanned(cells: Cell[], jobs: Job[]): Run['planned'] {
  const coming = new Map<string, number>();
  for (const { cell, context } of jobs) if (!context) coming.set(cell.key, (coming.get(cell.key) ?? 0) + 1);
  return cells.map(({ key, required, contexts }) => ({
    key,
    trials: Math.max(required, contexts.filter(isUsable).length + (coming.get(key) ?? 0)),
  }));
}
