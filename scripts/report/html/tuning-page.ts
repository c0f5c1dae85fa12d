import type { Edit } from '../../evals/tune/edits.ts';
import type { Tuning } from '../../evals/tune/tune.ts';
import type { Brief } from '../../formats/brief.ts';
import { clip, count } from '../../workspace/text.ts';
import { describeShare } from '../figures.ts';
import { explainFinding } from '../findings.ts';
import { type Content, markup } from '../markup.ts';
import { adviseOnTuning, describeModels, describeOutcome, NO_MISSES } from '../tuning.ts';
import { tuningChart } from './charts.ts';
import { renderSpending } from './cost.ts';
import { renderDiff, renderPatch } from './diff.ts';
import { renderDocument, repeatSection } from './document.ts';
import { badge, paragraph, table } from './elements.ts';

function renderEdits(edits: Edit[]): Content {
  const diffs = edits.map(({ file, old, new: text }) => [
    markup`<p class="label">${file}</p>`,
    renderDiff(old && `${old}\n`, text && `${text}\n`),
  ]);
  return edits.length > 0 && markup`<details><summary>The edit</summary>${diffs}</details>`;
}

function describeWriting(diff: string, isApplied: boolean): string {
  if (isApplied) return 'The new wording is written to the agent. Validate it next.';
  return diff
    ? 'Nothing is written without `--apply`. To take this wording, run the same command with it, which calls no model again.'
    : 'Nothing was written. Tuning changes the agent only with `--apply`.';
}

export function renderTuningPage(brief: Brief, tuning: Tuning, command: string, isApplied = false): string {
  const { rounds, diff, hasNoMisses, error, costKnown } = tuning;
  const kept = rounds.filter(({ rejection }) => !rejection).length;
  const rows = rounds.map(({ round, why, edits, rejection, rate }) => [
    markup`${round} ${badge(rejection ? 'rejected' : 'kept')}`,
    [paragraph(clip(why, 600)), rejection && paragraph(explainFinding(rejection), 'muted'), renderEdits(edits)],
    rate === undefined ? 'dropped before that' : describeShare(rate),
  ]);
  const tried = [
    paragraph(describeModels(tuning)),
    tuningChart(tuning),
    table(['Round', 'Proposal', 'Right in practice'], rows),
    hasNoMisses && paragraph(NO_MISSES),
  ];
  return renderDocument({
    name: brief.name,
    outcome: error ? 'incomplete' : `${count(kept, 'edit')} kept`,
    about: brief.summary,
    lead: [
      paragraph(adviseOnTuning(tuning, brief.goal), 'lead'),
      paragraph(describeWriting(diff, isApplied)),
      paragraph(describeOutcome(tuning), 'muted'),
    ],
    sections: [
      Boolean(rounds.length > 0 || hasNoMisses) && { id: 'rounds', title: 'What was tried?', body: tried },
      {
        id: 'changes',
        title: isApplied || !diff ? 'What changed?' : 'What would change?',
        body: diff ? renderPatch(diff.trimEnd().split('\n')) : paragraph('Nothing.'),
      },
      { id: 'cost', title: 'What did it cost?', body: renderSpending(tuning, costKnown) },
      repeatSection(command, rounds.length === 0 && !hasNoMisses && paragraph(describeModels(tuning))),
    ],
  });
}
