import * as evals from '../../evals/compare/compare.ts';
import { summariseComparison } from '../../evals/compare/summary.ts';
import type { RunOptions } from '../../evals/progress.ts';
import { comparisonPath, describeComparisonRun } from '../../report/comparison.ts';
import { renderComparisonPage } from '../../report/page.ts';
import { renderComparisonSummary } from '../../report/summary.ts';
import { refuseForeignSummary, writeSummary } from '../../report/summary-file.ts';
import { writeAtomic } from '../../workspace/files.ts';
import { count } from '../../workspace/text.ts';
import type { Answer } from '../answer.ts';
import { quoteCommand, withEvaluation } from '../evaluation.ts';
import { withProgress } from '../progress.ts';

interface Options extends evals.CompareOptions, Omit<RunOptions, 'signal'> {
  failIfWorse?: boolean;
  dryRun?: boolean;
  sandbox?: boolean;
  summary?: string;
}

export function compare(name: string, options: Options): Promise<Answer> {
  refuseForeignSummary(options.summary);
  return withEvaluation(name, options, async (loaded, { signal }, harness) => {
    if (options.dryRun) {
      const calls = await evals.countComparisonCalls(loaded, options, harness);
      const text = Object.entries(calls).map(([label, amount]) => `${label}: ${count(amount, 'call')} planned`);
      return { json: { name: loaded.agent.name, dryRun: true, calls }, text: text.join('\n') };
    }
    const run = await withProgress((progress) => evals.compare(loaded, { ...options, ...progress, signal }, harness));
    const results = summariseComparison(run);
    writeAtomic(comparisonPath(run.spec), renderComparisonPage(run, quoteCommand(), results));
    if (options.summary) writeSummary(options.summary, renderComparisonSummary(run, results));
    const isBeaten = options.failIfWorse && results.some(({ difference }) => difference?.conclusion === 'better');
    const exit = isBeaten ? 'no' : results.some(({ missing }) => missing > 0) ? 'unfinished' : 'fine';
    return { exit, ...describeComparisonRun(run, results) };
  });
}
