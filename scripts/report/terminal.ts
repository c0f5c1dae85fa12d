import { isRight, type TrialResult } from '../evals/policy/trials.ts';
import { summariseValidation, type Validation, type ValidationRun } from '../evals/validation/summary.ts';
import { shortPath } from '../workspace/paths.ts';
import { bullets, count } from '../workspace/text.ts';
import { isWeakSpots } from './breakdown.ts';
import { describeSinceShipped, MAY_BE_WORSE } from './difference.ts';
import { describeSuite, explainVerdict, sortWorstFirst } from './failures.ts';
import { describeComparison, describeCost, describeEveryTime, EXAM_DECIDES } from './figures.ts';
import { explainFinding } from './findings.ts';
import { describeLead, joinLead } from './lead.ts';
import { reportPath, transcriptPath } from './paths.ts';
import { renderBreakdown, renderConfusion } from './text-table.ts';
import { describeUnattended } from './unattended.ts';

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
function listTrialsToRead({ cases }: Validation): TrialResult[] {
  return cases
    .flatMap(({ trials }) => sortWorstFirst(trials).slice(0, 1))
    .filter((result) => !isRight(result))
    .slice(0, MOST_LISTED);
}

export function renderText(run: ValidationRun, validation = summariseValidation(run)): string {
  const { spec, exam } = run;
  const { verdict, warnings, baseline, triggers, sinceShipped } = validation;
  const reasons = explainVerdict(spec, validation).map(({ text }) => text);
  const lead = describeLead(run, validation);
  const unfinished = validation.cases.length - validation.passRate.total;
  const unattended = describeUnattended(exam);
  const tried = triggers.filter(({ picked }) => picked !== null);
  const transcripts = listTrialsToRead(validation).map(
    ({ trial }) => `${trial.case}: ${shortPath(transcriptPath(spec, trial))}`,
  );
  return [
    `${spec.brief.name}: ${lead.outcome}`,
    joinLead(lead),
    ...warnings.filter(isWeakSpots).map(explainFinding),
    bullets([
      ...reasons.slice(0, MOST_LISTED),
      ...(reasons.length > MOST_LISTED ? [`and ${reasons.length - MOST_LISTED} more, in the report`] : []),
    ]),
    ...(lead.figures ? [lead.figures] : []),
    ...(unattended ? [unattended] : []),
    ...(exam ? renderBreakdown(exam) : []),
    ...renderConfusion(exam?.confusion),
    `Suite: ${describeSuite(validation)}${unfinished > 0 && validation.passRate.total > 0 ? `; no result for ${count(unfinished, 'other case')}` : ''}`,
    ...(validation.everyTime ? [describeEveryTime(validation.everyTime)] : []),
    ...(baseline
      ? [`Baseline, on the suite: ${describeComparison(baseline)}${exam?.baseline ? `. ${EXAM_DECIDES}` : ''}`]
      : []),
    ...(tried.length > 0
      ? [`Triggers: ${tried.filter(({ picked, should }) => picked === should).length} of ${tried.length} right`]
      : []),
    ...(sinceShipped ? [describeSinceShipped(sinceShipped, spec.variants[0].costKnown)] : []),
    describeCosts(run, validation),
    ...(sinceShipped?.mayBeWorse && verdict === 'ship' ? [`Warning: ${MAY_BE_WORSE}`] : []),
    ...warnings.filter((warning) => !isWeakSpots(warning)).map((warning) => `Warning: ${explainFinding(warning)}`),
    ...(transcripts.length > 0 ? ['Transcripts to read:', bullets(transcripts)] : []),
    `Report: ${reportPath(spec)}`,
  ].join('\n');
}
