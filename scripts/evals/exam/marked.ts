// Finds the user's marks on the replies that an exam counts.
import type { LoadedAgent } from '../../agent/load.ts';
import { type MarkValue, readDatedLog } from '../../workspace/user-marks.ts';
import type { CaseResult } from '../policy/cases.ts';
import { DEFAULT_SAMPLE, isLeftToJudge, nameReply, orderForMarking } from '../policy/marks.ts';
import { type Attempt, namePlace, type ReviewOutcome } from './history.ts';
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

/**
 * Whether the user found the judge too lenient, on any version, and no whole sample has cleared it since.
 * A sample that was left unfinished counts too, or one edit after the first bad mark would be rid of it.
 */
export function wasJudgeLenient({ agent }: LoadedAgent, results: CaseResult[], history: Attempt[]): boolean {
  const reviewed = history.filter(({ review }) => review);
  if (reviewed.at(-1)?.review?.tooLenient) return true;
  const finished = new Set(reviewed.map(({ rate }) => rate));
  const log = readDatedLog(agent, 'exam');
  const since = log.slice(log.findLastIndex(({ rate }) => rate !== undefined && finished.has(rate)) + 1);
  // Another project on this machine may have an agent of the same name, in another folder and with other rows.
  const rows = new Set<string | undefined>(results.map(({ id }) => id));
  const place = namePlace(agent);
  // Taking a bad mark back does not say that the reply was good.
  const given = since.filter(({ mark }) => mark);
  return [...new Map(given.map((entry) => [entry.id, entry])).values()].some(
    (entry) => entry.mark === 'bad' && entry.wasPassed && (entry.place === place || rows.has(entry.case)),
  );
}
