// What the page and the spreadsheet know of the replies that the user marks.
import type { CorrectedRate } from '../evals/results/calibration.ts';
import type { Host } from '../workspace/hosts.ts';
import type { MarkKind, MarkValue } from '../workspace/user-marks.ts';

export const CUT_FOR_REVIEW =
  'The conversation was cut short here: the simulated user had more to say, but the limit of turns was reached.';

export interface ReviewDiff {
  path: string;
  change: 'added' | 'changed' | 'removed';
  /** The hunks of a unified diff, or else the file's whole `text`. Past a turn's first files, there is neither. */
  diff?: string;
  text?: string;
}

export interface ReviewTurn {
  prompt: string;
  /** A model wrote the prompt, in the user's part. */
  simulated?: boolean;
  reply: string;
  diffs: ReviewDiff[];
}

/** What the user reads before marking. It holds nothing of the judge's. */
export interface ReviewContent {
  /** Opaque, and the same for as long as the reply is. */
  id: string;
  task: string;
  /** Only for the suite: `task` is a statement about the reply, and the mark says whether it is true. */
  isStatement?: true;
  /** What a simulated user was told, without which nobody can tell whether it got what it came for. */
  persona?: string;
  turns: ReviewTurn[];
  /** The simulated user had more to say when `turns:` ran out. */
  wasCut?: boolean;
  /** The row's file. An image has no text, and `readFile` gives its bytes. */
  file?: { name: string; text?: string };
  /** Only for real use: each gate that the run broke, in words. */
  brokenGates?: string[];
  /** Only for real use: where and when it ran, and whether that was the installed version. */
  origin?: { host: Host; at: string; isCurrent: boolean };
}

export interface ReviewItem extends ReviewContent {
  mark?: MarkValue;
  note: string;
  isInSample: boolean;
}

export interface GivenMark {
  mark: MarkValue;
  note?: string;
}

export interface JudgeVerdict {
  passed: boolean;
  reason: string;
}

export interface ReviewSummary {
  /** The replies in the queue, and those of them that are in the sample. Outside the exam, that is all of them. */
  total: number;
  sample: number;
  /** In the whole queue. */
  marked: number;
  good: number;
  /** The replies of the sample that have no mark. */
  remaining: number;
  /** Only for the exam, once none remains. */
  corrected?: CorrectedRate;
}

/** Each call reads the marks afresh, so that two tabs or two processes lose nothing. An unknown id is a `Failure`. */
export interface ReviewQueue {
  /** The agent's. */
  name: string;
  kind: MarkKind;
  /** In their fixed order, the sample first. */
  list(): Promise<ReviewItem[]>;
  mark(id: string, given: GivenMark): Promise<void>;
  /** Saves all or none. */
  markAll(marks: (GivenMark & { id: string })[]): Promise<void>;
  unmark(id: string): Promise<void>;
  /** Nothing until the reply is marked, or if no model judged it. */
  judgeOf(id: string): Promise<JudgeVerdict | undefined>;
  readFile(id: string): Promise<Buffer | undefined>;
  summarise(): Promise<ReviewSummary>;
  /** Only for real use. It gives the id of the new case. */
  makeCase?(id: string): Promise<string>;
}
