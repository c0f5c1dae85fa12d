// What `--summary` says of a run, for a pull request.

import type { ComparisonSpec } from '../evals/compare/compare.ts';
import { summariseComparison, type VariantResult } from '../evals/compare/summary.ts';
import { CURRENT } from '../evals/compare/versions.ts';
import { reverseDifference } from '../evals/results/paired.ts';
import type { Run } from '../evals/types.ts';
import type { SinceShipped } from '../evals/validation/shipped.ts';
import { summariseValidation, type ValidationRun } from '../evals/validation/summary.ts';
import { type TextTable, tabulateBreakdown } from '../formats/breakdown.ts';
import { CONFUSION_HEADINGS, type Confusion, tabulateConfusion } from '../formats/confusion.ts';
import type { BaseChanges } from '../public/results.ts';
import { bullets } from '../workspace/text.ts';
import { isWeakSpots, tabulateVariants } from './breakdown.ts';
import {
  createTaskNamer,
  describeComparisonCost,
  describeTaskCost,
  listCaveats,
  listConclusions,
} from './comparison.ts';
import { describeSinceShipped, MAY_BE_WORSE } from './difference.ts';
import { describeSuite, explainVerdict } from './failures.ts';
import { describeComparison, describeEveryTime } from './figures.ts';
import { explainFinding } from './findings.ts';
import { describeLead, joinLead } from './lead.ts';
import { code, listNames, listSentences, paragraphs, table } from './markdown.ts';
import { recommendVersion } from './recommendation.ts';
import { renderSinceBase } from './since-base.ts';
import { describeCosts } from './terminal.ts';
import { describeUnattended } from './unattended.ts';

const MOST_LISTED = 10;
const MOST_IN_CELL = 4;

export interface Summary {
  /** A later summary with the same id replaces this one. */
  id: string;
  text: string;
}

/** The terminal shows a row that broke a gate. A pull request has more readers, and keeps it for good. */
function hideBrokenRows(run: ValidationRun): ValidationRun {
  return { ...run, exam: run.exam && { ...run.exam, broken: [] } };
}

function renderConfusion(confusion: Confusion[] = []): string {
  const rows = tabulateConfusion(confusion).map(([label = '', right = '', wrong = '']) => [
    code(label),
    right,
    code(wrong, 160),
  ]);
  return table(CONFUSION_HEADINGS, rows);
}

function renderTables(tables: TextTable[]): string {
  const toCell = (text: string): string => (/^\d+ of \d+$/.test(text) ? text : code(text, 160));
  const toHeading = (text: string): string => (/^[a-z ]+$/i.test(text) ? text : code(text));
  return paragraphs(
    ...tables.map(({ headings, rows }) =>
      table(
        headings.map(toHeading),
        rows.map((row) => row.map(toCell)),
      ),
    ),
  );
}

function renderChanges(since: SinceShipped, costKnown: boolean): string {
  const { difference, mayBeWorse } = since;
  const lists = Object.entries({ Fixed: difference.fixed, Broken: difference.broken });
  return paragraphs(
    code(describeSinceShipped(since, costKnown), 1200),
    bullets(lists.map(([word, ids]) => `${word}: ${listNames(ids, MOST_LISTED) || 'none'}`)),
    mayBeWorse && `**${MAY_BE_WORSE}**`,
  );
}

export function renderValidationSummary(whole: ValidationRun, sinceBase?: BaseChanges): Summary {
  const run = hideBrokenRows(whole);
  const { exam } = run;
  const { brief, shard, otherModel, variants } = run.spec;
  const validation = summariseValidation(run);
  const { baseline, sinceShipped } = validation;
  const lead = describeLead(run, validation);
  const weakSpots = validation.warnings.find(isWeakSpots);
  const warnings = validation.warnings.filter((warning) => warning !== weakSpots);
  const gates = [...new Set(whole.exam?.broken.map(({ gate }) => gate))];
  const reasons = explainVerdict(run.spec, validation).map(({ text }) => text);
  const setting = [
    variants[0].backend,
    ...(otherModel ? [code(otherModel)] : []),
    ...(shard ? [`shard ${shard.index} of ${shard.count}`] : []),
  ].join(', ');
  return {
    id: `validate ${brief.name} ${setting}`,
    text: paragraphs(
      `## ${code(brief.name)} on ${setting}: ${lead.outcome}`,
      joinLead(lead),
      weakSpots && code(explainFinding(weakSpots), 1200),
      listSentences(reasons, MOST_LISTED),
      lead.figures,
      describeUnattended(exam),
      exam && renderTables(tabulateBreakdown(exam, exam.total)),
      renderConfusion(exam?.confusion),
      gates.length > 0 && `Gates broken in the exam: ${listNames(gates, MOST_LISTED)}.`,
      `Suite: ${describeSuite(validation)}.`,
      validation.everyTime && describeEveryTime(validation.everyTime),
      baseline && `Baseline, on the suite: ${describeComparison(baseline)}.`,
      sinceBase ? renderSinceBase(sinceBase) : sinceShipped && renderChanges(sinceShipped, variants[0].costKnown),
      warnings.length > 0 && paragraphs('Warnings:', listSentences(warnings.map(explainFinding), MOST_LISTED)),
      `${describeCosts(run, validation)}.`,
    ),
  };
}

function toVariantRow(result: VariantResult, nameTask: (id: string) => string): string[] {
  const { label, passed, total, secondsPerTask } = result;
  const own = result.difference && reverseDifference(result.difference);
  const name = (ids: string[] = []): string => listNames(ids.map(nameTask), MOST_IN_CELL);
  return [
    code(label),
    `${passed} of ${total}`,
    own?.conclusion ?? '',
    name(own?.fixed),
    name(own?.broken),
    describeTaskCost(result),
    secondsPerTask.toFixed(1),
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
      code(recommendVersion(results), 1200),
      listSentences(listConclusions(run.spec, results), MOST_LISTED),
      table(
        [
          'Variant',
          'Passed',
          `Against it, ${CURRENT} is`,
          `Only ${CURRENT} passes`,
          `Only ${CURRENT} fails`,
          'Cost a task',
          'Seconds a task',
        ],
        results.map((result) => toVariantRow(result, createTaskNamer(run.spec))),
      ),
      renderTables(tabulateVariants(results)),
      scope,
      listSentences(warnings, MOST_LISTED),
      `${describeComparisonCost(run)}.`,
    ),
  };
}
