import { describeShare } from '../../evals/exam/wording.ts';
import type { Tuning } from '../../evals/tune/tune.ts';
import type { Brief } from '../../formats/brief.ts';
import { clip, count } from '../../workspace/text.ts';
import { markup } from '../markup.ts';
import { describeOutcome } from '../tuning.ts';
import { tuningChart } from './charts.ts';
import { renderSpending } from './cost.ts';
import { renderPatch } from './diff.ts';
import { renderDocument, repeatSection } from './document.ts';
import { badge, paragraph, table } from './elements.ts';

export function renderTuningPage(brief: Brief, tuning: Tuning, command: string): string {
  const { rounds, diff, note, error, costKnown } = tuning;
  const kept = rounds.filter(({ reason }) => !reason).length;
  const rows = rounds.map(({ round, why, reason, rate }) => [
    markup`${round} ${badge(reason ? 'rejected' : 'kept')}`,
    [paragraph(clip(why, 600)), reason && paragraph(reason, 'muted')],
    rate === undefined ? 'not tried' : describeShare(rate),
  ]);
  const tried = [
    tuningChart(tuning),
    table(['Round', 'Proposal', 'On the deciding rows'], rows),
    note && paragraph(note),
  ];
  return renderDocument({
    name: brief.name,
    outcome: error ? 'incomplete' : `${count(kept, 'edit')} kept`,
    about: brief.summary,
    lead: paragraph(describeOutcome(tuning), 'lead'),
    sections: [
      Boolean(rounds.length > 0 || note) && { id: 'rounds', title: 'What was tried?', body: tried },
      {
        id: 'changes',
        title: 'What changed?',
        body: diff ? renderPatch(diff.trimEnd().split('\n')) : paragraph('Nothing.'),
      },
      { id: 'cost', title: 'What did it cost?', body: renderSpending(tuning, costKnown) },
      repeatSection(command),
    ],
  });
}
