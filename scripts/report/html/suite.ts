// The suite's evidence: by case, by failure mode, by score, and against the baseline.
import type { CaseResult } from '../../evals/policy/cases.ts';
import { isRight, isUsable, type TrialResult } from '../../evals/policy/trials.ts';
import type { Variant } from '../../evals/types.ts';
import type { Validation } from '../../evals/validation/summary.ts';
import { type Brief, splitReference } from '../../formats/brief.ts';
import { count } from '../../workspace/text.ts';
import { nameBaseline } from '../commits.ts';
import { describeSuite } from '../failures.ts';
import { describeComparison, describeEveryTime, EXAM_DECIDES } from '../figures.ts';
import { type Content, markup } from '../markup.ts';
import { scoresChart } from './charts.ts';
import { badge, list, paragraph, prose, subsection, table } from './elements.ts';
import type { Transcripts } from './transcripts.ts';

export function renderCases(validation: Validation, transcripts: Transcripts): Content {
  const { cases } = validation;
  const dimensions = (cases[0]?.testCase.dimensions ?? []).filter(({ id }) => cases.some(({ scores }) => id in scores));
  const rows = cases.map(({ id, testCase, flaky, trials, missing, scores }) => [
    markup`${id} ${flaky && badge('flaky')}`,
    markup`<span class="muted">${testCase.kind}</span>`,
    [transcripts.link(...trials), missing > 0 && badge(`${missing} without a result`)],
    ...dimensions.map(({ id: dimension, least }) => {
      const score = scores[dimension];
      return score !== undefined && markup`<span class="${score < least && 'low'}">${score}</span>`;
    }),
  ]);
  const fine = cases.map(({ status, trials }) => status === 'passed' && trials.every(isRight));
  const scores = cases.flatMap(({ trials }) => trials.flatMap((trial) => trial.scores));
  const charts = dimensions.map(({ id, least }) =>
    scoresChart(
      id,
      scores.filter(({ dimension }) => dimension === id).map(({ score }) => score),
      least,
    ),
  );
  return subsection('cases', 'The test cases', [
    paragraph(
      `Suite: ${describeSuite(validation)}. The builder has seen these cases, so this is not accuracy on new work.`,
    ),
    validation.everyTime && paragraph(describeEveryTime(validation.everyTime)),
    table(['Case', 'Kind', 'Runs', ...dimensions.map(({ id }) => id)], rows, (row) => Boolean(fine[row])),
    charts.length > 0 && markup`<div class="charts">${charts}</div>`,
  ]);
}

/** A gate answers for its own checks, and a case for its own checks and scores, so neither is blamed for the other.
 * Yet a case whose run broke a gate has not passed. */
function judgeEvidence(result: TrialResult, gate: string | undefined): string {
  const checks = result.checks.filter((check) => check.gate === gate);
  if (checks.some(({ status }) => status === 'failed')) return 'failed';
  if (!gate && result.checks.some(({ status }) => status === 'failed')) return 'broke a gate';
  if (!gate && result.lowScores.length > 0) return 'low score';
  const isOpen = gate ? checks.some(({ status }) => status === 'open') : result.isOpen;
  return isOpen || !isUsable(result) ? 'incomplete' : 'passed';
}

function renderEvidence(
  reference: string,
  cases: CaseResult[],
  transcripts: Transcripts,
): { status: string; body: Content } {
  const { kind, target } = splitReference(reference.toLowerCase());
  const gate = kind === 'gate' ? target : undefined;
  const own = cases.filter(({ id }) => gate || id === target);
  const trials = own.flatMap((testCase) => testCase.trials);
  const having = (outcome: string): TrialResult[] => trials.filter((result) => judgeEvidence(result, gate) === outcome);
  const held = having('passed');
  const isWhole = held.length > 0 && own.every(({ missing }) => missing === 0);
  const status =
    ['failed', 'broke a gate', 'low score', 'incomplete'].find((outcome) => having(outcome).length > 0) ??
    (isWhole ? 'passed' : 'incomplete');
  const against = ['failed', 'broke a gate', 'low score'].flatMap(having);
  const links = transcripts.link(...(gate || against.length > 0 ? against : trials));
  return {
    status,
    body: markup`${badge(status)} <code>${reference}</code> <span class="muted">${trials.length > 0 && `held in ${held.length} of ${count(trials.length, 'run')}`}</span> ${links}`,
  };
}

export function renderFailureModes({ failures }: Brief, { cases }: Validation, transcripts: Transcripts): Content {
  const evidence = failures.map(({ checked_by }) => checked_by.map((own) => renderEvidence(own, cases, transcripts)));
  const rows = failures.map(({ what, cost, residual, prevented_by }, row) => [
    markup`${prose(what)}${paragraph(cost, 'muted')}${residual && paragraph(`Remains: ${residual}`, 'muted')}`,
    list(
      prevented_by.map((reference) => markup`<code>${reference}</code>`),
      'bare',
    ),
    list(evidence[row]?.map(({ body }) => body) ?? [], 'bare'),
  ]);
  const isFine = (row: number): boolean => Boolean(evidence[row]?.every(({ status }) => status === 'passed'));
  return subsection(
    'failure-modes',
    'The failures that the brief lists',
    table(['Failure', 'Prevention', 'Evidence'], rows, isFine),
  );
}

export function renderBaseline(
  { baseline, cases, baselineCases }: Validation,
  { backend, plain }: Variant,
  transcripts: Transcripts,
  isInExam: boolean,
): Content {
  if (!baseline) return undefined;
  const own = new Map(cases.map((result) => [result.id, result]));
  const others = new Map(baselineCases.map((result) => [result.id, result]));
  const renderSide = (result: CaseResult | undefined, score: number): Content => {
    const trials = result?.trials.filter(isUsable) ?? [];
    const passed = trials.filter(({ status }) => status === 'passed').length;
    return markup`${transcripts.link(...trials)}<span class="muted">checks ${passed} of ${trials.length}${score > 0 && `, score ${score.toFixed(1)}`}</span>`;
  };
  const rows = baseline.cases.map((pair) => [
    pair.id,
    badge(pair.outcome),
    renderSide(own.get(pair.id), pair.agent),
    renderSide(others.get(pair.id), pair.baseline),
  ]);
  return subsection('baseline', 'Against the baseline, on the suite', [
    paragraph(`${describeComparison(baseline)}.${isInExam ? ` ${EXAM_DECIDES}` : ''}`),
    paragraph(
      `The baseline is ${plain ? `${nameBaseline(backend, plain)}, on the same model` : 'the same model with a short prompt'}. Checks decide a case, and the mean score breaks a tie.`,
      'muted',
    ),
    table(['Case', 'Outcome', 'Agent', 'Baseline'], rows, (row) => baseline.cases[row]?.outcome !== 'loss'),
  ]);
}

export function renderTriggers({ triggers }: Validation): Content {
  const rows = triggers.map(({ prompt, should, picked }) => [
    prompt,
    should ? 'yes' : 'no',
    badge(picked === null ? 'not tried' : picked === should ? 'right' : 'wrong'),
  ]);
  const isFine = (row: number): boolean => triggers[row]?.picked === triggers[row]?.should;
  return (
    rows.length > 0 &&
    subsection(
      'triggers',
      'Is it picked for the right work?',
      table(['Prompt', 'Should pick it', 'The parent was'], rows, isFine),
    )
  );
}
