// Which replies the user marks, and in what order.
import { hashValue } from '../../workspace/hash.ts';
import { isJudged } from '../plan.ts';
import type { Trial } from '../types.ts';
import type { CaseResult } from './cases.ts';
import { listFailedChecks } from './trials.ts';

export const DEFAULT_SAMPLE = 40;

/** A mark belongs to what was asked, said and changed. The prefix keeps a spreadsheet from reading a number or a date. */
export function nameReply({ case: id, turns }: Pick<Trial, 'case' | 'turns'>): string {
  const content = turns.map(({ prompt, reply, changes }) => [prompt, reply, changes]);
  return `id-${hashValue([id, content]).slice(0, 16)}`;
}

/** Whether the judge has the last word on a row. One that code failed stays wrong, so a mark could correct nothing. */
export function isLeftToJudge({ testCase, status, fault, trials: [result] }: CaseResult): boolean {
  if (!result || status === 'incomplete' || fault || !isJudged(testCase)) return false;
  const judged = new Set(testCase.checks.filter(({ kind }) => kind === 'judge').map(({ id }) => id));
  return listFailedChecks(result).every(({ id }) => judged.has(id));
}

/**
 * The queue's order, whose first rows are the sample. A row's place follows from the rate and the hash of its input
 * alone: no grade moves it, only a new rate reshuffles, and rows that are added later get their fair share of the sample.
 */
export function orderForMarking<T>(rate: string, rows: T[], keyOf: (row: T) => { id: string; input: string }): T[] {
  return rows
    .map((row) => ({ row, place: `${hashValue([rate, keyOf(row).input])} ${keyOf(row).id}` }))
    .sort((a, b) => (a.place < b.place ? -1 : 1))
    .map(({ row }) => row);
}
