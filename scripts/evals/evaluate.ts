import { addUsage } from '../backends/backend.ts';
import { type Limits, Scheduler } from '../backends/scheduler.ts';
import { type Cell, listContexts, loadCells } from './cells.ts';
import type { Dependencies } from './dependencies.ts';
import { collectTexts } from './grade/diffs.ts';
import { gradeTrials } from './grade/grader.ts';
import { countPlanned, type Job, planJobs } from './plan.ts';
import { mayCount } from './policy/errors.ts';
import { listSandboxNotices } from './prepare/sandbox.ts';
import { FailedTries, failBrokenScripts } from './run/failed-tries.ts';
import { type Finished, performJobs } from './run/jobs.ts';
import { testRoutes } from './run/routes.ts';
import type { Run, Spec, Spending, TrialRecord } from './types.ts';

/** The limits of one evaluation, and who is told of its progress. */
export interface Supervision<S extends Spec = Spec> {
  limits: Limits;
  /** Sees the work ahead, and the run as it stands without it, before any call. It may throw to refuse. */
  onPlan?(jobs: Job[], soFar: Run<S>): void;
  /** Told before any call. */
  onNotice?(notice: string): void;
  /** Before each round of work, with the number of its jobs. */
  onStart?(jobs: number): void;
  onFinished?(finished: Finished): void;
}

type Effort = Spending & Pick<Run, 'errors' | 'stopped' | 'stoppedBy'>;

export function addSpending(...parts: Spending[]): Spending {
  return {
    calls: parts.reduce((sum, { calls }) => sum + calls, 0),
    usage: addUsage(...parts.map(({ usage }) => usage)),
    usageIncomplete: parts.some(({ usageIncomplete }) => usageIncomplete),
  };
}

/** What is stored, with every grade that costs nothing. This calls nothing, and leaves those grades `unsaved`. */
export async function readCells(
  spec: Spec,
  { store, executor, blobs, proofs, graders }: Dependencies,
): Promise<{ cells: Cell[]; unsaved: TrialRecord[] }> {
  const { cells, unsaved } = loadCells(spec, store, blobs);
  const scheduler = new Scheduler({ concurrency: 1, maxCost: 0, timeout: 0, signal: AbortSignal.abort() });
  const free = graders.filter(({ cost }) => cost === 'none');
  await gradeTrials(listContexts(cells), free, { executor, blobs, proofs, scheduler }, ({ trial }, grades) => {
    unsaved.push({ trial, grades });
  });
  return { cells, unsaved };
}

/** The work that `evaluate` would do. */
export async function planEvaluation(spec: Spec, dependencies: Dependencies): Promise<Job[]> {
  return planJobs(spec, (await readCells(spec, dependencies)).cells, dependencies.graders);
}

/** Rows whose tries failed while the API worked get another round, until each has a reply or has used up its tries. */
async function performRounds(
  first: Job[],
  { cells, judgeModel }: { cells: Cell[]; judgeModel?: string },
  dependencies: Dependencies,
  { limits, onStart, onFinished }: Omit<Supervision, 'onPlan'>,
): Promise<Effort> {
  const rows = cells.filter(({ testCase }) => testCase.split !== 'suite');
  const rowIds = new Set(rows.map(({ testCase }) => testCase.id));
  const schedulers: Scheduler[] = [];
  const openWorker = (failedTries: FailedTries): Parameters<typeof performJobs>[1] => {
    const alreadySpent = (limits.alreadySpent ?? 0) + addSpending(...schedulers).usage.costUsd;
    const scheduler = new Scheduler({ ...limits, alreadySpent });
    schedulers.push(scheduler);
    return { ...dependencies, scheduler, judgeModel, failedTries, onFinished };
  };

  let errors: Run['errors'] = [];
  for (let jobs = first; ; ) {
    onStart?.(jobs.length);
    const failedTries = new FailedTries(dependencies.store);
    const worker = openWorker(failedTries);
    const suiteErrors = errors.filter((error) => !rowIds.has(error.case));
    errors = [...suiteErrors, ...(await performJobs(jobs, worker))];
    const { stopped } = worker.scheduler;
    const mayGoOn = (!stopped || mayCount(stopped)) && (await failedTries.probe(openWorker(failedTries)));
    jobs = mayGoOn && failedTries.count > 0 ? planJobs({ judgeModel }, rows, dependencies.graders) : [];
    if (jobs.length === 0)
      return { ...addSpending(...schedulers), errors, stopped: stopped?.message, stoppedBy: stopped?.cause };
  }
}

/** The only way to run anything. It pays only for what is not stored, prints nothing and writes no verdict. */
export async function evaluate<S extends Spec>(
  spec: S,
  dependencies: Dependencies,
  supervision: Supervision<S>,
): Promise<Run<S>> {
  const { executor, store, blobs, graders } = dependencies;
  const { cells, unsaved } = await readCells(spec, dependencies);
  const jobs = planJobs(spec, cells, graders);
  const planned = countPlanned(cells, jobs);
  const selfTest = await testRoutes(jobs, executor, supervision.limits.signal);
  // After a failed self-test no work is announced, so it costs no attempt at an exam.
  const work = selfTest.stopped ? [] : jobs;
  const toRun = (effort: Effort): Run<S> => {
    const contexts = listContexts(cells);
    return {
      spec,
      planned,
      trials: contexts.map(({ trial }) => trial),
      grades: contexts.flatMap(({ grades }) => grades),
      texts: collectTexts(contexts, blobs),
      ...selfTest,
      ...effort,
    };
  };

  const busy = work.map(({ cell }) => cell);
  const notices = [...(selfTest.untested ?? []), ...(await listSandboxNotices(busy, executor))];
  for (const notice of notices) supervision.onNotice?.(notice);
  const soFar = toRun({ ...addSpending(), errors: [] });
  supervision.onPlan?.(work, soFar);
  for (const { trial, grades } of unsaved) store.saveGrades(trial, grades);
  if (work.length === 0) return soFar;
  blobs.holdFiles();
  const effort = await performRounds(work, { cells, judgeModel: spec.judgeModel }, dependencies, supervision);
  failBrokenScripts(cells, store);
  return toRun(effort);
}
