import type { Breakdown } from '../../formats/breakdown.ts';
import { isJudged } from '../plan.ts';
import { isRight } from '../policy/trials.ts';
import { summarisePracticeRows } from '../results/breakdown.ts';
import { countEveryTime, type EveryTime } from '../results/every-time.ts';
import { compareVersions, type Difference } from '../results/paired.ts';
import { mean, type Rate, wilson } from '../results/statistics.ts';
import type { Run, Variant } from '../types.ts';
import type { ComparisonSpec } from './compare.ts';
import { type DecidedTask, decideTasks } from './tasks.ts';
import { TESTED } from './versions.ts';

/** The checks and the groups are those of the practice rows. */
export interface VariantResult extends Rate, Breakdown, Pick<Variant, 'label' | 'model' | 'costKnown'> {
  tasks: DecidedTask[];
  /** Of the suite's cases. */
  everyTime?: EveryTime;
  /** Tasks that have no result. */
  missing: number;
  /** This variant against `current`, which has none. */
  difference?: Difference;
  /** The side that passes the whole suite, where the other fails a case and so would not ship. */
  alonePassesSuite?: 'current' | 'variant';
  /** It fails a case of the suite, and so would not ship. */
  failsSuite: boolean;
  /** Tasks that `current` misses and this variant has no result for. The comparison cannot see them. */
  unpairedMisses: number;
  /** Of the agent alone, at list price. */
  costPerTask: number;
  tokensPerTask: number;
  secondsPerTask: number;
}

/** It is better, or it keeps a gate that `current` breaks, even if it breaks another. */
export function beatsCurrent({ label, difference, alonePassesSuite }: VariantResult): boolean {
  if (label === TESTED && alonePassesSuite === 'variant') return true;
  return difference !== undefined && (difference.conclusion === 'better' || difference.gatesFixed.length > 0);
}

const listSuite = (tasks: DecidedTask[]): DecidedTask[] =>
  tasks.filter(({ result }) => result.testCase.split === 'suite');

const failsSuite = (tasks: DecidedTask[]): boolean =>
  listSuite(tasks).some(({ trials }) => trials.some(({ status }) => status === 'failed'));

function countUnpairedMisses(current: DecidedTask[], other: DecidedTask[]): number {
  const taken = new Set(other.map(({ id }) => id));
  return current.filter(({ id, passed }) => !passed && !taken.has(id)).length;
}

/** A small suite can never show a clear difference, but one failed check is enough for `no-ship`. */
function findSuiteWinner(
  size: number,
  current: DecidedTask[],
  other: DecidedTask[],
): VariantResult['alonePassesSuite'] {
  const [ours = [], theirs = []] = [current, other].map(listSuite);
  const passes = (tasks: DecidedTask[]): boolean => tasks.length === size && tasks.every(({ passed }) => passed);
  if (passes(ours) && failsSuite(theirs)) return 'current';
  return passes(theirs) && failsSuite(ours) ? 'variant' : undefined;
}

function countSuiteEveryTime(tasks: DecidedTask[]): EveryTime | undefined {
  const toOutcome = (passed: boolean): { status: string } => ({ status: passed ? 'passed' : 'failed' });
  return countEveryTime(
    listSuite(tasks).map(({ passed, trials }) => ({
      ...toOutcome(passed),
      trials: trials.map(isRight).map(toOutcome),
    })),
  );
}

export function summariseComparison(run: Run<ComparisonSpec>): VariantResult[] {
  const { variants, cases } = run.spec;
  const decided = variants.map((variant) => decideTasks(run, variant));
  const [current = [], ...others] = decided;
  const differences = compareVersions(current, others);
  const suiteSize = cases.filter(({ split }) => split === 'suite').length;
  return variants.map(({ label, model, costKnown }, index) => {
    const tasks = decided[index] ?? [];
    const trials = tasks.map(({ result }) => result.trial).filter(({ status }) => status === 'completed');
    return {
      label,
      model,
      costKnown,
      tasks,
      ...wilson(tasks.filter(({ passed }) => passed).length, tasks.length),
      ...summarisePracticeRows(tasks.filter(({ result }) => result.testCase.split === 'practice')),
      ...(cases.some(isJudged) && { judged: true }),
      everyTime: countSuiteEveryTime(tasks),
      // No run could add to the results on an earlier model, so it lacks nothing unless it has none.
      missing: label === TESTED && tasks.length > 0 ? 0 : cases.length - tasks.length,
      difference: differences[index - 1],
      alonePassesSuite: findSuiteWinner(suiteSize, current, tasks),
      failsSuite: failsSuite(tasks),
      unpairedMisses: countUnpairedMisses(current, tasks),
      costPerTask: mean(trials.map(({ usage }) => usage.costUsd)),
      tokensPerTask: mean(trials.map(({ usage }) => usage.inputTokens + usage.outputTokens)),
      secondsPerTask: mean(trials.flatMap(({ seconds }) => seconds ?? [])),
    };
  });
}
