import { addUsage } from '../backends/backend.ts';
import { describeAccuracy } from '../evals/exam/wording.ts';
import type { CaseResult } from '../evals/results/cases.ts';
import { describeCost, dollars } from '../evals/results/wording.ts';
import type { ValidationRun } from '../evals/validation/spec.ts';
import type { Validation } from '../evals/validation/summary.ts';
import { splitReference } from '../formats/brief.ts';
import { CONFUSION_HEADINGS, tabulateConfusion } from '../formats/confusion.ts';
import { count } from '../workspace/text.ts';
import { badge, list, pickTone, section, table } from './elements.ts';
import { type Content, type Markup, markup } from './markup.ts';

const figure = (label: string, value: string, note: string): Markup =>
  markup`<div><dt>${label}</dt><dd><b>${value}</b>${note}</dd></div>`;

export function verdictSection({ spec }: ValidationRun, validation: Validation): Markup {
  const {
    brief,
    variants: [{ costKnown }],
  } = spec;
  const { verdict, reasons, warnings, passRate, baseline, usage, cases } = validation;
  const trials = cases.reduce((sum, testCase) => sum + testCase.trials.length, 0);
  const confusion = tabulateConfusion(spec.exam?.confusion ?? []);
  const figures = [
    figure('Suite', `${passRate.passed} of ${count(passRate.total, 'case')}`, 'passed their hard checks'),
    baseline &&
      figure(
        'Against the baseline',
        `${baseline.wins} won, ${baseline.losses} lost, ${baseline.ties} tied`,
        baseline.conclusion,
      ),
    figure('Evidence', count(trials, 'trial'), `${describeCost(usage, costKnown)} in all`),
  ];
  return markup`<header id="verdict" class="${pickTone(verdict)}">
<p class="muted">Tier ${brief.tier} · ${brief.type} · ${brief.summary}</p>
<h1>${brief.name} ${badge(verdict)}</h1>
<p><b>${describeAccuracy(spec.exam)}</b></p>${confusion.length > 0 && table(CONFUSION_HEADINGS, confusion)}
${list(reasons)}${list(warnings, 'warnings')}<dl class="figures">${figures}</dl></header>`;
}

function evidenceFor(reference: string, cases: CaseResult[]): Markup {
  const { kind, target } = splitReference(reference.toLowerCase());
  const trials = cases.filter(({ id }) => kind === 'gate' || id === target).flatMap((testCase) => testCase.trials);
  const outcomes = trials.map(({ checks }) =>
    checks.filter(({ gate }) => (kind === 'gate' ? gate === target : true)).map(({ status }) => status),
  );
  const held = outcomes.filter((statuses) => statuses.every((status) => status === 'passed')).length;
  const isBroken = outcomes.flat().includes('failed');
  const status = isBroken ? 'failed' : held > 0 && held === trials.length ? 'passed' : 'incomplete';
  return markup`${badge(status)} <code>${reference}</code> <span class="muted">${held}/${trials.length} trials</span>`;
}

export function failureModesSection({ spec: { brief } }: ValidationRun, { cases }: Validation): Markup {
  const rows = brief.failures.map(({ what, cost, residual, prevented_by, checked_by }) => [
    markup`<b>${what}</b><p class="muted">${cost}</p>${residual && markup`<p class="muted">Remains: ${residual}</p>`}`,
    list(
      prevented_by.map((reference) => markup`<code>${reference}</code>`),
      'bare',
    ),
    list(
      checked_by.map((reference) => evidenceFor(reference, cases)),
      'bare',
    ),
  ]);
  return section('failure-modes', 'Failure modes', table(['Failure', 'Prevention', 'Evidence'], rows));
}

export function triggersSection({ triggers }: Validation): Content {
  const rows = triggers.map(({ prompt, should, picked }) => [
    prompt,
    should ? 'yes' : 'no',
    badge(picked === null ? 'not tried' : picked === should ? 'right' : 'wrong'),
  ]);
  return (
    rows.length > 0 && section('triggers', 'Triggers', table(['Prompt', 'Should pick it', 'The parent was'], rows))
  );
}

export function costSection(
  { spec, usage: spent, calls }: ValidationRun,
  { cases, baselineCases, usage, unusedTools }: Validation,
): Markup {
  const agentUsage = (results: CaseResult[]): typeof usage =>
    addUsage(...results.flatMap(({ trials }) => trials.map(({ trial }) => trial.usage)));
  const rows = Object.entries({
    'The agent': agentUsage(cases),
    'The baseline': agentUsage(baselineCases),
    'All, with the judge and triggers': usage,
    [`Spent by this run, in ${count(calls, 'call')}`]: spent,
  }).map(([label, { inputTokens, outputTokens, costUsd }]) => [
    label,
    inputTokens.toLocaleString('en'),
    outputTokens.toLocaleString('en'),
    spec.variants[0].costKnown ? dollars(costUsd) : 'unknown',
  ]);
  const tools =
    unusedTools.length > 0 ? `${unusedTools.join(', ')}. Remove each, or add a case that needs it.` : 'None.';
  return markup`${section('cost', 'Cost', table(['', 'Tokens in', 'Tokens out', 'At list price'], rows))}
${section('unused-tools', 'Tools granted but never used', markup`<p>${tools}</p>`)}`;
}

export function repeatSection({ spec }: ValidationRun, { environment }: Validation, command: string): Markup {
  const { backend, cliVersions, models, judgeModels, defaultEndpoint, sandbox } = environment;
  const facts = [
    `CLI: ${backend} ${cliVersions.join(', ')}`,
    `Model: ${models.join(', ') || "the CLI's default"}`,
    `Judge: ${judgeModels.join(', ') || 'none yet'}`,
    `Endpoint: ${defaultEndpoint ? "the vendor's default" : 'custom'}`,
    `Sandbox: ${sandbox ? 'on in every trial' : 'not on in every trial, or the agent has no shell'}`,
  ];
  return section(
    'repeat',
    'Repeat this run',
    markup`<pre>${command}</pre>${list(facts)}<h3>How trials differ from real use</h3>${list(spec.differences)}`,
  );
}
