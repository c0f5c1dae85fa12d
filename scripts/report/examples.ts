import type { Split } from '../dataset/split.ts';
import { wilson } from '../evals/results/statistics.ts';
import { BRIEF, SUITE } from '../workspace/agent.ts';

const EXAMPLE_RATE = 0.85;
const PRECISE_ROWS = 200;

const toPercent = (fraction: number): string => `${Math.round(fraction * 100)}%`;

function describeInterval(rows: number): string {
  const { low, high } = wilson(rows * EXAMPLE_RATE, rows);
  return `${toPercent(low)} to ${toPercent(high)}`;
}

/** How much an exam of this size can tell. */
export function describePrecision(rows: number): string {
  const more = rows <= PRECISE_ROWS / 2 ? ` With ${PRECISE_ROWS} it would be ${describeInterval(PRECISE_ROWS)}.` : '';
  return `With ${rows} held out, a score of ${toPercent(EXAMPLE_RATE)} means a true rate of ${describeInterval(rows)} (95% interval).${more}`;
}

function suggestCheck({ label, modelWritten }: Split): string {
  if (modelWritten) return 'judge: The reply does this: {{expect}}';
  return label === undefined ? 'judge: <what every right answer does>' : `reply is \`{{${label}}}\``;
}

export function describeNextSteps(split: Split, has: { section: boolean; goal: boolean }): string[] {
  const section = `In the design phase, add this to ${SUITE}, with a \`## Baseline\` that describes the job:\n\n## Examples\n\n> {{${split.input}}}\n\n- ${suggestCheck(split)}`;
  const goal = `In ${BRIEF}, set the percent of rows that the agent must get right, as in \`goal: 85\`.`;
  return [...(has.section ? [] : [section]), ...(has.goal ? [] : [goal])];
}
