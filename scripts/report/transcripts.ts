import { structuredPatch } from 'diff';
import type { ToolCall } from '../backends/backend.ts';
import { AGENT } from '../evals/prepare/variants.ts';
import { type CheckResult, countTrouble, type TrialResult } from '../evals/results/trial.ts';
import type { Opinion } from '../evals/types.ts';
import type { ValidationRun } from '../evals/validation/spec.ts';
import type { Validation } from '../evals/validation/summary.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { type ShownChange, showChanges } from './changes.ts';
import { badge, list, section, toAnchor } from './elements.ts';
import { type Content, type Markup, markup } from './markup.ts';

const MAX_CHARS = 20_000;
const MAX_DIFF_LINES = 400;
const MAX_EDITS = 2000;

/** A browser drops a line break that directly follows `<pre>`, so one is spent here. */
const verbatim = (text: string): Markup => markup`<pre>\n${clip(text, MAX_CHARS)}</pre>`;

function opinion({ reason, quote, quoteFound }: Partial<Opinion>): Content {
  return [
    reason && markup`<p class="muted">${reason}</p>`,
    quote && markup`<blockquote>${quote} ${!quoteFound && badge('not in the transcript')}</blockquote>`,
  ];
}

function votes({ votes: all = [] }: CheckResult): Content {
  return all.length > 1 && ` (${all.filter(({ pass }) => pass).length} of ${all.length} votes for it)`;
}

function check(result: CheckResult): Markup {
  return markup`${badge(result.status)} ${result.gate && `gate ${result.gate}: `}${result.text}${votes(result)}${opinion(result)}`;
}

function call({ name, input, output, denied }: ToolCall): Markup {
  return markup`<details class="call"><summary><b>${name}</b> ${denied && badge('denied')} <code>${clip(oneLine(JSON.stringify(input) ?? ''), 110)}</code></summary>
${verbatim(JSON.stringify(input, null, 2) ?? '')}${verbatim(output)}</details>`;
}

function diff({ path, before, after }: ShownChange): Markup {
  const patch = structuredPatch(path, path, before ?? '', after ?? '', '', '', { maxEditLength: MAX_EDITS });
  const lines = patch?.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart}`, ...hunk.lines]) ?? [
    '@@ too many changes to show',
  ];
  const shown = [
    ...lines.slice(0, MAX_DIFF_LINES),
    ...(lines.length > MAX_DIFF_LINES ? [`@@ ${lines.length - MAX_DIFF_LINES} more lines`] : []),
  ];
  const rows = shown.map(
    (line) => markup`<span class="${{ '+': 'good', '-': 'bad' }[line.charAt(0)]}">${clip(line, 500)}\n</span>`,
  );
  return markup`<h4>${before === undefined ? 'Created' : after === undefined ? 'Removed' : 'Changed'} ${path}</h4><pre class="diff">${rows}</pre>`;
}

function transcript(run: ValidationRun, result: TrialResult): Markup {
  const { variant, trial, status, checks, scores } = result;
  const isAgent = variant.label === AGENT;
  const turns = trial.turns.map(({ prompt, calls, texts, reply }, index) => {
    const { shown, rest } = showChanges(run, result, index + 1);
    return [
      markup`<h4>User</h4>${verbatim(prompt)}`,
      calls.map(call),
      shown.map(diff),
      rest.length > 0 && markup`<h4>Changed ${count(rest.length, 'more file')}</h4>${verbatim(rest.join('\n'))}`,
      markup`<h4>${isAgent ? 'Agent' : 'Baseline'}</h4>`,
      [...texts.filter((text) => text !== reply), reply].map(verbatim),
      list(checks.filter(({ turn }) => turn === index + 1).map(check), 'bare'),
    ];
  });
  const error = trial.error && markup`<p>${badge('errored')} ${trial.error.message}</p>`;
  const grades = scores.map((score) => markup`<b>${score.dimension} ${score.score}</b>${opinion(score)}`);
  const isOpen = isAgent && countTrouble(result, run.spec.brief.tier) > 0;
  return markup`<details class="trial" ${isOpen && 'open'}><summary>${badge(status)} ${trial.case} ${!isAgent && badge(variant.label)}</summary>
<div id="${toAnchor(result)}">${turns}${error}${grades.length > 0 && markup`<h4>Scores</h4>`}${list(grades, 'bare')}</div></details>`;
}

export function transcriptsSection(run: ValidationRun, { cases, baselineCases, errors }: Validation): Markup {
  const { tier } = run.spec.brief;
  const own = cases.flatMap(({ trials }) => trials).sort((a, b) => countTrouble(b, tier) - countTrouble(a, tier));
  const trials = [...own, ...baselineCases.flatMap((testCase) => testCase.trials)];
  const faults = errors.map((error) => markup`${badge('errored')} ${error.case}: ${error.message}`);
  return section('transcripts', 'Transcripts, failures first', [
    list(faults, 'bare'),
    trials.map((result) => transcript(run, result)),
  ]);
}
