// One round of work: trials are run, stored and graded.
import { TrialError } from '../../backends/scheduler.ts';
import { errorMessage } from '../../workspace/failure.ts';
import type { Cell, Store } from '../cells.ts';
import { type Grader, gradeTrials, type Services } from '../grade/grader.ts';
import { requireProof } from '../grade/proof.ts';
import type { Job } from '../plan.ts';
import { summariseTrial, type TrialResult } from '../policy/trials.ts';
import type { Run, TrialContext } from '../types.ts';
import { findAlike } from './alike.ts';
import type { Sharing } from './executor.ts';
import type { FailedTries } from './failed-tries.ts';
import { runTrial } from './trial.ts';

export interface Finished {
  job: Job;
  status: TrialResult['status'];
  error?: string;
}

export interface Worker extends Services {
  store: Store;
  graders: Grader[];
  failedTries: FailedTries;
  sharing?: Sharing;
  onFinished?(finished: Finished): void;
}

function grade(context: TrialContext, graders: Grader[], worker: Worker): Promise<void> {
  return gradeTrials([context], graders, worker, ({ trial }, grades) => worker.store.saveGrades(trial, grades));
}

/** Every try is kept and graded, so that what it did before an error still counts. */
async function tryTrial(cell: Cell, worker: Worker): Promise<TrialContext> {
  const { store, graders } = worker;
  const trial = await runTrial(cell, worker, (draft) => store.saveDraft(draft), worker.sharing);
  store.saveTrial(trial);
  const context = { variant: cell.variant, testCase: cell.testCase, trial, grades: [] };
  cell.contexts.push(context);
  await grade(
    context,
    graders.filter(({ cost }) => cost === 'none'),
    worker,
  );
  if (trial.error) throw new TrialError(trial.error);
  worker.failedTries.confirm(cell.variant);
  return context;
}

async function performJob({ cell, context }: Job, worker: Worker): Promise<TrialResult['status']> {
  const noteError = (error: unknown): never => {
    if (error instanceof TrialError) worker.failedTries.add(cell, error.fault);
    throw error;
  };
  await requireProof(cell, worker);
  const finished = context ?? (await worker.scheduler.withRetry(() => tryTrial(cell, worker)).catch(noteError));
  await grade(finished, worker.graders, worker);
  return summariseTrial(finished).status;
}

export async function performJobs(jobs: Job[], worker: Worker): Promise<Run['errors']> {
  const { scheduler, onFinished } = worker;
  const errors: Run['errors'] = [];
  const crashes: unknown[] = [];
  const alike = findAlike(jobs);
  const sharing = worker.executor.share?.(scheduler.signal);
  await scheduler.capacity.jobs.map(jobs, async (job) => {
    if (scheduler.stopped) return;
    try {
      const status = await performJob(job, alike.has(job.cell) ? { ...worker, sharing } : worker);
      onFinished?.({ job, status });
    } catch (error) {
      if (!(error instanceof TrialError)) {
        crashes.push(error);
        scheduler.stop({ cause: 'failed', message: errorMessage(error) });
      } else if (error.fault.cause !== 'cancelled') {
        const { variant, testCase } = job.cell;
        errors.push({ variant: variant.label, case: testCase.id, cause: error.fault.cause, message: error.message });
        onFinished?.({ job, status: 'errored', error: error.message });
      }
    }
  });
  await sharing?.close();
  if (crashes.length > 0) throw crashes[0];
  return errors;
}
