import type { LoadedAgent } from '../agent/load.ts';
import type { Limits } from '../backends/scheduler.ts';
import { requireConsent } from '../consent/consent.ts';
import type { Supervision } from './evaluate.ts';
import { listBillingNotices } from './prepare/billing.ts';
import type { Finished } from './run/jobs.ts';
import type { Spec, Variant } from './types.ts';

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

export function nameAssignment({ role, label }: Pick<Variant, 'role' | 'label'>, id: string): string {
  return role === 'agent' || role === 'parent' ? id : `${id} (${label})`;
}

/** Only totals leave the exam, so its steps name no row, result or error. */
function toStep({ job: { cell }, status, error }: Finished): ProgressStep {
  const { variant, testCase } = cell;
  const isExam = testCase.split === 'exam';
  const isTold = !isExam && variant.role !== 'parent';
  return {
    label: nameAssignment(variant, isExam ? 'exam row' : testCase.id),
    status: isTold || error ? status : 'done',
    error: isExam ? undefined : error,
    isTallied: variant.role !== 'baseline',
  };
}

/** Asks for consent before any work, says who pays, and reports progress. `beforeWork` runs once there is consent. */
export function supervise<S extends Spec>(
  loaded: LoadedAgent,
  options: RunOptions,
  beforeWork?: Supervision<S>['onPlan'],
): Supervision<S> {
  return {
    limits: options,
    onNotice: options.onNotice,
    onPlan(jobs, soFar) {
      if (jobs.length > 0 && !options.allowRun) requireConsent(loaded);
      beforeWork?.(jobs, soFar);
      for (const notice of listBillingNotices(jobs, soFar.spec)) options.onNotice?.(notice);
    },
    onStart: options.onStart,
    onFinished: (finished) => options.onStep?.(toStep(finished)),
  };
}
