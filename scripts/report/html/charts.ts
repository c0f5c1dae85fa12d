// Every chart is drawn at the width of a phone, and says the same in its label.

import { groupBy } from '../../dataset/groups.ts';
import type { VariantResult } from '../../evals/compare/summary.ts';
import type { ExamResult } from '../../evals/exam/summary.ts';
import type { Rate } from '../../evals/results/statistics.ts';
import type { Tuning } from '../../evals/tune/tune.ts';
import { type Confusion, OTHER, tabulateConfusion } from '../../formats/confusion.ts';
import { clip } from '../../workspace/text.ts';
import { describeShare, dollars, groupDigits } from '../figures.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import { hasRate } from '../unattended.ts';

const WIDTH = 350;
const SCORES = [1, 2, 3, 4, 5];
const MOST_LABELS = 8;
const PLOT = { left: 42, right: 330, top: 16, bottom: 166 };

type Scale = (value: number) => number;

function createScale([least, most]: [number, number], [from, to]: [number, number]): Scale {
  return (value) => Math.round(from + ((value - least) / (most - least || 1)) * (to - from));
}

function figure(caption: string, description: string, height: number, body: Content, key?: Content): Markup {
  return markup`<figure><svg viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${description}">${body}</svg><figcaption>${key}${caption}</figcaption></figure>`;
}

function text(x: number, y: number, content: Content, kind = ''): Markup {
  return markup`<text x="${x}" y="${y}" class="${kind}">${content}</text>`;
}

/** Five round shares that end at 100%, and start at or below all of these. */
function listTicks(shares: number[]): { ticks: number[]; range: [number, number] } {
  const step = [0.05, 0.1, 0.2].find((own) => 1 - 4 * own <= Math.min(...shares)) ?? 0.25;
  return { ticks: [4, 3, 2, 1, 0].map((steps) => 1 - steps * step), range: [1 - 4 * step, 1] };
}

function createShareAxis(shares: number[]): { y: Scale; axis: Content } {
  const { ticks, range } = listTicks(shares);
  const y = createScale(range, [PLOT.bottom, PLOT.top]);
  const axis = ticks.map((tick) => [
    markup`<path d="M${PLOT.left} ${y(tick)}H${PLOT.right}"/>`,
    text(PLOT.left - 6, y(tick) + 4, describeShare(tick), 'muted end'),
  ]);
  return { y, axis };
}

interface Side extends Rate {
  name: string;
  kind: 'agent' | 'baseline';
  /** Where it is not the share that passed. */
  rate?: number;
}

function intervalChart(caption: string, sides: Side[], goal?: number): Markup {
  const { ticks, range } = listTicks([(goal ?? 100) / 100, ...sides.map(({ low }) => low)]);
  const x = createScale(range, [70, 325]);
  const bottom = 26 + sides.length * 34;
  const body = [
    ticks.map((tick) => [
      markup`<path d="M${x(tick)} 20V${bottom}"/>`,
      text(x(tick), bottom + 14, describeShare(tick), 'muted'),
    ]),
    goal !== undefined && [
      markup`<path class="goal" d="M${x(goal / 100)} 16V${bottom}"/>`,
      text(x(goal / 100), 11, `goal ${goal}%`),
    ],
    sides.map(({ name, kind, passed, total, low, high, rate = passed / total }, index) => {
      const y = 46 + index * 34;
      return markup`${text(58, y + 4, name, 'end')}<path class="interval" d="M${x(low)} ${y}H${x(high)}"/><circle class="${kind}" cx="${x(rate)}" cy="${y}" r="5"/>${text(x(rate), y - 10, describeShare(rate), 'halo')}`;
    }),
  ];
  const said = sides.map(({ name, low, high }) => `${name} ${describeShare(low)} to ${describeShare(high)}`);
  return figure(caption, [...said, ...(goal === undefined ? [] : [`goal ${goal}%`])].join(', '), bottom + 20, body);
}

export function examChart(exam: ExamResult, baselineName: string): Markup {
  const { calibration, judged } = exam;
  const sides: Side[] = [{ ...exam, name: calibration ? 'judge' : 'agent', kind: 'agent' }];
  if (calibration) sides.unshift({ ...exam, ...calibration, name: 'corrected', kind: 'agent' });
  if (exam.baseline) sides.push({ ...exam.baseline, name: 'baseline', kind: 'baseline' });
  const caption = calibration
    ? "Right on unseen rows. The true rate very likely lies on the first bar, which your marks correct. The rest is on the judge's grades alone."
    : judged
      ? "Right on unseen rows, as a model judged them. The true rate very likely lies on the bar, which leaves out that model's mistakes."
      : 'Right on unseen rows. The true rate very likely lies on the bar.';
  return intervalChart(exam.baseline ? `${caption} The baseline is ${baselineName}.` : caption, sides, exam.goal);
}

export function unattendedChart({ unattended, flagged, vote }: ExamResult): Markup {
  const toSide = (name: string, kind: Side['kind'], rate?: Rate): Side[] =>
    rate && hasRate(rate) ? [{ ...rate, name, kind }] : [];
  const sides = [
    ...toSide('by itself', 'agent', unattended),
    ...toSide('the rest', 'agent', flagged),
    ...toSide('no model', 'baseline', vote),
  ];
  return intervalChart('Right answers. The true rate very likely lies on the bar.', sides);
}

export function confusionChart(confusion: Confusion[]): Markup {
  const all = tabulateConfusion(confusion).map(([label = '']) => label);
  const rows = all.slice(0, MOST_LABELS);
  const findColumn = ({ got }: Confusion): string => (rows.includes(got) ? got : OTHER);
  const hasOther = confusion.some((cell) => rows.includes(cell.expected) && findColumn(cell) === OTHER);
  const columns = hasOther ? [...rows, OTHER] : rows;
  const left = 104;
  const top = 62;
  const height = 24;
  const width = Math.min(48, Math.floor(216 / columns.length));
  const sum = (cells: Confusion[]): number => cells.reduce((total, { count }) => total + count, 0);
  const body = [
    columns.map(
      (label, index) =>
        markup`<text class="start" transform="translate(${left + (index + 0.4) * width} ${top - 5}) rotate(-45)">${label === OTHER ? 'other' : clip(label, 12)}</text>`,
    ),
    rows.map((label, row) => {
      const own = confusion.filter(({ expected }) => expected === label);
      const y = top + row * height;
      const cells = columns.map((column, index) => {
        const x = left + index * width;
        const tally = sum(own.filter((cell) => findColumn(cell) === column));
        const tone = tally === 0 ? 'plain' : column === label ? 'good' : 'bad';
        const opacity = tally === 0 ? 0.08 : (0.15 + (0.3 * tally) / sum(own)).toFixed(2);
        return markup`<rect class="${tone}" fill-opacity="${opacity}" x="${x}" y="${y}" width="${width - 2}" height="${height - 2}" rx="3"/>${tally > 0 && text(x + width / 2 - 1, y + 15, tally)}`;
      });
      return [text(left - 6, y + 15, clip(label, 15), 'end'), cells];
    }),
  ];
  const caption = `Each row is the right label, and each column the answer.${all.length > rows.length ? ` These ${rows.length} are missed most.` : ''}`;
  return figure(caption, 'The confusion table, as a grid', top + rows.length * height, body);
}

export function scoresChart(dimension: string, scores: number[], least: number): Markup {
  const tallies = SCORES.map((score) => scores.filter((other) => other === score).length);
  const y = createScale([0, Math.max(...tallies)], [80, 20]);
  const bars = tallies.map((tally, index) => {
    const x = 35 + index * 70;
    return markup`<rect class="${index + 1 < least ? 'bad' : 'agent'}" x="${x - 24}" y="${y(tally)}" width="48" height="${80 - y(tally)}" rx="2"/>${text(x, y(tally) - 5, tally || '')}${text(x, 96, index + 1, 'muted')}`;
  });
  const said = `${dimension}: ${tallies.map((tally, index) => `${tally} scored ${index + 1}`).join(', ')}`;
  return figure(`Runs by ${dimension}, which needs ${least}`, said, 100, [bars, markup`<path d="M0 80.5H${WIDTH}"/>`]);
}

/** Points are numbered, with a key, since names would collide. */
export function variantsChart(results: VariantResult[]): Content {
  const isPriced = results.every(({ costKnown }) => costKnown);
  const describe = (cost: number): string => (isPriced ? dollars(cost) : groupDigits(cost));
  const points = results
    .map((own, index) => ({
      ...own,
      number: index + 1,
      rate: own.passed / own.total,
      cost: isPriced ? own.costPerTask : own.tokensPerTask,
    }))
    .filter(({ total }) => total > 0);
  if (points.length === 0) return undefined;
  const most = Math.max(...points.map(({ cost }) => cost));
  const x = createScale([0, most], [PLOT.left + 8, PLOT.right - 30]);
  const { y, axis } = createShareAxis(points.map(({ low }) => low));
  const near = groupBy(points, ({ cost, rate }) => `${Math.round(x(cost) / 16)} ${Math.round(y(rate) / 12)}`);
  const body = [
    axis,
    [0, most / 2, most].map((cost) => text(x(cost), PLOT.bottom + 16, describe(cost), 'muted')),
    text(186, 200, isPriced ? 'Cost a task' : 'Tokens a task', 'muted'),
    points.map(({ cost, low, high }) => markup`<path class="interval" d="M${x(cost)} ${y(low)}V${y(high)}"/>`),
    points
      .toReversed()
      .map(
        ({ cost, rate, difference }) =>
          markup`<circle class="${difference ? 'baseline' : 'agent'}" cx="${x(cost)}" cy="${y(rate)}" r="5"/>`,
      ),
    [...near.values()].map((group) =>
      group
        .slice(0, 1)
        .map(({ cost, rate }) =>
          text(x(cost) + 9, y(rate) + 4, group.map(({ number }) => number).join(','), 'start halo'),
        ),
    ),
  ];
  const said = points.map(({ label, rate, cost }) => `${label}: ${describeShare(rate)} at ${describe(cost)}`);
  const key = points.map(
    ({ number, label, difference }) => markup`<li>${difference ? '○' : '●'} <b>${number}</b> ${label}</li>`,
  );
  const caption = 'Tasks passed against cost: up and left is better. A bar shows how far chance could move its dot.';
  return figure(caption, said.join('; '), 206, body, markup`<ul class="key">${key}</ul>`);
}

export function tuningChart({ before, rounds }: Tuning): Content {
  if (before === undefined || rounds.length === 0) return undefined;
  const { y, axis } = createShareAxis([before, ...rounds.flatMap(({ rate }) => rate ?? [])]);
  const x = createScale([0, rounds.length], [PLOT.left + 12, PLOT.right - 12]);
  const kept = rounds.filter(({ rejection }) => !rejection);
  const steps = kept.map(({ round, rate = before }) => `H${x(round)}V${y(rate)}`).join('');
  const every = Math.ceil(rounds.length / 12);
  const body = [
    axis,
    markup`<path class="best" d="M${x(0)} ${y(before)}${steps}H${x(rounds.length)}"/>`,
    text(x(0), PLOT.bottom + 16, 'start', 'muted'),
    text(186, 200, 'Round', 'muted'),
    rounds.map(({ round, rate, rejection }) => [
      round % every === 0 && text(x(round), PLOT.bottom + 16, round, 'muted'),
      rate !== undefined &&
        markup`<circle class="${rejection ? 'baseline' : 'agent'}" cx="${x(round)}" cy="${y(rate)}" r="5"/>`,
    ]),
  ];
  const said = [
    `start ${describeShare(before)}`,
    ...kept.map(({ round, rate = before }) => `round ${round} ${describeShare(rate)}`),
  ];
  const caption =
    'The best version so far, on practice rows that the proposer never sees. A full dot was kept, and an empty one rejected. A round with no dot did not get that far.';
  return figure(caption, said.join(', '), 206, body);
}
