// What an exam's `run` checks did not show, as totals.
import type { CaseResult } from '../policy/cases.ts';
import { findStartGrade } from '../policy/start-check.ts';
import type { TrialResult } from '../policy/trials.ts';

export interface RunCheckTotals {
  /** The rows that were left out, since their checks cannot tell finished work from none. */
  unproved: number;
  /** The rows that pass with no work done. */
  idle: number;
  /** The rows that are right by tests that the agent changed. */
  edited: number;
  /** The rows that are right with a file of the solution's, other than a test. */
  supplied?: number;
}

export function countRunChecks(cases: CaseResult[], unproved: number): RunCheckTotals {
  const count = (holds: (result: TrialResult) => boolean): number =>
    cases.filter(({ trials }) => trials.some(holds)).length;
  return {
    unproved,
    idle: count((result) => findStartGrade(result)?.idle === 'passes'),
    edited: count(({ status, grades }) => status === 'passed' && grades.some(({ editedTests }) => editedTests)),
    supplied: count(({ status, grades }) => status === 'passed' && grades.some(({ supplied }) => supplied)),
  };
}
