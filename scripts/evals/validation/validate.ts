import type { LoadedAgent } from '../../formats/agent.ts';
import { fingerprint, sourceHash } from '../../workspace/agent.ts';
import type { VerdictRecord } from '../../workspace/evidence.ts';
import { writeRecord } from '../../workspace/records.ts';
import { type Dependencies, evaluate, planEvaluation } from '../evaluate.ts';
import type { Harness } from '../harness.ts';
import type { Job } from '../plan.ts';
import { requireConsent } from '../prepare/consent.ts';
import { AGENT } from '../prepare/variants.ts';
import { toCaseSummary } from '../results/comparison.ts';
import { describeComparison, describeRate } from '../results/wording.ts';
import type { Limits } from '../run/scheduler.ts';
import { saveCohort } from './cohorts.ts';
import { buildValidationSpec, type Selection, type ValidationRun } from './spec.ts';
import { summariseValidation } from './summary.ts';

export interface Request extends Selection, Limits, Pick<Dependencies, 'onFinished'> {
  /** Taken before the agent was loaded, so that an edit in between makes the verdict stale. */
  fingerprint: string;
  allowRun?: boolean;
  onStart?(jobs: Job[]): void;
}

const STALE = 'Files changed during the run, so this verdict is already stale. Run it again.';

function recordVerdict({ agent }: LoadedAgent, run: ValidationRun, request: Request): void {
  if (!run.spec.recorded) return;
  const { verdict, reasons, warnings, environment, cases, passRate, baseline } = summariseValidation(run);
  const record: VerdictRecord = {
    ...{ verdict, reasons, warnings, environment },
    fingerprint: request.fingerprint,
    source: sourceHash(agent),
    model: run.spec.otherModel,
    at: new Date().toISOString(),
    cases: cases.map(toCaseSummary),
    passRate: describeRate(passRate),
    baseline: baseline && describeComparison(baseline),
  };
  writeRecord(agent, `verdicts/${environment.backend}`, record);
}

/** Any work on the agent may find a failure, and if the run is killed, an earlier `ship` must not outlive that. */
function withWorkAhead(run: ValidationRun, jobs: Job[]): ValidationRun {
  const busy = new Set(
    jobs.filter(({ cell, context }) => context && cell.variant.label === AGENT).map(({ cell }) => cell.key),
  );
  return { ...run, planned: run.planned.map(({ key, trials }) => ({ key, trials: trials + Number(busy.has(key)) })) };
}

export async function planValidation(loaded: LoadedAgent, selection: Selection, harness: Harness): Promise<Job[]> {
  return planEvaluation(await buildValidationSpec(loaded, selection, harness), harness);
}

/** Evaluates the agent on its suite, and records the verdict. */
export async function validate(loaded: LoadedAgent, request: Request, harness: Harness): Promise<ValidationRun> {
  const spec = await buildValidationSpec(loaded, request, harness);
  const run = await evaluate(spec, {
    ...harness,
    limits: request,
    onFinished: request.onFinished,
    onPlan(jobs, soFar) {
      if (jobs.length > 0 && !request.allowRun) requireConsent(loaded);
      saveCohort(spec.variants[0], spec.cohorts[0], harness.storages.failures);
      if (jobs.length > 0) recordVerdict(loaded, withWorkAhead(soFar, jobs), request);
      request.onStart?.(jobs);
    },
  });
  const isStale = fingerprint(loaded.agent) !== request.fingerprint;
  const final = isStale ? { ...run, spec: { ...spec, warnings: [...spec.warnings, STALE] } } : run;
  recordVerdict(loaded, final, request);
  return final;
}
