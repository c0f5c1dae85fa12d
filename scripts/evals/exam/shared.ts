// An exam as evidence.json carries it: each row's result, without the row or the reply.

import type { Agent } from '../../workspace/agent.ts';
import { decode, encode } from '../../workspace/encoding.ts';
import { array, fits, number, object, optional, string } from '../../workspace/shape.ts';
import type { Agreement, Strata } from '../results/calibration.ts';
import { readSharedResults } from '../store/shared.ts';
import { ATTEMPT, type Attempt } from './history.ts';
import { OLDER_EXAM, type OlderExam, readOlderNotes } from './older-evidence.ts';
import { PAST_ROWS_NOTE, type PastRowsNote } from './past-rows.ts';
import type { RowResult } from './results.ts';

/** A finished review as evidence carries it: totals, and nothing of any one reply. */
export interface SharedReview {
  strata: Strata;
  later?: Agreement;
}

const STRATUM = object({ rows: number, marked: number, good: number });

const SHARED_REVIEW = object<SharedReview>({
  strata: object({ passes: STRATUM, failures: STRATUM, wrong: number }),
  later: optional(object({ marks: number, agreed: number, tooLenient: number, tooHarsh: number })),
});

export interface SharedExam {
  rate: string;
  /** Names the checks and the judge by which the rows were graded. */
  checks: string;
  /** The identity of the baseline whose results the rows hold. */
  baseline?: string;
  /** A list of `RowResult`, encoded, so that nobody learns at a glance which rows were missed. */
  rows: string;
  history: Attempt[];
  /** By `hashInput`. */
  seen: string[];
  /** For commits, by `hashLaterFile`. */
  laterFiles?: string[];
  /** With `lookup`. */
  pastRows?: PastRowsNote;
  review?: SharedReview;
  /** When the last mark that it knows was made. */
  markedAt?: number;
}

const SHARED_EXAM = object<SharedExam>({
  rate: string,
  checks: string,
  baseline: optional(string),
  rows: string,
  history: array(ATTEMPT),
  seen: array(string),
  laterFiles: optional(array(string)),
  pastRows: optional(PAST_ROWS_NOTE),
  review: optional(SHARED_REVIEW),
  markedAt: optional(number),
});

/** What trusted evidence says of the exam, on all hosts. */
export interface ExamEvidence extends Pick<SharedExam, 'history' | 'seen'> {
  exams: SharedExam[];
  older: OlderExam[];
}

export function readExamEvidence(agent: Agent): ExamEvidence {
  const all = readSharedResults(agent).map(({ exam }) => exam);
  const exams = all.filter((exam) => fits(SHARED_EXAM, exam));
  const older = all.filter((exam) => fits(OLDER_EXAM, exam));
  const notes = [...older.map(readOlderNotes), ...exams];
  return { exams, older, history: notes.flatMap(({ history }) => history), seen: notes.flatMap(({ seen }) => seen) };
}

export function encodeRowResults(rows: RowResult[]): string {
  return encode(JSON.stringify(rows.toSorted((a, b) => (a.id < b.id ? -1 : 1)))).toString('base64');
}

/** The results of this rate. Those of another baseline than today's are left out. */
export function readRowResults(
  { exams }: ExamEvidence,
  { rate, checks, baseline }: Pick<SharedExam, 'rate' | 'checks' | 'baseline'>,
): RowResult[] {
  const exam = exams.find((candidate) => candidate.rate === rate);
  const rows: RowResult[] = JSON.parse(String((exam && decode(Buffer.from(exam.rows, 'base64'))) ?? '[]'));
  return rows.map((row) => ({
    ...row,
    baseline: exam?.baseline === baseline ? row.baseline : undefined,
    isOutdated: row.isOutdated || exam?.checks !== checks || undefined,
  }));
}
