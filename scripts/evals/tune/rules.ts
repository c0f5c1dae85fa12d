// How the rows are divided, and what it takes for a candidate to be kept.

import type { DecidedTask } from '../compare/tasks.ts';
import { type Finding, finding } from '../findings.ts';
import { compareTwo, concludeFromTest, type Difference } from '../results/paired.ts';
import type { Case } from '../types.ts';
import type { TriggerResult } from '../validation/triggers.ts';

export const FEWEST_PRACTICE_ROWS = 10;
const MISSES_SHOWN = 8;
const RIGHT_ROWS_TRIED = 4;
/** The chance, over a whole run, of keeping a change that does nothing. */
const FALSE_IMPROVEMENT = 0.1;

/** Two rows in five are learned from, and the rest decide. Each label is divided alike, and an input stays on one side. */
export function splitRows(rows: Case[]): { learning: Case[]; deciding: Case[] } {
  const byId = rows.toSorted((a, b) => a.id.localeCompare(b.id));
  const byLabel = byId.toSorted((a, b) => (a.metadata.expected ?? '').localeCompare(b.metadata.expected ?? ''));
  const learned = new Set(
    byLabel.filter((_, index) => [0, 3].includes(index % 5)).map(({ metadata }) => metadata.input),
  );
  return {
    learning: byId.filter(({ metadata }) => learned.has(metadata.input)),
    deciding: byId.filter(({ metadata }) => !learned.has(metadata.input)),
  };
}

function takeInTurn<T>(items: T[], amount: number, round: number): T[] {
  const start = ((round - 1) * amount) % (items.length || 1);
  return [...items.slice(start), ...items.slice(0, start)].slice(0, amount);
}

/** The misses that the proposer reads in a round, and with them a few right rows that a candidate is first tried on. */
export function pickBatch(tasks: DecidedTask[], round: number): { misses: DecidedTask[]; batch: DecidedTask[] } {
  const wrong = tasks.filter(({ passed }) => !passed);
  const right = tasks.filter(({ passed }) => passed);
  const misses = takeInTurn(wrong, MISSES_SHOWN, round);
  return { misses, batch: [...misses, ...takeInTurn(right, RIGHT_ROWS_TRIED, round)] };
}

/** Why a candidate is not kept, from its results and the best version's. Nothing, if it passes this test. */
export type CandidateTest = (before: DecidedTask[], after: DecidedTask[]) => Finding | undefined;

/** An edit must turn wrong answers into right ones. A higher score alone is no gain, and no gain excuses a broken gate. */
function createTest(reject: (difference: Difference) => Finding | undefined): CandidateTest {
  const dropScores = (tasks: DecidedTask[]): DecidedTask[] => tasks.map((task) => ({ ...task, score: undefined }));
  return (before, after) => {
    const difference = compareTwo(dropScores(before), dropScores(after));
    const [broken] = difference.gatesBroken;
    return broken ? finding('edit-breaks-gate', { gate: broken.gate }) : reject(difference);
  };
}

export const testOnBatch = createTest(({ fixed, broken, total }) =>
  fixed.length > broken.length ? undefined : finding('edit-no-better-at-first', { total }),
);

/**
 * The best of several tries will often lead by luck, so a lead must pass a one-sided sign test. The first try at
 * beating a version gets half of the allowed chance of error, the second a quarter, and so on.
 */
export function createLeadTest(tries: number): CandidateTest {
  const twoSidedLevel = 2 * (FALSE_IMPROVEMENT / 2 ** tries);
  return createTest(({ fixed, broken, total, p }) => {
    const isClear = concludeFromTest(fixed.length - broken.length, p, twoSidedLevel) === 'better';
    return isClear ? undefined : finding('edit-no-clear-gain', { fixed: fixed.length, broken: broken.length, total });
  });
}

export const testOnSuite = createTest(({ broken }) =>
  broken.length > 0 ? finding('edit-breaks-cases', { cases: broken }) : undefined,
);

export function testOnTriggers(before: TriggerResult[], after: TriggerResult[]): Finding | undefined {
  const broken = after.find(({ picked, should }, index) => picked !== should && before[index]?.picked === should);
  return broken && finding('edit-breaks-trigger', { prompt: broken.prompt, should: broken.should });
}
