import type { PairedResult } from '../evals/results/comparison.ts';
import { describeComparison } from '../evals/results/wording.ts';
import type { Validation } from '../evals/validation/summary.ts';
import { badge, section, table } from './elements.ts';
import { type Content, type Markup, markup } from './markup.ts';

const SCORES = [1, 2, 3, 4, 5];

function histogram(dimension: string, scores: number[]): Markup {
  const tallies = SCORES.map((score) => scores.filter((other) => other === score).length);
  const bars = tallies.map((tally, index) => {
    const [x, height] = [20 + index * 40, (tally / Math.max(...tallies)) * 70];
    return markup`<rect class="${index < 2 ? 'bad' : 'agent'}" x="${x - 15}" y="${90 - height}" width="30" height="${height}" rx="2"/>
<text x="${x}" y="${85 - height}">${tally || ''}</text><text class="muted" x="${x}" y="106">${index + 1}</text>`;
  });
  const label = `${dimension}: ${tallies.map((tally, index) => `${tally} scored ${index + 1}`).join(', ')}`;
  return markup`<figure><figcaption>${dimension}</figcaption>
<svg viewBox="0 0 200 112" role="img" aria-label="${label}">${bars}<path d="M0 90.5H200"/></svg></figure>`;
}

export function scoresSection({ cases }: Validation): Content {
  const scores = cases.flatMap(({ trials }) => trials.flatMap((trial) => trial.scores));
  const charts = [...new Set(scores.map(({ dimension }) => dimension))].map((id) =>
    histogram(
      id,
      scores.filter(({ dimension }) => dimension === id).map(({ score }) => score),
    ),
  );
  return (
    charts.length > 0 && section('scores', 'Scores, by number of trials', markup`<div class="charts">${charts}</div>`)
  );
}

/** Both sides' mean scores on one scale from 1 to 5. */
function dumbbell({ agent, baseline }: PairedResult): Markup {
  const x = (score: number): number => 10 + (score - 1) * 70;
  const ticks = SCORES.map((score) => `M${x(score)} 4v12`).join('');
  return markup`<svg class="dumbbell" viewBox="0 0 300 20" role="img" aria-label="agent ${agent.toFixed(1)}, baseline ${baseline.toFixed(1)}">
<path d="M10 10H290${ticks}"/><path class="gap" d="M${x(baseline)} 10H${x(agent)}"/>
<circle class="baseline" cx="${x(baseline)}" cy="10" r="7"/><circle class="agent" cx="${x(agent)}" cy="10" r="5"/></svg>`;
}

export function baselineSection({ baseline }: Validation): Content {
  if (!baseline) return undefined;
  const note = markup`<p>${describeComparison(baseline)}. Hard checks decide a case, and the mean score breaks a tie.</p>`;
  const rows = baseline.cases.map((pair) => [
    pair.id,
    badge(pair.outcome),
    dumbbell(pair),
    pair.agent.toFixed(1),
    pair.baseline.toFixed(1),
  ]);
  const headings = ['Case', 'Outcome', 'Mean score, 1 to 5', '● Agent', '○ Baseline'];
  return section('baseline', 'Against the baseline', [note, table(headings, rows)]);
}
