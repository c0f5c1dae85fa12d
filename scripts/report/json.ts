import { computeBalanced, type ExamResult } from '../evals/exam/summary.ts';
import type { CaseResult } from '../evals/policy/cases.ts';
import { listFailedChecks } from '../evals/policy/trials.ts';
import { nameAssignment } from '../evals/progress.ts';
import { listFailures } from '../evals/results/verdict.ts';
import { summariseValidation, type ValidationRun } from '../evals/validation/summary.ts';
import type { CaseReport, ExamReport, ValidateResult } from '../public/results.ts';
import type { Verdict } from '../workspace/evidence.ts';
import { describeAccuracy } from './exam.ts';
import { describeConclusion } from './figures.ts';
import { explainFinding, nameFailedChecks } from './findings.ts';
import { reportPath, transcriptPath } from './paths.ts';
import { listDifferences } from './trial-limits.ts';

function toCaseJson({ spec }: ValidationRun, result: CaseResult): CaseReport {
  const { id, testCase, status, flaky, missing, scores, trials } = result;
  return {
    id,
    kind: testCase.kind,
    status,
    flaky,
    missing,
    scores,
    failures: nameFailedChecks(listFailures(result)),
    trials: trials.map((own) => ({
      status: own.status,
      chosen: own.chosen,
      failed: listFailedChecks(own),
      scores: own.scores,
      usage: own.usage,
      error: own.trial.error?.message,
      transcript: transcriptPath(spec, own.trial),
    })),
  };
}

/** An exam that a failed suite kept from being taken has no figures. */
function toExamJson(exam: ExamResult | undefined, verdict: Verdict): ExamReport | undefined {
  if (!exam || (verdict === 'no-ship' && exam.total === 0 && exam.brokenRows === 0)) return undefined;
  const {
    addedRows,
    causes,
    droppedMisses,
    highestGoal,
    outdated,
    attemptsAtRows,
    brokenRows,
    hasOlderVotes,
    unconfined,
    usage,
    review,
    markedAt,
    ...figures
  } = exam;
  const summary = (exam.commits || exam.judged) && { summary: describeAccuracy(exam) };
  const progress = review && { review: { sample: review.sample, marked: review.marked, later: review.later } };
  return { ...summary, ...figures, ...progress, attempts: exam.history.length, balanced: computeBalanced(exam) };
}

export function listErrors({ spec, errors }: ValidationRun): { case: string; message: string }[] {
  return errors.flatMap(({ variant: label, case: id, message }) =>
    spec.variants
      .filter((variant) => variant.label === label)
      .map((variant) => ({ case: nameAssignment(variant, id), message })),
  );
}

export function renderJson(run: ValidationRun, validation = summariseValidation(run)): ValidateResult {
  const { spec } = run;
  const { verdict, reasons, warnings, cases, baseline, sinceShipped } = validation;
  return {
    name: spec.brief.name,
    verdict,
    reasons: reasons.map(explainFinding),
    warnings: warnings.map(explainFinding),
    findings: { reasons, warnings },
    passRate: validation.passRate,
    everyTime: validation.everyTime,
    flaky: cases.filter(({ flaky }) => flaky).map(({ id }) => id),
    choices: validation.choices,
    baseline: baseline && { ...baseline, conclusion: describeConclusion(baseline) },
    triggers: validation.triggers,
    sinceShipped: sinceShipped?.changes,
    againstShipped: sinceShipped?.difference,
    unusedTools: validation.unusedTools,
    environment: validation.environment,
    errors: listErrors(run),
    exam: toExamJson(run.exam, verdict),
    calls: run.calls,
    recorded: spec.recorded,
    differences: listDifferences(spec),
    report: reportPath(spec),
    cost: {
      known: spec.variants[0].costKnown,
      complete: !run.usageIncomplete,
      spent: run.usage,
      total: validation.usage,
    },
    cases: cases.map((result) => toCaseJson(run, result)),
    baselineCases: validation.baselineCases.map((result) => toCaseJson(run, result)),
  };
}
