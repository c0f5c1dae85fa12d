import { structuredPatch } from 'diff';
import type { ToolCall } from '../backends/backend.ts';
import { type TrialResult, troubleIn } from '../evals/cases.ts';
import type { CheckResult, Opinion } from '../evals/grade.ts';
import { type FileChange, fileChanges } from '../evals/scenes.ts';
import type { Validation } from '../evals/validate.ts';
import { clip, oneLine } from '../workspace/text.ts';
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

function check(result: CheckResult): Markup {
  return markup`${badge(result.status)} ${result.gate && `gate ${result.gate}: `}${result.text}${opinion(result)}`;
}

function call({ name, input, output, denied }: ToolCall): Markup {
  return markup`<details class="call"><summary><b>${name}</b> ${denied && badge('denied')} <code>${clip(oneLine(JSON.stringify(input) ?? ''), 110)}</code></summary>
${verbatim(JSON.stringify(input, null, 2) ?? '')}${verbatim(output)}</details>`;
}

function diff({ path, before, after }: FileChange): Markup {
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

function transcript(result: TrialResult): Markup {
  const { played, status, checks, scores } = result;
  const changes = fileChanges(played);
  const turns = played.trial.turns.map(({ prompt, calls, texts, reply }, index) => [
    markup`<h4>User</h4>${verbatim(prompt)}`,
    calls.map(call),
    changes[index]?.map(diff),
    markup`<h4>${played.arm === 'agent' ? 'Agent' : 'Bare model'}</h4>`,
    [...texts.filter((text) => text !== reply), reply].map(verbatim),
    list(checks.filter(({ turn }) => turn === index + 1).map(check), 'bare'),
  ]);
  const grades = scores.map((score) => markup`<b>${score.dimension} ${score.score}</b>${opinion(score)}`);
  const isOpen = played.arm === 'agent' && troubleIn(result) > 0;
  return markup`<details class="trial" ${isOpen && 'open'}><summary>${badge(status)} ${played.testCase.id} ${played.arm === 'baseline' && badge('bare model')}</summary>
<div id="${toAnchor(result)}">${turns}${grades.length > 0 && markup`<h4>Scores</h4>`}${list(grades, 'bare')}</div></details>`;
}

export function transcriptsSection({ cases, baselineCases, errors }: Validation): Markup {
  const own = cases.flatMap(({ trials }) => trials).sort((a, b) => troubleIn(b) - troubleIn(a));
  const trials = [...own, ...baselineCases.flatMap((testCase) => testCase.trials)];
  const faults = errors.map((error) => markup`${badge('errored')} ${error.case}: ${error.message}`);
  return section('transcripts', 'Transcripts, failures first', [list(faults, 'bare'), trials.map(transcript)]);
}
