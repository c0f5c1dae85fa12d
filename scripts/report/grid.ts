import type { CaseResult } from '../evals/results/cases.ts';
import type { Change } from '../evals/results/comparison.ts';
import { dollars } from '../evals/results/wording.ts';
import type { ValidationRun } from '../evals/validation/spec.ts';
import type { Validation } from '../evals/validation/summary.ts';
import { badge, pickTone, section, table, toAnchor } from './elements.ts';
import { type Content, type Markup, markup } from './markup.ts';

const SIGNS = { passed: '✓', failed: '✕', errored: '!' };

function cells({ trials, missing }: CaseResult): Content {
  const notRun = Math.max(0, missing - trials.filter(({ status }) => status === 'errored').length);
  return [
    trials.map(
      (trial) =>
        markup`<a class="cell ${pickTone(trial.status)}" href="#${toAnchor(trial)}" title="${trial.status}">${SIGNS[trial.status]}</a>`,
    ),
    Array.from({ length: notRun }, () => markup`<span class="cell plain" title="no result">·</span>`),
  ];
}

export function gridSection({ cases }: Validation): Markup {
  const dimensions = [...new Set(cases.flatMap(({ scores }) => Object.keys(scores)))];
  const score = (value: number | undefined): Content =>
    value && markup`<span class="${value < 3 ? 'low' : ''}">${value}</span>`;
  const rows = cases.map((testCase) => [
    markup`${testCase.id} ${testCase.flaky && badge('flaky')}`,
    markup`<span class="muted">${testCase.kind}</span>`,
    cells(testCase),
    ...dimensions.map((dimension) => score(testCase.scores[dimension])),
  ]);
  return section('grid', 'Cases by trials', table(['Case', 'Kind', 'Trials', ...dimensions], rows));
}

export function changesSection({ spec }: ValidationRun, { sinceShipped }: Validation): Content {
  const side = (summary: Change['before']): Content =>
    summary &&
    `${summary.status}, ${summary.score.toFixed(1)}, ${spec.variants[0].costKnown ? dollars(summary.costUsd) : 'cost unknown'}`;
  const rows = sinceShipped?.map(({ id, change, before, after }) => [id, badge(change), side(before), side(after)]);
  return (
    rows && section('changes', 'Since it shipped', table(['Case', 'Change', 'Then: result, score, cost', 'Now'], rows))
  );
}
