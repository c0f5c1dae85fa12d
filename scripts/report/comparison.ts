import { join } from 'node:path';
import type { ComparisonSpec } from '../evals/compare/compare.ts';
import { summariseComparison, type VariantResult } from '../evals/compare/summary.ts';
import { CURRENT } from '../evals/compare/versions.ts';
import { describeDifference } from '../evals/results/paired.ts';
import { describeCost, dollars } from '../evals/results/wording.ts';
import type { Run } from '../evals/types.ts';
import type { CompareResult, VariantReport } from '../public/results.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { renderTextTable } from './text-table.ts';

export function comparisonPath({ outputDir }: ComparisonSpec): string {
  return join(outputDir, 'reports', 'compare.html');
}

/** A case by its id, and a row by its input. */
export function nameTask({ rows }: ComparisonSpec, id: string): string {
  const row = rows[id];
  return row ? JSON.stringify(clip(oneLine(row.input), 40)) : id;
}

export function describeTaskCost({ costKnown, costPerTask, tokensPerTask }: VariantResult): string {
  return costKnown ? dollars(costPerTask) : `${Math.round(tokensPerTask).toLocaleString('en')} tokens`;
}

export function describeComparisonCost({ spec, usage, calls }: Run<ComparisonSpec>): string {
  const [{ costKnown }] = spec.variants;
  return `Cost: ${costKnown ? '' : 'unknown. '}${describeCost(usage, costKnown)} in ${count(calls, 'call')} now`;
}

/** A sentence with a direction for each variant but `current`. */
export function listConclusions(spec: ComparisonSpec, results: VariantResult[]): string[] {
  return results.flatMap(({ label, difference }) =>
    difference
      ? [`${label}, against ${CURRENT}: ${describeDifference(difference, 'task', (id) => nameTask(spec, id))}`]
      : [],
  );
}

export function listCaveats(run: Run<ComparisonSpec>, results: VariantResult[]): string[] {
  const {
    spec: { cases, rows },
    errors,
  } = run;
  const practice = Object.keys(rows).length;
  const missing = results.reduce((sum, result) => sum + result.missing, 0);
  const cause = run.stopped ?? errors[0]?.message ?? 'A check could not be decided.';
  return [
    ...(run.spec.variants[0].costKnown
      ? []
      : ['The price is unknown here, and tokens do not compare one model with another.']),
    `The tasks are ${count(cases.length - practice, 'case')} and ${count(practice, 'practice row')}, which the builder has seen, so these figures are not accuracy on new work. No verdict was changed.`,
    ...(missing > 0 ? [`Warning: No result for ${count(missing, 'task')}. ${cause}`] : []),
  ];
}

function toVariantJson({ tasks: _, difference, ...figures }: VariantResult): VariantReport {
  const { total: paired, ...changes } = difference ?? {
    total: figures.total,
    fixed: [],
    broken: [],
    conclusion: 'unclear',
  };
  return { ...figures, ...changes, paired };
}

export function describeComparisonRun(
  run: Run<ComparisonSpec>,
  results = summariseComparison(run),
): { json: CompareResult; text: string } {
  const { spec, calls, usage, errors } = run;
  const {
    brief,
    rows,
    variants: [{ costKnown }],
  } = spec;
  const lines = [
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
    ...listCaveats(run, results),
    describeComparisonCost(run),
    `Report: ${comparisonPath(spec)}`,
  ];
  return {
    json: {
      name: brief.name,
      variants: results.map(toVariantJson),
      rows,
      report: comparisonPath(spec),
      calls,
      errors,
      cost: { known: costKnown, spent: usage },
    },
    text: lines.join('\n'),
  };
}
