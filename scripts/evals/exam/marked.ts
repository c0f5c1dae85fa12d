// Finds the user's marks on the replies that an exam counts.
import type { LoadedAgent } from '../../agent/load.ts';
import { type MarkValue, readDatedLog } from '../../workspace/user-marks.ts';
import type { CaseResult } from '../policy/cases.ts';
import { DEFAULT_SAMPLE, isLeftToJudge, nameReply, orderForMarking } from '../policy/marks.ts';
import type { Attempt, ReviewOutcome } from './history.ts';
import { toRowKey } from './results.ts';

export interface ExamMarks {
  /** The ids of the rows that can be marked here, in the queue's order. */
  queue: string[];
  /** How many of them are to be marked. */
  size: number;
  /** Oldest first. One without a mark takes the last back. `sample` is the size when it was made. */
  log: { row: string; mark?: MarkValue; sample?: number; at: number }[];
}

/** The finished reviews of one rate, oldest first. */
export function listReviews(history: Attempt[], rate: string): ReviewOutcome[] {
  return history.flatMap((attempt) => (attempt.rate === rate && attempt.review) || []);
}

/** From the first mark on, a sample can only grow. Otherwise the user could pick the size that flatters most. */
export function readExamMarks(
  { agent, brief }: LoadedAgent,
  rate: string,
  results: CaseResult[],
  history: Attempt[],
): ExamMarks {
  const judged = results.filter(isLeftToJudge);
  const rows = new Map(judged.flatMap(({ id, trials }) => trials.map(({ trial }) => [nameReply(trial), id] as const)));
  const log = readDatedLog(agent, 'exam').flatMap(({ id, mark, sample, at }) => {
    const row = rows.get(id);
    return row === undefined ? [] : { row, mark, sample, at };
  });
  const fixed = [...log, ...listReviews(history, rate)].reduce((most, { sample = 0 }) => Math.max(most, sample), 0);
  return {
    queue: orderForMarking(rate, judged, ({ testCase }) => toRowKey(testCase)).map(({ id }) => id),
    size: Math.max(brief.review ?? 0, fixed) || DEFAULT_SAMPLE,
    log,
  };
}
