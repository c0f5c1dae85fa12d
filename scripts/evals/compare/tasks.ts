import type { LoadedAgent } from '../../agent/load.ts';
import { findExam } from '../../dataset/rows.ts';
import type { Tier } from '../../formats/tiers.ts';
import { markRow } from '../exam/marks.ts';
import type { Harness } from '../harness.ts';
import { type PreparedRow, toRowCases } from '../prepare/rows.ts';
import { AGENT } from '../prepare/variants.ts';
import { summariseCases } from '../results/cases.ts';
import type { TaskResult } from '../results/paired.ts';
import { mean } from '../results/statistics.ts';
import { isCurrent, isUsable, type TrialResult } from '../results/trial.ts';
import type { Assignment, Case, Run, Spec, Variant } from '../types.ts';
import { buildValidationSpec, type Selection, type ValidationSpec } from '../validation/spec.ts';

export interface Task {
  testCase: Case;
  trials: number;
  /** For a practice row. */
  row?: Omit<PreparedRow, 'testCase'>;
}

export interface MarkedTask extends TaskResult {
  /** The trial that decides it. */
  result: TrialResult;
}

/** All that a version may be tried on: the suite and the practice rows. The exam is never among them. */
export async function prepareTasks(
  loaded: LoadedAgent,
  selection: Omit<Selection, 'baseline'>,
  harness: Harness,
): Promise<{ base: ValidationSpec; suite: Task[]; rows: Task[] }> {
  const base = await buildValidationSpec(loaded, { ...selection, baseline: false }, harness);
  const trials = new Map(
    base.assignments.filter(({ variant }) => variant === AGENT).map((own) => [own.case, own.required]),
  );
  const design = findExam(loaded);
  const rows = design ? toRowCases(loaded.suite, design, design.examples.practice, harness.blobs) : [];
  return {
    base,
    suite: base.cases.flatMap((testCase) =>
      trials.has(testCase.id) ? [{ testCase, trials: trials.get(testCase.id) ?? 1 }] : [],
    ),
    rows: rows.map(({ testCase, ...row }) => ({ testCase, trials: 1, row })),
  };
}

/** Task by task, so that a budget which runs out leaves pairs and not one whole side. */
export function assignTasks(variants: Variant[], tasks: Task[]): Pick<Spec, 'cases' | 'assignments'> {
  return {
    cases: tasks.map(({ testCase }) => testCase),
    assignments: tasks.flatMap(({ testCase, trials }) =>
      variants.map(
        ({ label }): Assignment => ({ variant: label, case: testCase.id, required: trials, wanted: trials }),
      ),
    ),
  };
}

/** Only as many trials as each side must have count, so that one with more is not more likely to have failed. */
export function markTasks(run: Run, label: string, tier: Tier): MarkedTask[] {
  const required = new Map(run.spec.assignments.map((own) => [own.case, own.required]));
  return summariseCases(run, label).flatMap((result) => {
    const wanted = required.get(result.id) ?? 1;
    const allTrials = result.allTrials
      .filter((trial) => isUsable(trial) || (isCurrent(trial) && trial.status === 'failed'))
      .slice(0, wanted);
    const mark = markRow({ ...result, allTrials }, tier);
    const isWhole = allTrials.length === wanted && allTrials.every(({ isOpen }) => !isOpen);
    if (!mark || (mark.isRight && !isWhole)) return [];
    const score = mean(allTrials.flatMap(({ scores }) => scores.map((own) => own.score)));
    return [{ id: result.id, passed: mark.isRight, score, result: mark.result }];
  });
}
