import { groupBy } from '../../dataset/groups.ts';
import type { ExamResult } from '../../evals/exam/summary.ts';
import type { CaseResult } from '../../evals/policy/cases.ts';
import type { TrialResult } from '../../evals/policy/trials.ts';
import { summariseCases } from '../../evals/results/cases.ts';
import type { CaseChange } from '../../evals/validation/shipped.ts';
import type { ValidationSpec } from '../../evals/validation/spec.ts';
import { summariseValidation, type Validation, type ValidationRun } from '../../evals/validation/summary.ts';
import { tabulateBreakdown } from '../../formats/breakdown.ts';
import { CONFUSION_HEADINGS, tabulateConfusion } from '../../formats/confusion.ts';
import type { CaseSummary } from '../../workspace/evidence.ts';
import { nameBaseline } from '../commits.ts';
import { describeSinceShipped, MAY_BE_WORSE } from '../difference.ts';
import { explainVerdict, sortWorstFirst } from '../failures.ts';
import { explainFinding } from '../findings.ts';
import { listErrors } from '../json.ts';
import { describeLead } from '../lead.ts';
import { type Content, markup } from '../markup.ts';
import { listDifferences } from '../trial-limits.ts';
import { describeUnattended } from '../unattended.ts';
import { type ReplyPair, renderPairs, renderPromptDiff } from './changes.ts';
import { confusionChart, examChart, unattendedChart } from './charts.ts';
import { costSection } from './cost.ts';
import { type PageSection, renderDocument, repeatSection } from './document.ts';
import { badge, list, paragraph, prose, subsection, table } from './elements.ts';
import { renderBaseline, renderCases, renderFailureModes, renderTriggers } from './suite.ts';
import { Transcripts } from './transcripts.ts';

const ANSWERS = { ship: 'Yes.', 'no-ship': 'No.', incomplete: 'Not yet.' };

function verdictSection(
  spec: ValidationSpec,
  validation: Validation,
  transcripts: Transcripts,
  note?: string,
): PageSection {
  const { verdict, warnings } = validation;
  const reasons = explainVerdict(spec, validation).map(({ text, trials }) => [
    trials.length > 0 ? text : prose(text),
    ' ',
    transcripts.link(...trials),
  ]);
  const mayBeWorse = verdict === 'ship' && validation.sinceShipped?.mayBeWorse;
  const body = [
    paragraph(ANSWERS[verdict], 'lead'),
    list(reasons),
    list([...(mayBeWorse ? [MAY_BE_WORSE] : []), ...warnings.map(explainFinding)].map(prose), 'warnings'),
    note && paragraph(note, 'muted'),
  ];
  return { id: 'verdict', title: 'Can I ship it?', body };
}

function unattendedSections(exam: ExamResult): PageSection[] {
  const text = describeUnattended(exam);
  if (!text) return [];
  const rule =
    'A task needs a person when the answer differs from what the most similar past rows were given. `agentspawn run` and the MCP server mark those tasks; a conversation does not. The goal applies to all rows.';
  const body = [paragraph(text), unattendedChart(exam), paragraph(rule)];
  return [{ id: 'unattended', title: 'What can it handle by itself?', body }];
}

function breakdownSections(exam: ExamResult): PageSection[] {
  const body = tabulateBreakdown(exam, exam.total).map(({ headings, rows }) => table(headings, rows));
  return body.length > 0 ? [{ id: 'breakdown', title: 'Where does it go wrong?', body }] : [];
}

function examSections({ exam, spec }: ValidationRun, figures = ''): PageSection[] {
  if (!exam?.total) return [];
  const [, { backend, plain }] = spec.variants;
  const rates = [
    {
      id: 'accuracy',
      title: 'How often is it right?',
      body: markup`<div class="beside">${examChart(exam, nameBaseline(backend, plain))}${paragraph(figures)}</div>`,
    },
    ...breakdownSections(exam),
    ...unattendedSections(exam),
  ];
  if (exam.confusion.length === 0) return rates;
  const rows = tabulateConfusion(exam.confusion);
  const body = markup`<div class="beside">${confusionChart(exam.confusion)}${table(CONFUSION_HEADINGS, rows, (row) => !rows[row]?.[2])}</div>`;
  return [...rates, { id: 'confusion', title: 'What does it confuse?', body }];
}

function nameChange({ change, before, after }: CaseChange): string {
  if (change !== 'scored differently' || !before || !after) return change;
  return after.score > before.score ? 'scored higher' : 'scored lower';
}

/** Each side's worst trial, for the cases whose result or reply is not what it was. */
function pairWithShipped(run: ValidationRun, { cases, sinceShipped }: Validation): ReplyPair[] {
  if (!sinceShipped) return [];
  const indexWorst = (results: CaseResult[]): Map<string, TrialResult | undefined> =>
    new Map(results.map(({ id, trials }) => [id, sortWorstFirst(trials)[0]]));
  const shipped = indexWorst(summariseCases(run, 'rival'));
  const present = indexWorst(cases);
  const pairs = sinceShipped.changes.flatMap((change) => {
    const before = shipped.get(change.id);
    const after = present.get(change.id);
    if (!before || !after || before.trial.id === after.trial.id) return [];
    const isSame = change.change === 'same';
    if (isSame && before.trial.turns.at(-1)?.reply === after.trial.turns.at(-1)?.reply) return [];
    return [{ name: change.id, change: isSame ? 'same result' : nameChange(change), before, after }];
  });
  const rank = ({ change }: ReplyPair): number =>
    ['same result', 'scored higher', 'fixed', 'scored lower', 'broken'].indexOf(change);
  return pairs.sort((a, b) => rank(b) - rank(a));
}

function changesSection(
  spec: ValidationSpec,
  validation: Validation,
  pairs: ReplyPair[],
  transcripts: Transcripts,
): PageSection | false {
  const since = validation.sinceShipped;
  if (!since) return false;
  const describe = (side: CaseSummary | undefined): Content =>
    side &&
    `${side.status === 'incomplete' ? 'no result' : `checks ${side.status}`}${side.score > 0 ? `, score ${side.score.toFixed(1)}` : ''}`;
  const rows = since.changes
    .filter(({ id, change }) => change !== 'same' && pairs.every(({ name }) => name !== id))
    .map((change) => [change.id, badge(nameChange(change)), describe(change.before), describe(change.after)]);
  const body = [
    paragraph(describeSinceShipped(since, spec.variants[0].costKnown)),
    renderPromptDiff(spec.prompts?.shipped, spec.prompts?.current),
    renderPairs(pairs, transcripts),
    table(['Case', 'Change', 'Then', 'Now'], rows),
  ];
  return { id: 'changes', title: 'What changed?', body };
}

function renderErrors(run: ValidationRun): Content {
  const items = [...groupBy(listErrors(run), ({ message }) => message)].map(
    ([message, same]) => markup`${badge('errored')} ${same.map((error) => error.case).join(', ')}: ${prose(message)}`,
  );
  return list(items, 'bare');
}

function renderEnvironment(spec: ValidationSpec, { environment }: Validation): Content {
  const [{ model }] = spec.variants;
  const { backend, cliVersions, models, judgeModels, defaultEndpoint, sandbox } = environment;
  const facts = [
    `CLI: ${backend} ${cliVersions.join(', ')}`,
    `Model: ${models.join(', ') || model || "the CLI's default"}`,
    `Judge: ${judgeModels.join(', ') || 'none'}`,
    `Endpoint: ${defaultEndpoint ? "the vendor's default" : 'custom'}`,
    `Sandbox: ${sandbox ? 'on in every trial' : 'not on in every trial, or the agent has no shell'}`,
  ];
  return [
    list(facts),
    subsection('differences', 'How trials differ from real use', list(listDifferences(spec).map(prose))),
  ];
}

/** `command` repeats the run. */
export function renderPage(run: ValidationRun, command: string, validation = summariseValidation(run)): string {
  const { spec, exam } = run;
  const { brief } = spec;
  const { cases, baselineCases } = validation;
  const { outcome, advice, accuracy, figures } = describeLead(run, validation);
  const pairs = pairWithShipped(run, validation);
  const groups = [
    cases.flatMap(({ trials, allTrials }) => [...trials, ...allTrials.filter(({ status }) => status === 'failed')]),
    pairs.map(({ before }) => before),
    baselineCases.flatMap(({ trials }) => trials),
  ];
  const transcripts = new Transcripts(run, groups);
  const evidence = [
    renderCases(validation, transcripts),
    renderErrors(run),
    renderFailureModes(brief, validation, transcripts),
    renderBaseline(validation, spec.variants[1], transcripts, Boolean(exam?.baseline)),
    renderTriggers(validation),
  ];
  return renderDocument({
    name: brief.name,
    outcome,
    about: `Tier ${brief.tier} · ${brief.type} · ${brief.summary}`,
    lead: [paragraph(advice, 'lead'), accuracy && paragraph(accuracy, 'lead')],
    hasFailures: transcripts.hasFailures,
    sections: [
      verdictSection(spec, validation, transcripts, exam?.total ? undefined : figures),
      ...examSections(run, figures),
      changesSection(spec, validation, pairs, transcripts),
      { id: 'suite', title: 'How did each case go?', body: evidence },
      costSection(run, validation),
      transcripts.toSection(),
      repeatSection(command, renderEnvironment(spec, validation)),
    ],
  });
}
