import type { LoadedAgent } from '../agent/load.ts';
import * as evals from '../evals/compare/compare.ts';
import { beatsCurrent, summariseComparison, type VariantResult } from '../evals/compare/summary.ts';
import type { Dependencies } from '../evals/dependencies.ts';
import type { Run } from '../evals/types.ts';
import type { ComparePlanResult, CompareResult } from '../public/results.ts';
import type { CompareParams } from '../public/workspace.ts';
import { comparisonPath, describeComparisonRun } from '../report/comparison.ts';
import { renderComparisonPage } from '../report/page.ts';
import { renderComparisonSummary } from '../report/summary.ts';
import { refuseForeignSummary, writeSummary } from '../report/summary-file.ts';
import { writeAtomic } from '../workspace/files.ts';
import { DEFAULTS } from '../workspace/options.ts';
import { resolveHere } from '../workspace/paths.ts';
import { count } from '../workspace/text.ts';
import type { Checked, Views } from './call.ts';
import { quoteCommand } from './command-line.ts';
import { withEvaluation } from './evaluation.ts';

export type CompareRequest = Checked<CompareParams> & { dryRun?: boolean };

type CompareViews = Views<CompareResult | ComparePlanResult>;

export async function compareAndReport(
  loaded: LoadedAgent,
  options: CompareRequest,
  dependencies: Dependencies,
  command: string,
): Promise<Views<CompareResult> & { run: Run<evals.ComparisonSpec>; results: VariantResult[] }> {
  const run = await evals.compare(loaded, { ...DEFAULTS, ...options }, dependencies);
  const results = summariseComparison(run);
  writeAtomic(comparisonPath(run.spec), renderComparisonPage(run, command, results));
  const isBeaten = options.failIfWorse && results.some(beatsCurrent);
  // Tasks that only one side took show nothing, and so must not read as a pass.
  const isPartial = results.some(
    ({ missing, unpairedMisses, difference }) => missing + unpairedMisses > 0 || difference?.total === 0,
  );
  const exit = isBeaten ? 'no' : isPartial ? 'unfinished' : 'fine';
  return { exit, ...describeComparisonRun(run, results), run, results };
}

export function compare(name: string, options: CompareRequest): Promise<CompareViews> {
  const summary = options.summary === undefined ? undefined : resolveHere(options.summary);
  refuseForeignSummary(summary);
  return withEvaluation(name, options, async (loaded, dependencies): Promise<CompareViews> => {
    if (options.dryRun) {
      const { calls } = await evals.planComparison(loaded, { ...DEFAULTS, ...options }, dependencies);
      const text = Object.entries(calls).map(([label, amount]) => `${label}: ${count(amount, 'call')} planned`);
      return { json: { name: loaded.agent.name, dryRun: true, calls }, text: text.join('\n') };
    }
    const { run, results, ...views } = await compareAndReport(
      loaded,
      options,
      dependencies,
      quoteCommand(name, options),
    );
    if (summary) writeSummary(summary, renderComparisonSummary(run, results));
    return views;
  });
}
