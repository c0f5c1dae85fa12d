// Leaving out the rows that one version missed would flatter the next, however little that has changed.
import { array, object, string } from '../../workspace/shape.ts';
import type { Storage } from '../../workspace/storage.ts';
import { wilson } from '../results/statistics.ts';
import { readNotes } from './log.ts';
import type { RowResult } from './results.ts';

/** Of an earlier version's rows, `rows` no longer count, and it missed `misses` of those. That adds `lift` to the rate. */
export interface DroppedMisses {
  rows: number;
  misses: number;
  lift: number;
}

const OUTCOMES = object<{ right: string[]; wrong: string[] }>({ right: array(string), wrong: array(string) });

export function noteOutcomes(records: Storage, rate: string, rows: RowResult[]): void {
  const list = (isRight: boolean): string[] =>
    rows.filter(({ passed }) => passed === isRight).map(({ input }) => input);
  if (rows.length > 0) records.write(`outcomes/${rate}`, JSON.stringify({ right: list(true), wrong: list(false) }));
}

/** The worst case among the earlier versions. Rows that were dropped by chance, or all at once, lift nothing. */
export function findDroppedMisses(records: Storage, rows: RowResult[]): DroppedMisses | undefined {
  const counted = new Set(rows.map(({ input }) => input));
  const countKept = (inputs: string[]): number => inputs.filter((input) => counted.has(input)).length;
  const found = readNotes(records, 'outcomes', OUTCOMES).flatMap(({ right, wrong }) => {
    const rate = right.length / (right.length + wrong.length);
    const keptRight = countKept(right);
    const kept = keptRight + countKept(wrong);
    const dropped = wilson(right.length - keptRight, right.length + wrong.length - kept);
    if (dropped.total === 0 || dropped.high >= rate) return [];
    return {
      rows: dropped.total,
      misses: dropped.total - dropped.passed,
      lift: (keptRight - rate * kept) / rows.length,
    };
  });
  return found.sort((a, b) => b.lift - a.lift)[0];
}
