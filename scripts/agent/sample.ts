import type { Row } from '../dataset/examples.ts';

/** Enough to judge a column by. A table may have a hundred times as many. */
const SAMPLE_ROWS = 2000;

/** All the rows of a small table, and evenly spaced ones of a large one. */
export function sampleRows(rows: Row[]): Row[] {
  if (rows.length <= SAMPLE_ROWS) return rows;
  return Array.from({ length: SAMPLE_ROWS }, (_, at) => rows[Math.floor((at * rows.length) / SAMPLE_ROWS)] as Row);
}
