import type { ExamResult } from '../evals/exam/summary.ts';
import type { CaseResult } from '../evals/results/cases.ts';
import { summariseSinceShipped } from '../evals/validation/shipped.ts';
import type { ValidationRun } from '../evals/validation/spec.ts';
import { summariseValidation } from '../evals/validation/summary.ts';
import type { CaseReport, ExamReport, ValidateResult } from '../public/results.ts';
import type { Verdict } from '../workspace/evidence.ts';
import { reportPath, transcriptPath } from './paths.ts';

function toCaseJson({ spec }: ValidationRun, { trials, allTrials: _, ...result }: CaseResult): CaseReport {
  return {
    ...result,
    trials: trials.map(({ status, chosen, checks, scores, usage, trial }) => ({
      status,
      chosen,
      failed: checks.filter((check) => check.status === 'failed'),
      scores,
      usage,
      error: trial.error?.message,
      transcript: transcriptPath(spec, trial),
    })),
  };
}

/** An exam that a failed suite kept from being taken has no figures. */
function toExamJson(exam: ExamResult | undefined, verdict: Verdict): ExamReport | undefined {
  if (!exam || (verdict === 'no-ship' && exam.withSeen.total === 0)) return undefined;
  const { passed, total, rate, low, high, goal, attempts, seen, missing, modelWritten, confusion, baseline, broken } =
    exam;
  return {
    passed,
    total,
    rate,
    low,
    high,
    goal,
    attempts,
    seen,
    missing,
    modelWritten,
    confusion,
    baseline,
    broken,
    choices: exam.choices,
  };
}

export function renderJson(run: ValidationRun, validation = summariseValidation(run)): ValidateResult {
  const { spec } = run;
  const { cases, baselineCases, usage, ...rest } = validation;
  return {
    name: spec.brief.name,
    ...rest,
    exam: toExamJson(spec.exam, validation.verdict),
    againstShipped: summariseSinceShipped(spec, validation)?.difference,
    calls: run.calls,
    recorded: spec.recorded,
    differences: spec.differences,
    report: reportPath(spec),
    cost: { known: spec.variants[0].costKnown, complete: !run.usageIncomplete, spent: run.usage, total: usage },
    cases: cases.map((result) => toCaseJson(run, result)),
    baselineCases: baselineCases.map((result) => toCaseJson(run, result)),
  };
}
