import type { CaseCheck, TrialContext } from '../types.ts';

/** A gate may repeat a check of the case, and one grade then serves both. */
export function listDistinctChecks({ testCase }: TrialContext): CaseCheck[] {
  return [...new Map(testCase.checks.map((check) => [check.id, check])).values()];
}

export function listUngradedChecks(context: TrialContext): CaseCheck[] {
  const isUngraded = ({ id }: CaseCheck): boolean => context.grades.every(({ check }) => check !== id);
  return context.testCase.checks.some(isUngraded) ? listDistinctChecks(context).filter(isUngraded) : [];
}
