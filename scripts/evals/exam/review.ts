// What the user's marks say of an exam that a model judged. Only a sample that was fixed beforehand corrects the rate:
// a user who could stop when the figure looks good would pass an agent that falls short.
import type { LoadedAgent } from '../../agent/load.ts';
import { hashValue } from '../../workspace/hash.ts';
import type { CaseResult } from '../policy/cases.ts';
import {
  type Agreement,
  type CorrectedRate,
  correctRate,
  countAgreement,
  countStrata,
  type MarkedRow,
  type Strata,
} from '../results/calibration.ts';
import type { Attempt, ReviewOutcome } from './history.ts';
import { type ExamMarks, listReviews, readExamMarks, wasJudgeLenient } from './marked.ts';
import type { RowResult } from './results.ts';
import type { SharedReview } from './shared.ts';
import type { ExamSpec } from './spec.ts';
import type { ReviewProgress } from './summary.ts';

type RowMarks = Map<string, MarkedRow['mark']>;

interface ReviewSetting {
  results: RowResult[];
  isFinished: boolean;
  marks: ExamMarks;
  isInBrief: boolean;
  wasLenient: boolean;
  /** The rows that could be marked, but whose reply is on another machine. */
  elsewhere: number;
  /** The evidence's, if it is of the same judge and is the latest. */
  shared?: SharedReview;
  /** Earlier reviews of these replies. */
  earlier: ReviewOutcome[];
}

export interface Review {
  progress: ReviewProgress;
  calibration?: CorrectedRate;
  shared?: SharedReview;
  /** Each way in which the whole sample has been marked here, oldest first. */
  outcomes: Omit<ReviewOutcome, 'of'>[];
}

function stratify(results: RowResult[], marks: RowMarks, isCounted: (id: string) => boolean = () => true): Strata {
  return countStrata(
    results.map(({ id, passed, failedByCode }) => ({
      passed,
      failedByCode,
      mark: isCounted(id) ? marks.get(id) : undefined,
    })),
  );
}

const ifAny = (agreement: Agreement): Agreement | undefined => (agreement.marks > 0 ? agreement : undefined);

/** The page shows the rate as soon as the sample is whole, so each change from then on is one more try at it. */
function listOutcomes(results: RowResult[], { queue, size, log }: ExamMarks): Review['outcomes'] {
  const marks: RowMarks = new Map();
  const outcomes: Review['outcomes'] = [];
  let last = '';
  const look = (wanted: number): void => {
    const sample = queue.slice(0, wanted);
    if (!sample.every((row) => marks.get(row))) return;
    const state = hashValue(sample.map((row) => [row, marks.get(row)]));
    if (state === last) return;
    last = state;
    const inSample = new Set(sample);
    const { rate, tooLenient } = correctRate(stratify(results, marks, (row) => inSample.has(row)));
    outcomes.push({ id: hashValue([state, outcomes.length]).slice(0, 16), sample: sample.length, rate, tooLenient });
  };
  let wanted = size;
  for (const [place, { row, mark, sample, at }] of log.entries()) {
    marks.set(row, mark);
    wanted = sample ?? wanted;
    // One import may change many marks, and that is one try.
    if (log[place + 1]?.at !== at) look(wanted);
  }
  look(size);
  return outcomes;
}

/** The evidence's marks measured this agent and this judge, so they also speak for rows that were added since. */
function applyShared({ strata, later }: SharedReview, present: Strata): SharedReview {
  const passes = { ...strata.passes, rows: present.passes.rows };
  const failures = { ...strata.failures, rows: present.failures.rows };
  return { strata: { passes, failures, wrong: present.wrong }, later };
}

function isLargeEnough({ strata: { passes, failures } }: SharedReview, size: number): boolean {
  return passes.marked + failures.marked >= Math.min(size, passes.rows + failures.rows);
}

function summariseReview(setting: ReviewSetting): Review {
  const { results, isFinished, marks, isInBrief, wasLenient, elsewhere, shared, earlier } = setting;
  const latest: RowMarks = new Map(marks.log.map(({ row, mark }) => [row, mark]));
  const sample = Math.min(marks.size, marks.queue.length + elsewhere);
  const ids = marks.queue.slice(0, sample);
  const inSample = new Set(ids);
  const all = stratify(results, latest);
  const marked = ids.filter((id) => latest.get(id)).length;
  const isWhole = isFinished && elsewhere === 0 && sample > 0;
  const outcomes = isWhole ? listOutcomes(results, marks) : [];
  const disputable = all.failures.rows;
  const finish = (review: SharedReview): Review => {
    const calibration = correctRate(review.strata);
    const progress = { sample: calibration.marks, marked: calibration.marks, later: review.later, disputable };
    return { progress, calibration, shared: review, outcomes };
  };
  if (isWhole && marked === sample)
    return finish({
      strata: stratify(results, latest, (id) => inSample.has(id)),
      later: ifAny(countAgreement(stratify(results, latest, (id) => !inSample.has(id)))),
    });

  const soFar = ifAny(countAgreement(all));
  // Once replies are marked here, the evidence's totals are no longer the last word.
  if (shared && isFinished && marks.log.length === 0 && isLargeEnough(shared, marks.size))
    return finish(applyShared(shared, all));

  // A review that was once whole is not undone by taking a mark back, adding rows or losing records.
  const reopened = earlier.length + outcomes.length > 0 ? 'reopened' : undefined;
  const lenient = wasLenient ? 'lenient' : undefined;
  const awaited = isInBrief ? 'brief' : soFar?.tooLenient ? 'contradicted' : (reopened ?? lenient);
  const progress: ReviewProgress = {
    sample,
    marked,
    // Where code failed every row, there is nothing to mark.
    awaited: sample > 0 || !isFinished ? awaited : undefined,
    soFar,
    isElsewhere: elsewhere > 0 || undefined,
    disputable,
  };
  return { progress, outcomes };
}

/** `cases` are this machine's, and `results` are of all the rows that count. */
export function reviewExam(
  loaded: LoadedAgent,
  { rate, checks, rows, sharedRows, evidence, olderExam }: ExamSpec,
  cases: CaseResult[],
  results: RowResult[],
  history: Attempt[],
): Review {
  const earlier = listReviews(history, rate);
  const known = new Set(listReviews(evidence.history, rate).map(({ id }) => id));
  const exam = evidence.exams.find((own) => own.rate === rate && own.checks === checks);
  return summariseReview({
    results,
    isFinished: !olderExam && results.length === rows.length + sharedRows.length,
    marks: readExamMarks(loaded, rate, cases.slice(0, rows.length), history),
    isInBrief: loaded.brief.review !== undefined,
    wasLenient: wasJudgeLenient(loaded, cases, history),
    elsewhere: olderExam ? olderExam.totals.total : sharedRows.filter(({ failedByCode }) => !failedByCode).length,
    shared: earlier.every(({ id }) => known.has(id)) ? exam?.review : undefined,
    earlier,
  });
}

/** An exam's first review is part of that attempt, and takes its place. Each further one is an attempt of its own. */
export function foldReviews(history: Attempt[]): Attempt[] {
  const reviewed = new Set(history.map(({ review }) => review?.of));
  return history.filter(({ id }) => !reviewed.has(id));
}
