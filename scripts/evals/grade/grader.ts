import type { Scheduler } from '../../backends/scheduler.ts';
import type { Executor } from '../run/executor.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { ProofStore } from '../store/proofs.ts';
import type { Grade, TrialContext } from '../types.ts';

/** What running a trial, or grading one, may use. */
export interface Services {
  executor: Executor;
  scheduler: Scheduler;
  blobs: BlobStore;
  proofs: ProofStore;
  judgeModel?: string;
}

/** Code, a command, the judge or a caller's own function. */
export interface Grader<Needs = Services> {
  /** One that costs nothing also grades while a run is only being planned. */
  cost: 'none' | 'command' | 'model';
  hasWork(context: TrialContext, judgeModel?: string): boolean;
  /** The next grades that the trial lacks. It is called again while it has work and gives a grade. */
  grade(context: TrialContext, services: Needs): Grade[] | Promise<Grade[]>;
}

/** Adds to each trial the grades that it lacks. `onGrades` gets each batch at once, so that a kill loses none. */
export async function gradeTrials<Needs extends Pick<Services, 'judgeModel'>>(
  contexts: TrialContext[],
  graders: Grader<Needs>[],
  services: Needs,
  onGrades?: (context: TrialContext, grades: Grade[]) => void,
): Promise<void> {
  for (const context of contexts) {
    for (const grader of graders) {
      while (grader.hasWork(context, services.judgeModel)) {
        const grades = await grader.grade(context, services);
        if (grades.length === 0) break;
        onGrades?.(context, grades);
        context.grades.push(...grades);
      }
    }
  }
}
