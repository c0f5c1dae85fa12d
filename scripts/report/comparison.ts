import { join } from 'node:path';
import type { ComparisonSpec } from '../evals/compare/compare.ts';
import { summariseComparison, type VariantResult } from '../evals/compare/summary.ts';
import { CURRENT } from '../evals/compare/versions.ts';
import { readTask } from '../evals/prepare/cases.ts';
import { reverseDifference } from '../evals/results/paired.ts';
import type { Run } from '../evals/types.ts';
import type { CompareResult, VariantReport } from '../public/results.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { tabulateVariants } from './breakdown.ts';
import { describeVersus } from './difference.ts';
import { describeSample } from './examples.ts';
import { describeEveryTime, describeSpent, dollars, groupDigits } from './figures.ts';
import { MODEL_JUDGED } from './judged.ts';
import { recommendVersion } from './recommendation.ts';
import { renderTables, renderTextTable } from './text-table.ts';

export function comparisonPath({ outputDir }: ComparisonSpec): string {
  return join(outputDir, 'reports', 'compare.html');
}

/** The practice rows, by the id of their case. */
export function listRows({ cases }: ComparisonSpec): CompareResult['rows'] {
  return Object.fromEntries(
    cases
      .filter(({ split }) => split === 'practice')
      .map((row) => [row.id, { input: readTask(row), expected: row.metadata.expected }]),
  );
}

/** Names a case by its id, and a row by its input. */
export function createTaskNamer(spec: ComparisonSpec): (id: string) => string {
  const rows = listRows(spec);
  return (id) => (rows[id] ? JSON.stringify(clip(oneLine(rows[id].input), 40)) : id);
}

export function describeTaskCost({ costKnown, costPerTask, tokensPerTask }: VariantResult): string {
  return costKnown ? dollars(costPerTask) : `${groupDigits(tokensPerTask)} tokens`;
}

export function describeComparisonCost({ spec, usage, calls }: Run<ComparisonSpec>): string {
  const [{ costKnown }] = spec.variants;
  return `${describeSpent(usage, costKnown, calls)} now`;
}

/** For each other variant, what the current version is against it. */
export function listConclusions(spec: ComparisonSpec, results: VariantResult[]): string[] {
  const name = createTaskNamer(spec);
  return results.flatMap(({ label, difference }) =>
    difference ? describeVersus(CURRENT, label, reverseDifference(difference), name) : [],
  );
}

export function listCaveats(run: Run<ComparisonSpec>, results: VariantResult[]): string[] {
  const { errors } = run;
  const { cases } = run.spec;
  const practice = cases.filter(({ split }) => split === 'practice').length;
  const missing = results.reduce((sum, result) => sum + result.missing, 0);
  const cause = run.stopped ?? errors[0]?.message ?? 'A check could not be decided.';
  return [
    ...(run.spec.variants[0].costKnown
      ? []
      : ['The price is unknown here, and tokens do not compare one model with another.']),
    `The tasks are ${count(cases.length - practice, 'case')} and ${count(practice, 'practice row')}, which the builder has seen, so these figures are not accuracy on new work. No verdict was changed.`,
    ...results.flatMap(({ label, everyTime }) => (everyTime ? `${label}: ${describeEveryTime(everyTime)}` : [])),
    ...(results.some(({ judged }) => judged) ? [MODEL_JUDGED] : []),
    ...(run.spec.sampledFrom ? [describeSample(run.spec.sampledFrom)] : []),
    ...(missing > 0 ? [`Warning: No result for ${count(missing, 'task')}. ${cause}`] : []),
  ];
}

/** Its keys speak of the variant, but for `current`, which says the same of the current version. */
function toVariantJson({
  tasks: _,
  failsSuite: _fails,
  unpairedMisses: _unpaired,
  difference,
  ...figures
}: VariantResult): VariantReport {
  const { total: paired, ...changes } = difference ?? {
    total: figures.total,
    fixed: [],
    broken: [],
    gatesBroken: [],
    gatesFixed: [],
    conclusion: 'unclear',
  };
  return { ...figures, ...changes, paired, current: difference && reverseDifference(difference).conclusion };
}

export function describeComparisonRun(
  run: Run<ComparisonSpec>,
  results = summariseComparison(run),
): { json: CompareResult; text: string } {
  const { spec, calls, usage, errors } = run;
  const {
    brief,
    variants: [{ costKnown }],
  } = spec;
  const lines = [
    recommendVersion(results),
    ...listConclusions(spec, results),
    ...renderTextTable([
      ['Variant', 'Model', 'Passed', 'Cost a task', 'Seconds a task'],
      ...results.map((result) => [
        result.label,
        result.model ?? 'default',
        `${result.passed} of ${result.total}`,
        describeTaskCost(result),
        result.secondsPerTask.toFixed(1),
      ]),
    ]),
    ...renderTables(tabulateVariants(results)),
    ...listCaveats(run, results),
    describeComparisonCost(run),
    `Report: ${comparisonPath(spec)}`,
  ];
  return {
    json: {
      name: brief.name,
      variants: results.map(toVariantJson),
      rows: listRows(spec),
      report: comparisonPath(spec),
      calls,
      errors,
      cost: { known: costKnown, spent: usage },
    },
    text: lines.join('\n'),
  };
}
