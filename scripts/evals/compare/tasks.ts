// All that a version may be tried on: the suite and the practice rows. The exam is never among them.

import type { LoadedAgent } from '../../agent/load.ts';
import { findExam, listRowCases } from '../../dataset/rows.ts';
import { listTriedRows } from '../../dataset/sample.ts';
import type { Dependencies } from '../dependencies.ts';
import { decideTask } from '../policy/cases.ts';
import { listFailedChecks, type TrialResult } from '../policy/trials.ts';
import { toRowCases } from '../prepare/cases.ts';
import { skipOwnRows, skipUsedRows } from '../prepare/own-rows.ts';
import { summariseCases } from '../results/cases.ts';
import type { TaskResult } from '../results/paired.ts';
import { meanIfAny } from '../results/statistics.ts';
import type { Case, Run, Spec, Variant } from '../types.ts';
import { buildValidationSpec, type Selection, type ValidationSpec } from '../validation/spec.ts';
import { TESTED } from './versions.ts';

export interface DecidedTask extends TaskResult {
  passed: boolean;
  /** The trial that decides it. */
  result: TrialResult;
  /** All that count. */
  trials: TrialResult[];
}

export async function prepareTasks(
  loaded: LoadedAgent,
  selection: Omit<Selection, 'baseline'>,
  dependencies: Dependencies,
): Promise<{ base: ValidationSpec; suite: Case[]; rows: Case[]; sampledFrom?: number }> {
  const { spec, source } = await buildValidationSpec(loaded, { ...selection, baseline: false }, dependencies);
  const design = findExam(loaded);
  const tried = design && listTriedRows(design.examples);
  const rows = design && tried ? toRowCases(source, design, listRowCases(design, tried.rows), 'practice') : [];
  const [first, baseline, ...others] = spec.variants;
  const agent = skipOwnRows(
    skipUsedRows(first, rows, dependencies.blobs, loaded),
    rows,
    dependencies.blobs,
    loaded.examples,
  );
  const { usedSkipped } = agent;
  return {
    base: { ...spec, variants: [agent, { ...baseline, usedSkipped }, ...others] },
    suite: spec.cases.filter(({ kind }) => kind !== 'trigger'),
    rows,
    sampledFrom: tried?.sampledFrom,
  };
}

/** Task by task, so that a budget which runs out leaves pairs and not one whole side. */
export function assignTasks({ trials, judgeModel }: ValidationSpec, variants: Variant[], cases: Case[]): Spec {
  const assignments = cases.flatMap(({ id, split }) => {
    const required = split === 'suite' ? trials : 1;
    return variants.map(({ label }) => ({
      variant: label,
      case: id,
      required,
      wanted: label === TESTED ? 0 : required,
    }));
  });
  return { variants, cases, assignments, judgeModel };
}

/** Those that have a result. */
export function decideTasks(run: Run, variant: Variant): DecidedTask[] {
  const required = new Map(run.spec.assignments.map((own) => [own.case, own.required]));
  return summariseCases(run, variant).flatMap((result) => {
    const { passed, deciding, trials } = decideTask(result, required.get(result.id) ?? 1);
    if (!deciding) return [];
    return {
      id: result.id,
      passed,
      score: meanIfAny(trials.flatMap(({ scores }) => scores.map(({ score }) => score))),
      brokenGates: [...new Set(trials.flatMap(listFailedChecks).flatMap(({ gate }) => gate ?? []))],
      result: deciding,
      trials,
    };
  });
}
