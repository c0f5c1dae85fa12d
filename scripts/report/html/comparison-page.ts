import type { ComparisonSpec } from '../../evals/compare/compare.ts';
import { summariseComparison, type VariantResult } from '../../evals/compare/summary.ts';
import { CURRENT } from '../../evals/compare/versions.ts';
import type { TrialResult } from '../../evals/policy/trials.ts';
import { reverseDifference } from '../../evals/results/paired.ts';
import type { Run } from '../../evals/types.ts';
import { tabulateVariants } from '../breakdown.ts';
import { createTaskNamer, describeTaskCost, listCaveats, listConclusions } from '../comparison.ts';
import { type Content, markup } from '../markup.ts';
import { recommendVersion } from '../recommendation.ts';
import { type ReplyPair, renderPairs, renderPromptDiff } from './changes.ts';
import { variantsChart } from './charts.ts';
import { renderSpending } from './cost.ts';
import { renderDocument, repeatSection } from './document.ts';
import { badge, list, paragraph, subsection, table } from './elements.ts';
import { Transcripts } from './transcripts.ts';

type Trials = Map<string, TrialResult>;

const indexTrials = ({ tasks }: VariantResult): Trials => new Map(tasks.map(({ id, result }) => [id, result]));

/** From the other variant to the current one, the worst changes first. */
function listPairs(current: Trials, variant: VariantResult): ReplyPair[] {
  if (!variant.difference) return [];
  const { broken, fixed, scoredLower, scoredHigher } = reverseDifference(variant.difference);
  const other = indexTrials(variant);
  return Object.entries({ broken, fixed, 'scored lower': scoredLower, 'scored higher': scoredHigher }).flatMap(
    ([change, ids]) =>
      ids.flatMap((id) => {
        const before = other.get(id);
        const after = current.get(id);
        return before && after
          ? [{ name: after.testCase.split === 'suite' ? id : undefined, change, before, after }]
          : [];
      }),
  );
}

function renderVariants(results: VariantResult[]): Content {
  const rows = results.map((result, index) => [
    markup`${index + 1}. ${result.label}`,
    result.difference && badge(reverseDifference(result.difference).conclusion),
    ...(result.total > 0
      ? [`${result.passed} of ${result.total}`, describeTaskCost(result), result.secondsPerTask.toFixed(1)]
      : ['no result', '', '']),
  ]);
  return [
    variantsChart(results),
    table(['Variant', `Against it, ${CURRENT} is`, 'Passed', 'Cost a task', 'Seconds a task'], rows),
  ];
}

function renderMisses(nameTask: (id: string) => string, results: VariantResult[], transcripts: Transcripts): Content {
  const misses = results.map(({ label, tasks }) => {
    const failed = tasks.filter(({ passed }) => !passed);
    const items = failed.map(({ id, result }) => [transcripts.link(result), nameTask(id)]);
    return (
      failed.length > 0 &&
      markup`<details><summary>${label} missed ${failed.length}</summary>${list(items, 'bare')}</details>`
    );
  });
  return misses.some(Boolean) ? misses : paragraph('No task that has a result was missed.');
}

export function renderComparisonPage(
  run: Run<ComparisonSpec>,
  command: string,
  results = summariseComparison(run),
): string {
  const { spec } = run;
  const { brief, prompts, variants } = spec;
  const [current = new Map()] = results.slice(0, 1).map(indexTrials);
  const changes = results.slice(1).map((variant) => ({ ...variant, pairs: listPairs(current, variant) }));
  const paired = changes.flatMap(({ pairs }) => pairs.flatMap(({ before, after }) => [before, after]));
  const groups = [
    ...results.map(({ tasks }) => tasks.flatMap(({ passed, result }) => (passed ? [] : [result]))),
    paired,
  ];
  const transcripts = new Transcripts(run, groups);
  const nameTask = createTaskNamer(spec);
  const changed = changes.map(({ label, pairs }, index) =>
    subsection(`variant-${index + 2}`, `From ${label} to ${CURRENT}`, [
      renderPromptDiff(prompts[label], prompts[CURRENT]),
      pairs.length > 0 ? renderPairs(pairs, transcripts) : paragraph('No task changed its result.'),
    ]),
  );
  const breakdown = tabulateVariants(results).map(({ headings, rows }) => table(headings, rows));
  const models = list(
    variants.map(({ label, backend, model }) => `${label}: ${backend}, ${model ?? "the CLI's default model"}`),
  );
  return renderDocument({
    name: brief.name,
    outcome: 'comparison',
    about: brief.summary,
    lead: [
      paragraph(recommendVersion(results), 'lead'),
      listCaveats(run, results).map((caveat) => paragraph(caveat, 'muted')),
    ],
    hasFailures: transcripts.hasFailures,
    sections: [
      {
        id: 'variants',
        title: 'Which is better?',
        body: [list(listConclusions(spec, results)), renderVariants(results)],
      },
      breakdown.length > 0 && { id: 'breakdown', title: 'How did each do on the practice rows?', body: breakdown },
      { id: 'changes', title: 'What changed?', body: changed },
      { id: 'misses', title: 'What did each miss?', body: renderMisses(nameTask, results, transcripts) },
      { id: 'cost', title: 'What did it cost?', body: renderSpending(run, variants[0].costKnown) },
      transcripts.toSection(nameTask),
      repeatSection(command, models),
    ],
  });
}
