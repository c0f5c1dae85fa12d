// The little that the table of all agents keeps of one agent's run.
import type { ComparisonSpec } from '../evals/compare/compare.ts';
import type { VariantResult } from '../evals/compare/summary.ts';
import type { Run } from '../evals/types.ts';
import type { Validation, ValidationRun } from '../evals/validation/summary.ts';
import type { BaseChanges, TokenUsage } from '../public/results.ts';
import { comparisonPath } from './comparison.ts';
import { explainFinding } from './findings.ts';
import { EXAM_TO_COME, isExamToCome } from './lead.ts';
import { reportPath } from './paths.ts';
import { describeUnpaired } from './recommendation.ts';

export interface Condensed {
  /** The verdict, or for a comparison the tasks that the current version passed. */
  result: string;
  /** Why it is unfinished, where no run was cut short. */
  lacks?: 'exam' | 'pairs';
  /** Why it failed or did not finish. */
  reasons: string[];
  /** What is worth reading even of an agent that passed. */
  weakened?: string[];
  warnings?: number;
  report: string;
  spending: { calls: number; usage: TokenUsage; usageIncomplete: boolean; costKnown: boolean };
}

function toSpending({ calls, usage, usageIncomplete, spec }: Run): Condensed['spending'] {
  return { calls, usage, usageIncomplete, costKnown: spec.variants.every(({ costKnown }) => costKnown) };
}

export function condenseValidation(run: ValidationRun, validation: Validation, sinceBase?: BaseChanges): Condensed {
  const { verdict, reasons, warnings } = validation;
  const lacksExam = isExamToCome(run, validation);
  return {
    result: lacksExam ? EXAM_TO_COME : verdict,
    lacks: lacksExam ? 'exam' : undefined,
    reasons: verdict === 'ship' ? [] : reasons.map(explainFinding),
    weakened: sinceBase?.weakened,
    warnings: warnings.length,
    report: reportPath(run.spec),
    spending: toSpending(run),
  };
}

export function condenseComparison(run: Run<ComparisonSpec>, results: VariantResult[]): Condensed {
  const [{ passed = 0, total = 0 } = {}] = results;
  const isUnfinished = results.some(({ missing }) => missing > 0);
  return {
    result: `${passed} of ${total}`,
    lacks: isUnfinished ? undefined : 'pairs',
    reasons: isUnfinished
      ? [run.stopped ?? run.errors[0]?.message ?? 'Some tasks have no result.']
      : describeUnpaired(results),
    report: comparisonPath(run.spec),
    spending: toSpending(run),
  };
}
