// The exam's totals, which are all that any view gets.

import type { PredatedRows } from '../../agent/predated.ts';
import { addUsage, type Cause, type Usage } from '../../backends/backend.ts';
import { countFixedReplyPasses } from '../../checks/fixed-reply.ts';
import { groupBy } from '../../dataset/groups.ts';
import type { Breakdown } from '../../formats/breakdown.ts';
import type { Confusion } from '../../formats/confusion.ts';
import type { BrokenGate, MissingCause, VoteCounts } from '../findings.ts';
import type { RowFault } from '../policy/errors.ts';
import { summariseBreakdown } from '../results/breakdown.ts';
import type { Agreement, CorrectedRate } from '../results/calibration.ts';
import { type Choices, countChoices } from '../results/choice.ts';
import { countConfusion } from '../results/confusion.ts';
import { compareTwo, type Difference } from '../results/paired.ts';
import { meanIfAny, type Rate, wilson } from '../results/statistics.ts';
import type { Case } from '../types.ts';
import { averageCosts, type CommitFacts, type TaskCosts } from './commits.ts';
import type { DroppedMisses } from './dropped.ts';
import type { Attempt } from './history.ts';
import { listAnswerHashes, type RowKey, type RowResult } from './results.ts';
import type { RunCheckTotals } from './run-checks.ts';
import { summariseVotes, type UnattendedFigures } from './unattended.ts';

/** What the rows' results come to. `total` counts the rows that the agent took unseen, and that have a result. */
export interface ExamFigures extends Rate, Breakdown, Partial<UnattendedFigures> {
  rate: number;
  confusion: Confusion[];
  /** For a skill. A row for which it was not chosen is never right. */
  choices?: Choices;
  /** On the rows where both have a result. The wins and the conclusion are the agent's. */
  baseline?: Rate & Pick<Difference, 'p' | 'conclusion'> & { rate: number; wins: number; losses: number };
  /** The rows that are wrong for another reason than their answer. */
  faults: { fault: RowFault; rows: number }[];
  /** The part of the rows that was graded by checks which have changed since. */
  outdated?: Pick<Rate, 'passed' | 'total'>;
  /** How many trials that count ran outside the sandbox. */
  unconfined: number;
  /** In how many the model never asked for its past rows, if in any. */
  skippedLookup?: number;
  /** With a simulated user: the rows that `turns` cut short, and those in which it wrote nothing, if any. */
  cutShort?: number;
  silentUser?: number;
  /** The mean for a task in a repository, on each side. */
  perTask?: TaskCosts;
  /** Of the trials behind it, whenever they ran. */
  usage: Usage;
}

export interface VoteChange extends VoteCounts {
  /** By the paired test. */
  isWorse: boolean;
  /** What the rate, and the balanced rate, would lose if the agent followed the vote. */
  lift: number;
  balancedLift: number;
}

/** `replies` of the exam's `total` were given without as many as `added` of the `installed` rows. */
export interface AddedRows {
  replies: number;
  total: number;
  added: number;
  installed: number;
  /** Absent for free text. */
  vote?: VoteChange;
}

/** How far the user is with marking the sample. */
export interface ReviewProgress {
  sample: number;
  marked: number;
  /** Why the verdict waits for the rest of the sample. */
  awaited?: 'brief' | 'contradicted' | 'reopened' | 'lenient';
  /** Of all marks, while the sample is unfinished. */
  soFar?: Agreement;
  /** Of the marks beyond a finished sample. */
  later?: Agreement;
  /** Some replies are known only from evidence. */
  isElsewhere?: true;
  /** The rows that the judge failed, and that marks could yet count as right. */
  disputable: number;
}

export interface ExamResult extends ExamFigures {
  /** In percent. */
  goal: number;
  /** The highest that any attempt had. */
  highestGoal: number;
  /** The share that needs no skill: giving the commonest answer every time, or doing nothing. */
  floor: number;
  runChecks?: RunCheckTotals;
  /** The rows that have no result yet, and why. */
  missing: number;
  causes: MissingCause[];
  /** The held-out rows that the builder may have seen, and those of them that the agent had not taken by then. */
  seen: number;
  leftOut: number;
  /** Those of them that are older than an imported instruction file. */
  predated?: PredatedRows;
  droppedMisses?: DroppedMisses;
  addedRows?: AddedRows;
  /** The rows that count and are no longer held out. */
  past: number;
  /** Held-out rows that repeat or resemble another. */
  repeats: number;
  modelWritten: boolean;
  /** A model decides rows. */
  judged: boolean;
  review?: ReviewProgress;
  /** When the last mark that it knows was made. */
  markedAt?: number;
  /** Once the whole sample is marked. It then decides the verdict. */
  calibration?: CorrectedRate;
  /** The rows are commits. */
  commits?: CommitFacts;
  /** The totals are an older release's, whose judge gave only failures more votes. */
  hasOlderVotes: boolean;
  /** Oldest first. `corrected` is the rate by the user's marks. */
  history: (Pick<Attempt, 'passed' | 'total'> & { corrected?: number })[];
  /** How many of the attempts were at the rows that are held out now. */
  attemptsAtRows: number;
  /** How many rows broke a gate, and the first of them. */
  brokenRows: number;
  broken: BrokenGate[];
  /** The tries that ended in an error before their row got a reply. */
  retried: { cause: Cause; tries: number }[];
}

function computeRate(passes: boolean[]): Rate & { rate: number } {
  const passed = passes.filter(Boolean).length;
  return { ...wilson(passed, passes.length), rate: passed / (passes.length || 1) };
}

function compareWithBaseline(rows: RowResult[]): ExamFigures['baseline'] {
  const baseline = rows.flatMap(({ id, baseline: passed }) => (passed === undefined ? [] : { id, passed }));
  if (baseline.length === 0) return undefined;
  const { fixed, broken, p, conclusion } = compareTwo(baseline, rows);
  return {
    ...computeRate(baseline.map(({ passed }) => passed)),
    wins: fixed.length,
    losses: broken.length,
    p,
    conclusion,
  };
}

export function summariseRows(rows: RowResult[], by: string[] = []): ExamFigures {
  const faults = rows.flatMap(({ fault }) => fault ?? []);
  const outdated = rows.filter(({ isOutdated }) => isOutdated).map(({ passed }) => passed);
  return {
    ...computeRate(rows.map(({ passed }) => passed)),
    outdated: outdated.length > 0 ? computeRate(outdated) : undefined,
    confusion: countConfusion(rows.map(({ labels }) => labels)),
    ...summariseBreakdown(rows, by),
    choices: countChoices(rows),
    baseline: compareWithBaseline(rows),
    ...summariseVotes(rows),
    faults: [...groupBy(faults, String).values()].map((same) => ({ fault: same[0] as RowFault, rows: same.length })),
    unconfined: rows.filter(({ isSandboxed }) => !isSandboxed).length,
    skippedLookup: rows.filter(({ skippedLookup }) => skippedLookup).length || undefined,
    cutShort: rows.filter(({ ending }) => ending === 'cut').length || undefined,
    silentUser: rows.filter(({ ending }) => ending === 'silent').length || undefined,
    perTask: averageCosts(rows),
    usage: rows.reduce((sum, { usage }) => addUsage(sum, usage), addUsage()),
  };
}

export function computeFloor(rows: RowKey[]): number {
  const answers = rows.flatMap(listAnswerHashes);
  const commonest = [...groupBy(answers, String).values()].reduce((most, same) => Math.max(most, same.length), 0);
  return commonest / (rows.length || 1);
}

/** Fields are compared by value, so one reply may pass rows whose cells differ, as 0 and 0.00 do. */
export function computeFieldFloor(counted: RowKey[], rows: { key: RowKey; testCase: Case }[]): number {
  const ids = new Set(counted.map(({ id }) => id));
  const checks = rows.filter(({ key }) => ids.has(key.id)).map(({ testCase }) => testCase.checks);
  return countFixedReplyPasses(checks) / (counted.length || 1);
}

/** Each label's own rate. None, where the answers are no labels. */
export function listLabelRates({ confusion }: Pick<ExamFigures, 'confusion'>): Rate[] {
  const sum = (cells: Confusion[]): number => cells.reduce((total, { count }) => total + count, 0);
  return [...groupBy(confusion, ({ expected }) => expected)].map(([label, cells]) =>
    wilson(sum(cells.filter(({ got }) => got === label)), sum(cells)),
  );
}

/** The mean of each label's rate, in which a rare label weighs as much as a common one. */
export function computeBalanced(exam: Pick<ExamFigures, 'confusion'>): number | undefined {
  return meanIfAny(listLabelRates(exam).map(({ passed, total }) => passed / total));
}
