import { addUsage, NO_USAGE, type Usage } from '../../backends/backend.ts';
import type { CaseResult } from '../../evals/policy/cases.ts';
import { isUsable, type TrialResult } from '../../evals/policy/trials.ts';
import { mean } from '../../evals/results/statistics.ts';
import type { Validation, ValidationRun } from '../../evals/validation/summary.ts';
import { count } from '../../workspace/text.ts';
import { describeCost, dollars, groupDigits } from '../figures.ts';
import type { Content } from '../markup.ts';
import type { PageSection } from './document.ts';
import { paragraph, subsection, table } from './elements.ts';

const listCounted = (cases: CaseResult[]): TrialResult[] => cases.flatMap(({ trials }) => trials.filter(isUsable));
const sum = (parts: Usage[]): Usage => parts.reduce((total, part) => addUsage(total, part), NO_USAGE);
const sumTrials = (results: TrialResult[]): Usage => sum(results.map(({ trial }) => trial.usage));

export function renderSpending(
  spent: { usage: Usage; calls: number; usageIncomplete?: boolean },
  costKnown: boolean,
): Content {
  const { usage, calls, usageIncomplete } = spent;
  return paragraph(
    `This run made ${count(calls, 'call')}, for ${usageIncomplete ? 'at least ' : ''}${describeCost(usage, costKnown)}. Results stored by earlier runs are not paid for again.`,
  );
}

function describeTask(results: TrialResult[], costKnown: boolean): string {
  const { costUsd, inputTokens, outputTokens } = sumTrials(results);
  const tokens = groupDigits((inputTokens + outputTokens) / results.length);
  const seconds = mean(results.flatMap(({ trial }) => trial.seconds ?? []));
  return `A task of the suite costs the agent about ${costKnown ? dollars(costUsd / results.length) : `${tokens} tokens`}${seconds >= 0.05 ? `, and takes ${seconds.toFixed(1)} seconds` : ''}.`;
}

export function costSection(
  run: ValidationRun,
  { cases, baselineCases, parentCases, usage, unusedTools }: Validation,
): PageSection {
  const [{ costKnown }] = run.spec.variants;
  const own = listCounted(cases);
  const baseline = listCounted(baselineCases);
  const triggers = listCounted(parentCases);
  const rows = Object.entries({
    'The agent': sumTrials(own),
    'The baseline': sumTrials(baseline),
    'The judge': sum(
      [...own, ...baseline, ...triggers].flatMap(({ grades }) => grades.flatMap((grade) => grade.usage ?? [])),
    ),
    Triggers: sumTrials(triggers),
    'The exam': run.exam?.usage ?? NO_USAGE,
    'All the evidence, whenever it ran': usage,
  })
    .filter(([, part]) => part.inputTokens + part.outputTokens + part.costUsd > 0)
    .map(([label, { inputTokens, outputTokens, costUsd }]) => [
      label,
      groupDigits(inputTokens),
      groupDigits(outputTokens),
      costKnown ? dollars(costUsd) : 'unknown',
    ]);
  const body = [
    own.length > 0 && paragraph(describeTask(own, costKnown), 'lead'),
    table(['Calls of', 'Tokens in', 'Tokens out', 'At list price'], rows),
    renderSpending(run, costKnown),
    unusedTools.length > 0 &&
      subsection(
        'unused-tools',
        'Tools granted but never used',
        paragraph(`${unusedTools.join(', ')}. Remove each, or add a case that needs it.`),
      ),
  ];
  return { id: 'cost', title: 'What does it cost?', body };
}
