import type { Tuning } from '../../evals/tune/tune.ts';
import type { Brief } from '../../formats/brief.ts';
import { clip, count } from '../../workspace/text.ts';
import { describeShare } from '../figures.ts';
import { explainFinding } from '../findings.ts';
import { markup } from '../markup.ts';
import { describeOutcome, NO_MISSES } from '../tuning.ts';
import { tuningChart } from './charts.ts';
import { renderSpending } from './cost.ts';
import { renderPatch } from './diff.ts';
import { renderDocument, repeatSection } from './document.ts';
import { badge, paragraph, table } from './elements.ts';

export function renderTuningPage(brief: Brief, tuning: Tuning, command: string): string {
  const { rounds, diff, hasNoMisses, error, costKnown } = tuning;
  const kept = rounds.filter(({ rejection }) => !rejection).length;
  const rows = rounds.map(({ round, why, rejection, rate }) => [
    markup`${round} ${badge(rejection ? 'rejected' : 'kept')}`,
    [paragraph(clip(why, 600)), rejection && paragraph(explainFinding(rejection), 'muted')],
    rate === undefined ? 'not tried' : describeShare(rate),
  ]);
  const tried = [
    tuningChart(tuning),
    table(['Round', 'Proposal', 'On the deciding rows'], rows),
    hasNoMisses && paragraph(NO_MISSES),
  ];
  return renderDocument({
    name: brief.name,
    outcome: error ? 'incomplete' : `${count(kept, 'edit')} kept`,
    about: brief.summary,
    lead: paragraph(describeOutcome(tuning), 'lead'),
    sections: [
      Boolean(rounds.length > 0 || hasNoMisses) && { id: 'rounds', title: 'What was tried?', body: tried },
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
