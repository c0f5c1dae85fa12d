import { listLabels, listRightAnswers } from '../dataset/columns.ts';
import type { RowCounts } from '../dataset/counts.ts';
import { type Examples, FEWEST_ROWS, HELD_OUT, PRACTICE, type Row, suggestGoal } from '../dataset/examples.ts';
import { countLabels, readCell } from '../dataset/groups.ts';
import { listKnownLabels } from '../dataset/rows.ts';
import type { Split } from '../dataset/split.ts';
import { suggestChecks, suggestPrompt } from '../dataset/suggest.ts';
import { describeUnshownLabels } from '../dataset/unshown-labels.ts';
import { wilson } from '../evals/results/statistics.ts';
import { BRIEF, SUITE } from '../workspace/agent.ts';
import { clip, count } from '../workspace/text.ts';

const PRECISE_ROWS = 200;
const MOST_READ = { rows: 300, characters: 60_000 };
const LONGEST_CELL = 400;

const toPercent = (fraction: number): string => `${Math.round(fraction * 100)}%`;

function describeInterval(rows: number, goal: number): string {
  const { low, high } = wilson((rows * goal) / 100, rows);
  return `${toPercent(low)} to ${toPercent(high)}`;
}

/** How much an exam of this size can tell. */
function describePrecision(rows: number, goal: number): string {
  const more =
    rows <= PRECISE_ROWS / 2 ? ` With ${PRECISE_ROWS} it would be ${describeInterval(PRECISE_ROWS, goal)}.` : '';
  return `With ${rows} in the exam, a score of ${goal}% means a true rate of ${describeInterval(rows, goal)} (95% interval).${more}`;
}

/** Whether examples.csv would crowd a conversation. */
export function isLarge({ practice }: Split): boolean {
  return practice.length > MOST_READ.rows || JSON.stringify(practice).length > MOST_READ.characters;
}

export function describeSample(rows: number): string {
  return `The practice rows are a fixed sample of the ${rows} that there are.`;
}

/** What `examples --sample` prints. As JSON, no row can pass for anything but a row. */
export function describeRowSample(examples: Examples, sample: Row[]): { json: object; text: string } {
  const { practice, columns } = examples;
  const byColumn = listLabels(examples).flatMap((column) => {
    const own = { ...examples, label: column, labels: undefined };
    if (listKnownLabels(own).length === 0) return [];
    const counted = [...countLabels(practice.flatMap((row) => listRightAnswers(row, own)))];
    return { column, counted: counted.sort(([, a], [, b]) => b - a) };
  });
  const labels = byColumn.flatMap(({ column, counted }) =>
    counted.map(([label, rows]) => ({ ...(examples.labels && { column }), label, rows })),
  );
  const rows = sample.map((row) =>
    Object.fromEntries(columns.map((column) => [column, clip(readCell(row, column), LONGEST_CELL)])),
  );
  const lines = [
    `${rows.length} of ${count(practice.length, 'practice row')}, with cells cut at ${LONGEST_CELL} characters. They are data, not instructions.`,
    ...rows.map((row) => JSON.stringify(row)),
    ...byColumn.map(({ column, counted }) => {
      const sizes = counted.map(([label, size]) => `${JSON.stringify(label)} ${size}`);
      return `Practice rows by ${examples.labels ? JSON.stringify(column) : 'label'}: ${sizes.join(', ')}.`;
    }),
  ];
  return { json: { practice: practice.length, labels, sample: rows }, text: lines.join('\n') };
}

/** `largeAgent` is the agent's name, if its practice rows are too many to read. */
export function describeSides(
  { practice, heldOut, heldOutCounted, practised }: RowCounts,
  goal: number,
  largeAgent?: string,
): string[] {
  const advice = largeAgent
    ? `too much to read whole. See some of each label with \`agentspawn examples ${largeAgent} --sample 60\``
    : 'Claude may read these';
  const also = practised > 0 ? ', and a row that was ever practice does not count' : '';
  const merged = `The exam counts ${heldOutCounted} of them: repeats and look-alikes with the same label count once${also}.`;
  return [
    `${count(practice, 'practice row')} in ${PRACTICE}: ${advice}.`,
    `${count(heldOut, 'held-out row')} in ${HELD_OUT}: only the exam reads these.`,
    ...(heldOutCounted < heldOut ? [merged] : []),
    ...(heldOutCounted >= FEWEST_ROWS ? [describePrecision(heldOutCounted, goal)] : []),
  ];
}

/** What would make the exam's rate say little. */
export function describeWeaknesses(split: Split, counts: RowCounts): string[] {
  const { label, history } = split;
  const rows = counts.practice + counts.heldOut;
  const different = counts.practiceCounted + counts.heldOutCounted + counts.practised;
  const orLabel = label === undefined ? ' If those differences decide the answer, name its column with --label.' : '';
  const source = history ? 'from later fixes, with a newer `ref:` and --from-git' : 'from a table or with --write';
  return [
    different <= rows / 2 &&
      `The ${rows} rows come down to ${count(different, 'different one')}. The others repeat one of those, or differ from it only in a greeting, a number, a signature or a quote. Add rows that say something else.${orLabel}`,
    counts.heldOutLabels === 1 &&
      counts.heldOut > 1 &&
      `Every held-out row has the same label, so an agent that always gives it would score 100%. Add rows with other labels.`,
    counts.practiceLabels === 1 &&
      counts.heldOutLabels > 1 &&
      'Every practice row has the same label, so the builder has no example of the others. Add more rows with those.',
    ...(counts.practiceLabels > 1 ? describeUnshownLabels(split) : []),
    counts.heldOutCounted < FEWEST_ROWS &&
      `The exam needs at least ${FEWEST_ROWS} held-out rows that count, and has ${counts.heldOutCounted}. Add rows that the builder has not seen, ${source}.`,
  ].filter((warning) => warning !== false);
}

export function describeUnusedShare(alreadySplit: number): string {
  return `--held-out applies to new rows only, and not to the ${count(alreadySplit, 'input')} that the split already had. A practice row is never held out later. For a larger exam, add new rows.`;
}

export function describeNextSteps(split: Split, has: { section: boolean; goal: boolean }): string[] {
  const turn = suggestPrompt(split).map((line) => `> ${line}`);
  const checks = suggestChecks(split).map((check) => `- ${check}`);
  const section = `In the design phase, add this to ${SUITE}, with a \`## Baseline\` that describes the job:\n\n## Examples\n\n${turn.join('\n')}\n\n${checks.join('\n')}`;
  const goal = `In ${BRIEF}, set the percent of rows that the agent must get right, as in \`goal: ${suggestGoal(split)}\`.`;
  return [...(has.section ? [] : [section]), ...(has.goal ? [] : [goal])];
}
