import type { LoadedAgent } from '../agent/load.ts';
import type { Dependencies, Finished } from './evaluate.ts';
import type { Job } from './plan.ts';
import { listBillingNotices } from './prepare/billing.ts';
import { requireConsent } from './prepare/consent.ts';
import { AGENT, BASELINE, PARENT } from './prepare/variants.ts';
import type { Limits } from './run/scheduler.ts';
import type { Run, Spec } from './types.ts';

/** One finished job, as the user may see it. */
export interface ProgressStep {
  label: string;
  status: Finished['status'] | 'done';
  error?: string;
  /** The baseline is expected to fail, so its failures are not tallied. */
  isTallied: boolean;
}

/** What every command that evaluates takes from its caller. */
export interface RunOptions extends Limits {
  allowRun?: boolean;
  /** Before each round of work, with the number of its jobs. */
  onStart?(jobs: number): void;
  onNotice?(notice: string): void;
  onStep?(step: ProgressStep): void;
}

export function nameAssignment(variant: string, id: string): string {
  return variant === AGENT || variant === PARENT ? id : `${id} (${variant})`;
}

/** Only totals leave the exam, so its steps name no row, result or error. */
function toStep({ job: { cell }, status, error }: Finished, isExam: boolean): ProgressStep {
  const { label } = cell.variant;
  const isTold = !isExam && label !== PARENT;
  return {
    label: nameAssignment(label, isExam ? 'exam row' : cell.testCase.id),
    status: isTold || error ? status : 'done',
    error: isExam ? undefined : error,
    isTallied: label !== BASELINE,
  };
}

/** Asks for consent before any work, says who pays, and reports progress. `beforeWork` runs in between. */
export function toCallbacks<S extends Spec>(
  loaded: LoadedAgent,
  options: RunOptions & { isExam?: boolean },
  beforeWork?: (jobs: Job[], soFar: Run<S>) => void,
): Pick<Dependencies<S>, 'limits' | 'onPlan' | 'onNotice' | 'onFinished'> {
  return {
    limits: options,
    onNotice: options.onNotice,
    onPlan(jobs, soFar) {
      if (jobs.length > 0 && !options.allowRun) requireConsent(loaded);
      beforeWork?.(jobs, soFar);
      for (const notice of listBillingNotices(jobs, soFar.spec)) options.onNotice?.(notice);
      if (jobs.length > 0) options.onStart?.(jobs.length);
    },
    onFinished: (finished) => options.onStep?.(toStep(finished, Boolean(options.isExam))),
  };
}
