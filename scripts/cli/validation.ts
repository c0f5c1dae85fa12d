import { type CaseResult, troubleIn } from '../evals/cases.ts';
import { callsOf, type Job } from '../evals/plan.ts';
import { writeTranscript } from '../evals/transcript.ts';
import { labelOf, type Validation } from '../evals/validate.ts';
import { describeComparison, describeRate, dollars } from '../evals/wording.ts';
import { shortPath } from '../workspace/paths.ts';
import { bullets, count } from '../workspace/text.ts';
import type { Answer } from './answer.ts';

const MOST_LISTED = 10;
const EXITS = { ship: 'fine', 'no-ship': 'no', incomplete: 'unfinished' } as const;

export function describePlan(name: string, jobs: Job[]): Answer {
  const planned = jobs.map((job) => ({ job: labelOf(job), ...callsOf(job) }));
  const kinds = ['agent', 'baseline', 'judge', 'trigger'] as const;
  const spell = (calls: Record<string, unknown>): string =>
    kinds.flatMap((kind) => (calls[kind] ? `${calls[kind]} ${kind}` : [])).join(', ');
  const totals = Object.fromEntries(kinds.map((kind) => [kind, planned.reduce((sum, job) => sum + job[kind], 0)]));
  const total = Object.values(totals).reduce((sum, calls) => sum + calls, 0);
  const lines = [
    ...planned.map((job) => `${job.job}: ${spell(job) || 'run checks only'}`),
    total > 0 ? `${count(total, 'call')} planned: ${spell(totals)}.` : '0 calls planned: every result is stored.',
  ];
  return { json: { name, dryRun: true, calls: { ...totals, total }, planned }, text: lines.join('\n') };
}

function caseAsJson({ trials, ...testCase }: CaseResult): object {
  return {
    ...testCase,
    trials: trials.map((trial) => {
      const { status, checks, scores, usage } = trial;
      return {
        status,
        failed: checks.filter((check) => check.status === 'failed'),
        scores,
        usage,
        transcript: writeTranscript(trial),
      };
    }),
  };
}

function changeLines({ sinceShipped }: Validation): string[] {
  if (!sinceShipped) return [];
  const changed = sinceShipped
    .filter(({ change }) => change !== 'same')
    .map(({ id, change, after }) => `${id} ${change}${change === 'new' ? ` (${after?.status})` : ''}`);
  const both = sinceShipped.filter(({ before, after }) => before && after && after.status !== 'incomplete');
  const cost = (side: 'before' | 'after'): string =>
    dollars(both.reduce((sum, change) => sum + (change[side]?.costUsd ?? 0), 0));
  return [
    `Since it shipped: ${changed.join(', ') || 'no case changed'}. One pass of the same cases cost ${cost('before')}, now ${cost('after')}.`,
  ];
}

/** The worst trial of each case that needs reading. */
function transcriptLines(cases: CaseResult[]): string[] {
  const worst = cases
    .flatMap(({ trials }) => trials.toSorted((a, b) => troubleIn(b) - troubleIn(a)).slice(0, 1))
    .filter((trial) => troubleIn(trial) > 0);
  const lines = worst
    .slice(0, MOST_LISTED)
    .map((trial) => `${trial.played.testCase.id}: ${shortPath(writeTranscript(trial))}`);
  return lines.length > 0 ? ['Transcripts to read:', bullets(lines)] : [];
}

export function describeValidation(name: string, validation: Validation, report: string): Answer {
  const { cases, baselineCases, usage, spent, ...rest } = validation;
  const { verdict, reasons, warnings, passRate, baseline, triggers, calls } = validation;
  const tried = triggers.filter(({ picked }) => picked !== null);
  const lines = [
    `${name}: ${verdict}`,
    bullets([
      ...reasons.slice(0, MOST_LISTED),
      ...(reasons.length > MOST_LISTED ? [`and ${reasons.length - MOST_LISTED} more, in the report`] : []),
    ]),
    `Hard checks: ${describeRate(passRate)}`,
    ...(baseline ? [`Baseline: ${describeComparison(baseline)}`] : []),
    ...(tried.length > 0
      ? [`Triggers: ${tried.filter(({ picked, should }) => picked === should).length} of ${tried.length} right`]
      : []),
    ...changeLines(validation),
    `Cost: ${dollars(spent.costUsd)} in ${count(calls, 'call')} now; ${dollars(usage.costUsd)} for all the trials counted`,
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...transcriptLines(cases),
    `Report: ${report}`,
  ];
  return {
    exit: EXITS[verdict],
    json: {
      name,
      ...rest,
      report,
      cost: { spent, total: usage },
      cases: cases.map(caseAsJson),
      baselineCases: baselineCases.map(caseAsJson),
    },
    text: lines.join('\n'),
  };
}
