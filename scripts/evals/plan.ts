import type { Cell } from './cells.ts';
import type { Grader } from './grade/grader.ts';
import { countDoneTrials } from './policy/cases.ts';
import { isCurrent } from './policy/grades.ts';
import { isUsable } from './policy/trials.ts';
import type { Case, Run, Spec, TrialContext } from './types.ts';

/** Without a `context`, a trial is run and then graded. With one, only its missing grades are fetched. */
export interface Job {
  cell: Cell;
  context?: TrialContext;
  needsJudge: boolean;
}

export function isJudged({ checks, dimensions }: Case): boolean {
  return dimensions.length > 0 || checks.some(({ kind }) => kind === 'judge');
}

function planGrading(cell: Cell, graders: Grader[], judgeModel: string | undefined): Job[] {
  return cell.contexts.filter(isCurrent).flatMap((context) => {
    const due = graders.filter((grader) => grader.cost !== 'none' && grader.hasWork(context, judgeModel));
    return due.length > 0 ? [{ cell, context, needsJudge: due.some(({ cost }) => cost === 'model') }] : [];
  });
}

function planTrials(cell: Cell, fresh = false): Job[] {
  const done = fresh ? 0 : countDoneTrials(cell.testCase, cell.contexts);
  return Array.from({ length: Math.max(0, cell.wanted - done) }, () => ({ cell, needsJudge: isJudged(cell.testCase) }));
}

/** Only the work that no stored trial has done. Two variants that are the same are paid for once. */
export function planJobs(
  { fresh, judgeModel }: Pick<Spec, 'fresh' | 'judgeModel'>,
  cells: Cell[],
  graders: Grader[],
): Job[] {
  const planned = new Set<string>();
  return cells.flatMap((cell) => {
    if (cell.wanted === 0 || planned.has(cell.key)) return [];
    planned.add(cell.key);
    return [...planGrading(cell, graders, judgeModel), ...planTrials(cell, fresh)];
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
