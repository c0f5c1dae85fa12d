import { groupBy } from '../../dataset/groups.ts';
import { resolveAssignments } from '../cells.ts';
import { type CaseResult, decideCase } from '../policy/cases.ts';
import type { Run, Variant } from '../types.ts';

/** The results of one variant, or of the one in that role. None, if the run has no such variant. */
export function summariseCases(run: Run, which: Variant | Variant['role']): CaseResult[] {
  const { label } = typeof which === 'string' ? (run.spec.variants.find(({ role }) => role === which) ?? {}) : which;
  if (run.spec.assignments.every(({ variant }) => variant !== label)) return [];
  const trialsByKey = groupBy(run.trials, ({ key }) => key);
  const gradesByTrial = groupBy(run.grades, ({ trial }) => trial);
  return resolveAssignments(run.spec).flatMap(({ variant, testCase, required }, index) => {
    if (variant.label !== label) return [];
    const { key, trials: planned } = run.planned[index] as Run['planned'][number];
    const contexts = (trialsByKey.get(key) ?? []).map((trial) => ({
      variant,
      testCase,
      trial,
      grades: gradesByTrial.get(trial.id) ?? [],
    }));
    return [decideCase(testCase, contexts, { required, planned })];
  });
}
