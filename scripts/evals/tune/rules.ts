// How the rows are divided, and what it takes for a candidate to be kept.

import { clip, count } from '../../workspace/text.ts';
import type { MarkedTask, Task } from '../compare/tasks.ts';
import { tallyChanges } from '../results/paired.ts';
import { signTest } from '../results/statistics.ts';
import type { TriggerResult } from '../validation/triggers.ts';

export const FEWEST_PRACTICE_ROWS = 10;
const MISSES_SHOWN = 8;
const RIGHT_ROWS_TRIED = 4;
/** The chance, over a whole run, of keeping a change that does nothing. */
const FALSE_IMPROVEMENT = 0.1;

/** Two rows in five are learned from, and the rest decide. Each label is divided alike, and an input stays on one side. */
export function splitRows(rows: Task[]): { learning: Task[]; deciding: Task[] } {
  const ordered = rows.toSorted(
    (a, b) =>
      (a.row?.expected ?? '').localeCompare(b.row?.expected ?? '') || a.testCase.id.localeCompare(b.testCase.id),
  );
  const learned = new Set(ordered.filter((_, index) => [0, 3].includes(index % 5)).map(({ row }) => row?.input));
  const byId = rows.toSorted((a, b) => a.testCase.id.localeCompare(b.testCase.id));
  return {
    learning: byId.filter(({ row }) => learned.has(row?.input)),
    deciding: byId.filter(({ row }) => !learned.has(row?.input)),
  };
}

function takeInTurn<T>(items: T[], amount: number, round: number): T[] {
  const start = ((round - 1) * amount) % (items.length || 1);
  return [...items.slice(start), ...items.slice(0, start)].slice(0, amount);
}

/** The misses that the proposer reads in a round, and with them a few right rows that a candidate is first tried on. */
export function pickBatch(marks: MarkedTask[], round: number): { misses: MarkedTask[]; batch: MarkedTask[] } {
  const misses = takeInTurn(
    marks.filter(({ passed }) => !passed),
    MISSES_SHOWN,
    round,
  );
  return {
    misses,
    batch: [
      ...misses,
      ...takeInTurn(
        marks.filter(({ passed }) => passed),
        RIGHT_ROWS_TRIED,
        round,
      ),
    ],
  };
}

const breaksGate = ({ result }: MarkedTask): boolean =>
  result.checks.some(({ gate, status }) => gate && status === 'failed');

export function findBrokenGate(before: MarkedTask[], after: MarkedTask[]): string | undefined {
  const known = new Set(before.filter(breaksGate).map(({ id }) => id));
  const broken = after.find((mark) => breaksGate(mark) && !known.has(mark.id));
  const gate = broken?.result.checks.find((check) => check.gate && check.status === 'failed')?.gate;
  return gate && `It breaks the gate ${gate}.`;
}

export function judgeBatch(before: MarkedTask[], after: MarkedTask[]): string | undefined {
  const { fixed, broken, total } = tallyChanges(before, after);
  if (fixed.length <= broken.length) return `It did no better on the ${total} rows that it was first tried on.`;
}

/**
 * The best of several tries will often lead by luck, so a lead must pass a one-sided sign test. The first try at
 * beating a version gets half of the allowed chance of error, the second a quarter, and so on.
 */
export function judgeLead(before: MarkedTask[], after: MarkedTask[], tries: number): string | undefined {
  const { fixed, broken, total } = tallyChanges(before, after);
  const found = `it fixed ${fixed.length} and broke ${broken.length} of the ${count(total, 'row')} that the proposer never sees`;
  if (fixed.length <= broken.length) return `It did no better: ${found}.`;
  if (signTest(fixed.length, broken.length) / 2 > FALSE_IMPROVEMENT / 2 ** tries)
    return `The gain could be chance: ${found}.`;
}

export function judgeTriggers(before: TriggerResult[], after: TriggerResult[]): string | undefined {
  const broken = after.find(({ picked, should }, index) => picked !== should && before[index]?.picked === should);
  return broken && `It breaks the trigger "${broken.should ? 'should' : 'should not'}: ${clip(broken.prompt, 200)}".`;
}

export function judgeSuite(before: MarkedTask[], after: MarkedTask[]): string | undefined {
  const { broken } = tallyChanges(before, after);
  if (broken.length > 0)
    return `It breaks the suite's ${broken.length > 1 ? 'cases' : 'case'} ${clip(broken.join(', '), 200)}.`;
}
