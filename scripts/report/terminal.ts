import { describeAccuracy } from '../evals/exam/wording.ts';
import { countFailures, type TrialResult } from '../evals/results/trial.ts';
import { describeComparison, describeCost } from '../evals/results/wording.ts';
import { summariseSinceShipped } from '../evals/validation/shipped.ts';
import type { ValidationRun } from '../evals/validation/spec.ts';
import { summariseValidation, type Validation } from '../evals/validation/summary.ts';
import { shortPath } from '../workspace/paths.ts';
import { bullets, count } from '../workspace/text.ts';
import { describeSuite, explainVerdict } from './failures.ts';
import { reportPath, transcriptPath } from './paths.ts';
import { renderConfusion } from './text-table.ts';

const MOST_LISTED = 10;

export function describeCosts(
  { spec, usage: spent, usageIncomplete, calls }: ValidationRun,
  { usage }: Validation,
): string {
  const [{ costKnown, defaultEndpoint, backend }] = spec.variants;
  const why = defaultEndpoint ? `${backend} reports none` : 'a custom endpoint has its own prices';
  const [now, all] = [spent, usage].map((part) => describeCost(part, costKnown));
  return `Cost: ${costKnown ? '' : `unknown, since ${why}. `}${usageIncomplete ? 'at least ' : ''}${now} in ${count(calls, 'call')} now; ${all} for all the trials counted`;
}

/** The worst trial of each case that needs reading. */
function listTrialsToRead({ spec }: ValidationRun, { cases }: Validation): TrialResult[] {
  const rate = (result: TrialResult): number => countFailures(result, spec.brief.tier);
  return cases
    .flatMap(({ trials }) => trials.toSorted((a, b) => rate(b) - rate(a)).slice(0, 1))
    .filter((result) => rate(result) > 0)
    .slice(0, MOST_LISTED);
}

export function renderText(run: ValidationRun, validation = summariseValidation(run)): string {
  const { spec } = run;
  const { verdict, warnings, baseline, triggers } = validation;
  const reasons = explainVerdict(spec, validation).map(({ text }) => text);
  const since = summariseSinceShipped(spec, validation);
  const unfinished = validation.cases.length - validation.passRate.total;
  const tried = triggers.filter(({ picked }) => picked !== null);
  const transcripts = listTrialsToRead(run, validation).map(
    ({ trial }) => `${trial.case}: ${shortPath(transcriptPath(spec, trial))}`,
  );
  return [
    `${spec.brief.name}: ${verdict}`,
    describeAccuracy(spec.exam),
    ...renderConfusion(spec.exam?.confusion),
    bullets([
      ...reasons.slice(0, MOST_LISTED),
      ...(reasons.length > MOST_LISTED ? [`and ${reasons.length - MOST_LISTED} more, in the report`] : []),
    ]),
    `Suite: ${describeSuite(validation, spec.brief.tier)}${unfinished > 0 && validation.passRate.total > 0 ? `; no result for ${count(unfinished, 'other case')}` : ''}`,
    ...(baseline ? [`Baseline, on the suite: ${describeComparison(baseline)}`] : []),
    ...(tried.length > 0
      ? [`Triggers: ${tried.filter(({ picked, should }) => picked === should).length} of ${tried.length} right`]
      : []),
    ...(since ? [since.text] : []),
    describeCosts(run, validation),
    ...(since?.mayBeWorse && verdict === 'ship' ? ['Warning: This version may be worse than the installed one.'] : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...(transcripts.length > 0 ? ['Transcripts to read:', bullets(transcripts)] : []),
    `Report: ${reportPath(spec)}`,
  ].join('\n');
}
