import type { LoadedAgent } from '../../agent/load.ts';
import { addUsage } from '../../backends/backend.ts';
import { findExam } from '../../dataset/rows.ts';
import { fingerprint } from '../../workspace/agent.ts';
import { evaluate, planEvaluation } from '../evaluate.ts';
import { planExam, type Sitting, takeExam } from '../exam/exam.ts';
import type { Harness } from '../harness.ts';
import type { Job } from '../plan.ts';
import { AGENT, BASELINE } from '../prepare/variants.ts';
import { type RunOptions, toCallbacks } from '../progress.ts';
import { summariseCases } from '../results/cases.ts';
import { decideVerdict, listFailingCases } from '../results/verdict.ts';
import { saveCohort } from './cohorts.ts';
import { saveFailedCases } from './failed-cases.ts';
import { recordVerdict } from './record.ts';
import { buildValidationSpec, type Selection, type ValidationRun, type ValidationSpec } from './spec.ts';

export interface Request extends Selection, RunOptions {
  /** Taken before the agent was loaded, so that an edit in between makes the verdict stale. */
  fingerprint: string;
}

const STALE = 'Files changed during the run, so this verdict is already stale. Run it again.';

const withSpec = (run: ValidationRun, more: Partial<ValidationSpec>): ValidationRun => ({
  ...run,
  spec: { ...run.spec, ...more },
});

function toSitting(
  { variants: [own, ...others], fixture, judgeModel }: ValidationSpec,
  selection: Selection,
  mayCall: boolean,
): Sitting {
  const baseline = others.filter(({ label }) => selection.baseline && label === BASELINE);
  return {
    variants: [own, ...baseline],
    fixture,
    judgeModel,
    shard: selection.shard,
    mayCall: mayCall && !selection.cases && selection.exam !== false,
  };
}

/** Each exam costs an attempt, so it waits for a suite that has passed. A shard knows only its own part of that. */
function hasPassed(run: ValidationRun): boolean {
  const { assignments, cohorts, brief, shard } = run.spec;
  const own = new Set(assignments.filter(({ wanted }) => wanted > 0).map((assignment) => assignment.case));
  const cases = summariseCases(run, AGENT).filter(({ id }) => !shard || own.has(id));
  return !run.stopped && decideVerdict(cases, cohorts, brief.tier).verdict === 'ship';
}

export async function planValidation(
  loaded: LoadedAgent,
  selection: Selection,
  harness: Harness,
): Promise<{ suite: Job[]; exam: Job[] }> {
  const spec = await buildValidationSpec(loaded, selection, harness);
  const design = findExam(loaded);
  return {
    suite: planEvaluation(spec, harness),
    exam: design ? planExam(loaded, design, toSitting(spec, selection, true), harness.exam) : [],
  };
}

/** Evaluates the agent on its suite, then on its exam if it has one, and records the verdict. */
export async function validate(loaded: LoadedAgent, request: Request, harness: Harness): Promise<ValidationRun> {
  const spec = await buildValidationSpec(loaded, request, harness);
  // Any work on the agent may find a failure, and if the run is killed, an earlier `ship` must not outlive that.
  const withdrawVerdict = (jobs: Job[], soFar: ValidationRun): void => {
    if (jobs.some(({ cell }) => cell.variant.label === AGENT))
      recordVerdict(loaded, withSpec(soFar, { isUnderWay: true }), request);
  };
  let run = await evaluate(spec, {
    ...harness,
    ...toCallbacks<ValidationSpec>(loaded, request, (jobs, soFar) => {
      saveCohort(spec.variants[0], spec.cohorts[0], harness.storages.failures);
      withdrawVerdict(jobs, soFar);
    }),
  });
  const failing = listFailingCases(summariseCases(run, AGENT), spec.cohorts, spec.brief.tier);
  saveFailedCases(spec.variants[0], failing, harness.storages.failures);

  const design = findExam(loaded);
  if (design) {
    const suiteRun = run;
    const options = { ...request, alreadySpent: run.usage.costUsd, isExam: true };
    const { exam, sharedExam, calls, usage, usageIncomplete } = await takeExam(
      loaded,
      design,
      toSitting(spec, request, hasPassed(run)),
      {
        ...harness.exam,
        ...toCallbacks(loaded, options, (jobs) => withdrawVerdict(jobs, suiteRun)),
      },
    );
    const spent = {
      calls: run.calls + calls,
      usage: addUsage(run.usage, usage),
      usageIncomplete: run.usageIncomplete || usageIncomplete,
    };
    run = withSpec({ ...run, ...spent }, { exam, sharedExam });
  }
  if (fingerprint(loaded.agent) !== request.fingerprint) run = withSpec(run, { warnings: [...spec.warnings, STALE] });
  recordVerdict(loaded, run, request);
  return run;
}
