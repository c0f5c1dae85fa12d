import pLimit from 'p-limit';
import { errorMessage } from '../workspace/failure.ts';
import { type Cell, loadCells, type Store, toContext } from './cells.ts';
import { gradeByCode } from './grade/code.ts';
import { gradeByCommand } from './grade/command.ts';
import { gradeByJudge } from './grade/judge.ts';
import { collectTexts } from './grade/turn-state.ts';
import { countPlanned, type Job, planJobs } from './plan.ts';
import { listSandboxNotices } from './prepare/sandbox.ts';
import { summariseTrial, type TrialResult } from './results/trial.ts';
import type { Executor } from './run/executor.ts';
import { type Limits, Scheduler, TrialError } from './run/scheduler.ts';
import { runTrial } from './run/trial.ts';
import type { BlobStore } from './store/blobs.ts';
import type { Grade, Grader, Run, Services, Spec, TrialContext } from './types.ts';

const GRADERS: Grader[] = [gradeByCommand, gradeByJudge];

export interface Finished {
  job: Job;
  status: TrialResult['status'];
  error?: string;
}

export interface Dependencies<S extends Spec = Spec> {
  executor: Executor;
  store: Store;
  blobs: BlobStore;
  limits: Limits;
  /** Sees the work ahead, and the run as it stands without it, before any call. It may throw to refuse. */
  onPlan?(jobs: Job[], soFar: Run<S>): void;
  /** Told before any call. */
  onNotice?(notice: string): void;
  onFinished?(finished: Finished): void;
}

function addGrades({ trial, grades }: TrialContext, added: Grade[], store: Store): void {
  store.saveGrades(trial, added);
  grades.push(...added);
}

/** Every attempt is kept and graded, so that what it did before an error still counts. */
async function attemptTrial(cell: Cell, services: Services, store: Store): Promise<TrialContext> {
  const trial = await runTrial(cell, services, (draft) => store.saveDraft(draft));
  store.saveTrial(trial);
  const context = toContext(cell, trial);
  cell.contexts.push(context);
  addGrades(context, gradeByCode(context, services), store);
  if (trial.error) throw new TrialError(trial.error);
  return context;
}

async function performJob({ cell, context }: Job, services: Services, store: Store): Promise<TrialResult['status']> {
  const graded = context ?? (await services.scheduler.withRetry(() => attemptTrial(cell, services, store)));
  for (const grader of GRADERS) {
    for (let added = await grader(graded, services); added.length > 0; added = await grader(graded, services))
      addGrades(graded, added, store);
  }
  return summariseTrial(graded).status;
}

/** Twice as many jobs are under way as there are slots for model calls, so that a CLI is ready when a slot frees. */
async function performJobs(
  jobs: Job[],
  services: Services,
  { store, limits, onFinished }: Omit<Dependencies, 'onPlan'>,
): Promise<Run['errors']> {
  const errors: Run['errors'] = [];
  const crashes: unknown[] = [];
  await pLimit(limits.concurrency * 2).map(jobs, async (job) => {
    if (services.scheduler.stopped) return;
    try {
      const status = await performJob(job, services, store);
      onFinished?.({ job, status });
    } catch (error) {
      if (!(error instanceof TrialError)) {
        crashes.push(error);
        services.scheduler.stop({ cause: 'failed', message: errorMessage(error) });
      } else if (error.fault.cause !== 'cancelled') {
        errors.push({
          variant: job.cell.variant.label,
          case: job.cell.testCase.id,
          cause: error.fault.cause,
          message: error.message,
        });
        onFinished?.({ job, status: 'errored', error: error.message });
      }
    }
  });
  if (crashes.length > 0) throw crashes[0];
  return errors;
}

/** The work that `evaluate` would do. This calls nothing and writes nothing. */
export function planEvaluation(spec: Spec, dependencies: Pick<Dependencies, 'executor' | 'store' | 'blobs'>): Job[] {
  return planJobs(spec, loadCells(spec, dependencies).cells);
}

/** The only way to run anything. It pays only for what is not stored, prints nothing and writes no verdict. */
export async function evaluate<S extends Spec>(spec: S, dependencies: Dependencies<S>): Promise<Run<S>> {
  const { executor, store, blobs, limits } = dependencies;
  const { cells, unsaved } = loadCells(spec, dependencies);
  const jobs = planJobs(spec, cells);
  const planned = countPlanned(cells, jobs);
  const scheduler = new Scheduler(limits);
  const toRun = (errors: Run['errors']): Run<S> => {
    const contexts = [...new Set(cells.flatMap((cell) => cell.contexts))];
    return {
      spec,
      planned,
      trials: contexts.map(({ trial }) => trial),
      grades: contexts.flatMap(({ grades }) => grades),
      texts: collectTexts(contexts, blobs),
      calls: scheduler.calls,
      usage: scheduler.spent,
      usageIncomplete: scheduler.usageIncomplete,
      errors,
      stopped: scheduler.stopped?.message,
      stoppedBy: scheduler.stopped?.cause,
    };
  };

  const busy = jobs.map(({ cell }) => cell);
  for (const notice of await listSandboxNotices(busy, executor)) dependencies.onNotice?.(notice);
  const soFar = toRun([]);
  dependencies.onPlan?.(jobs, soFar);
  for (const { trial, grades } of unsaved) store.saveGrades(trial, grades);
  if (jobs.length === 0) return soFar;
  return toRun(await performJobs(jobs, { executor, scheduler, blobs, judgeModel: spec.judgeModel }, dependencies));
}
