import type { CaseResult } from '../evals/results/cases.ts';
import type { ValidationRun } from '../evals/validation/spec.ts';
import { summariseValidation } from '../evals/validation/summary.ts';
import { reportPath, transcriptPath } from './paths.ts';

function toCaseJson({ spec }: ValidationRun, { trials, allTrials: _, ...result }: CaseResult): object {
  return {
    ...result,
    trials: trials.map(({ status, checks, scores, usage, trial }) => ({
      status,
      failed: checks.filter((check) => check.status === 'failed'),
      scores,
      usage,
      error: trial.error?.message,
      transcript: transcriptPath(spec, trial),
    })),
  };
}

export function renderJson(run: ValidationRun, validation = summariseValidation(run)): object {
  const { spec } = run;
  const { cases, baselineCases, usage, ...rest } = validation;
  return {
    name: spec.brief.name,
    ...rest,
    calls: run.calls,
    recorded: spec.recorded,
    report: reportPath(spec),
    cost: { known: spec.variants[0].costKnown, complete: !run.usageIncomplete, spent: run.usage, total: usage },
    cases: cases.map((result) => toCaseJson(run, result)),
    baselineCases: baselineCases.map((result) => toCaseJson(run, result)),
  };
}
