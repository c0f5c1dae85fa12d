// What `--summary` says of a run, for a pull request.
import type { ComparisonSpec } from '../evals/compare/compare.ts';
import { summariseComparison, type VariantResult } from '../evals/compare/summary.ts';
import { CURRENT } from '../evals/compare/versions.ts';
import { describeAccuracy } from '../evals/exam/wording.ts';
import type { Difference } from '../evals/results/paired.ts';
import { describeComparison } from '../evals/results/wording.ts';
import type { Run } from '../evals/types.ts';
import { type SinceShipped, summariseSinceShipped } from '../evals/validation/shipped.ts';
import type { ValidationRun } from '../evals/validation/spec.ts';
import { summariseValidation } from '../evals/validation/summary.ts';
import { CONFUSION_HEADINGS, type Confusion, tabulateConfusion } from '../formats/confusion.ts';
import { bullets } from '../workspace/text.ts';
import { describeComparisonCost, describeTaskCost, listCaveats, nameTask } from './comparison.ts';
import { describeSuite, explainVerdict } from './failures.ts';
import { code, listNames, listSentences, paragraphs, table } from './markdown.ts';
import { describeCosts } from './terminal.ts';

const MOST_LISTED = 10;
const MOST_IN_CELL = 4;

export interface Summary {
  /** A later summary with the same id replaces this one. */
  id: string;
  text: string;
}

/** The terminal shows a row that broke a gate. A pull request has more readers, and keeps it for good. */
function hideBrokenRows(run: ValidationRun): ValidationRun {
  const { exam } = run.spec;
  return { ...run, spec: { ...run.spec, exam: exam && { ...exam, broken: [] } } };
}

function renderConfusion(confusion: Confusion[] = []): string {
  const rows = tabulateConfusion(confusion).map(([label = '', right = '', wrong = '']) => [
    code(label),
    right,
    code(wrong, 160),
  ]);
  return table(CONFUSION_HEADINGS, rows);
}

function renderChanges({ difference, mayBeWorse, text }: SinceShipped): string {
  const lists = Object.entries({ Fixed: difference.fixed, Broken: difference.broken });
  return paragraphs(
    code(text, 1200),
    bullets(lists.map(([word, ids]) => `${word}: ${listNames(ids, MOST_LISTED) || 'none'}`)),
    mayBeWorse && '**This version may be worse than the installed one.**',
  );
}

export function renderValidationSummary(whole: ValidationRun): Summary {
  const run = hideBrokenRows(whole);
  const { brief, exam, shard, otherModel, variants } = run.spec;
  const validation = summariseValidation(run);
  const { verdict, baseline, warnings } = validation;
  const since = summariseSinceShipped(run.spec, validation);
  const gates = [...new Set(whole.spec.exam?.broken.map(({ gate }) => gate))];
  const reasons = explainVerdict(run.spec, validation).map(({ text }) => text);
  const setting = [
    variants[0].backend,
    ...(otherModel ? [code(otherModel)] : []),
    ...(shard ? [`shard ${shard.index} of ${shard.count}`] : []),
  ].join(', ');
  return {
    id: `validate ${brief.name} ${setting}`,
    text: paragraphs(
      `## ${code(brief.name)} on ${setting}: ${verdict}`,
      describeAccuracy(exam),
      renderConfusion(exam?.confusion),
      listSentences(reasons, MOST_LISTED),
      gates.length > 0 && `Gates broken in the exam: ${listNames(gates, MOST_LISTED)}.`,
      `Suite: ${describeSuite(validation, brief.tier)}.`,
      baseline && `Baseline, on the suite: ${describeComparison(baseline)}.`,
      since && renderChanges(since),
      warnings.length > 0 && paragraphs('Warnings:', listSentences(warnings, MOST_LISTED)),
      `${describeCosts(run, validation)}.`,
    ),
  };
}

function toVariantRow(spec: ComparisonSpec, result: VariantResult): string[] {
  const { label, passed, total, difference, secondsPerTask } = result;
  const name = (ids: Difference['fixed'] = []): string =>
    listNames(
      ids.map((id) => nameTask(spec, id)),
      MOST_IN_CELL,
    );
  return [
    ...[code(label), `${passed} of ${total}`, difference?.conclusion ?? ''],
    ...[name(difference?.fixed), name(difference?.broken)],
    ...[describeTaskCost(result), secondsPerTask.toFixed(1)],
  ];
}

export function renderComparisonSummary(run: Run<ComparisonSpec>, results = summariseComparison(run)): Summary {
  const { brief, variants } = run.spec;
  const [{ backend }] = variants;
  const [scope, ...warnings] = listCaveats(run, results);
  return {
    id: `compare ${brief.name} ${backend}`,
    text: paragraphs(
      `## ${code(brief.name)} on ${backend}: versions compared`,
      table(
        ['Variant', 'Passed', `Against ${CURRENT}`, 'Fixed', 'Broken', 'Cost a task', 'Seconds a task'],
        results.map((result) => toVariantRow(run.spec, result)),
      ),
      scope,
      listSentences(warnings, MOST_LISTED),
      `${describeComparisonCost(run)}.`,
    ),
  };
}
