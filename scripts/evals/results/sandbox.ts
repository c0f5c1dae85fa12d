import type { CaseResult } from './cases.ts';
import { isUsable } from './trial.ts';

/** For each trial that counts, whether the sandbox held its shell and all its `run` checks. */
export function listSandboxed(cases: CaseResult[]): boolean[] {
  return cases
    .flatMap(({ trials }) => trials.filter(isUsable))
    .map(({ trial, grades }) => trial.environment.sandbox === true && grades.every(({ sandbox }) => sandbox !== false));
}
