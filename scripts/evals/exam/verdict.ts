import { FEWEST_ROWS } from '../../dataset/examples.ts';
import { SEVERAL } from '../../formats/confusion.ts';
import type { Tier } from '../../formats/tiers.ts';
import { type Finding, finding, findingIf } from '../findings.ts';
import { findWeakSpots } from '../results/breakdown.ts';
import type { CorrectedRate } from '../results/calibration.ts';
import { mean, wilson } from '../results/statistics.ts';
import type { Decision } from '../results/verdict.ts';
import { computeBalanced, type ExamResult, listLabelRates } from './summary.ts';

const WARN_AT_ATTEMPT = 5;

/** The margin absorbs rounding: 0.29 * 100 is a little under 29. */
export const reaches = (share: number, goal: number): boolean => share * 100 >= goal - 1e-9;

const markCommits = ({ commits }: ExamResult): { areCommits?: true } => (commits ? { areCommits: true } : {});

const isUserAlwaysSilent = ({ silentUser, total }: ExamResult): boolean => silentUser === total;

/** Then the plain rate cannot tell a good agent from one that always gives the same answer. */
export function isFloorAtGoal({ floor, goal }: ExamResult): boolean {
  return floor > 0 && reaches(floor, goal);
}

/** Whether the floor is what doing nothing gets, and not the commonest answer. */
export function isFloorIdle({ floor, runChecks, total, missing }: ExamResult): boolean {
  return floor > 0 && Math.round(floor * (total + missing)) === runChecks?.idle;
}

export function isBaselineGuessing(exam: ExamResult): boolean {
  const labels = listLabelRates(exam).length;
  return exam.baseline !== undefined && labels > 1 && exam.baseline.high < 1 / labels;
}

function listBrokenGates({ broken, brokenRows }: ExamResult): Finding[] {
  const hidden = { rows: brokenRows - broken.length, shown: broken.length };
  return [...broken.map((gate) => finding('exam-gate', gate)), ...findingIf(hidden.rows, 'exam-gates-hidden', hidden)];
}

/** Rows that have no result get the benefit of the doubt. At Tier 3, the lower end of the interval must reach the goal. */
function findShortfall({ passed, total, missing, goal, low, judged }: ExamResult, tier: Tier): Finding[] {
  if (total === 0 || total + missing < FEWEST_ROWS) return [];
  const best = wilson(passed + missing, total + missing);
  if (reaches(tier === 3 ? best.low : best.passed / best.total, goal)) return [];
  if (reaches(passed / total, goal)) return [finding('exam-interval', { low, goal })];
  return [finding('exam-below-goal', { passed, total, missing, goal, ...(judged && { judged }) })];
}

/** What must reach the goal. */
function measure(exam: ExamResult, tier: Tier): number {
  const { rate, low } = exam.calibration ?? exam;
  return tier === 3 ? low : rate;
}

/** The marks are too few to correct each label's rate, so it loses what the whole rate does, and gains nothing. */
function measureBalanced(exam: ExamResult, tier: Tier): number {
  const byJudge = tier === 3 ? mean(listLabelRates(exam).map(({ low }) => low)) : (computeBalanced(exam) ?? 0);
  return Math.max(0, byJudge - Math.max(0, (tier === 3 ? exam.low : exam.rate) - measure(exam, tier)));
}

/** For a finished exam whose floor reaches the goal. Giving one answer every time gets one label's share of the balanced rate. */
function decideBalanced(exam: ExamResult, tier: Tier): Decision | undefined {
  const { floor, goal } = exam;
  if (isFloorIdle(exam)) return { verdict: 'incomplete', reasons: [finding('exam-idle-floor', { floor, goal })] };
  const rates = listLabelRates(exam);
  // One answer may be right in all the rows that have a list, too.
  const free = exam.confusion.some(({ expected }) => expected === SEVERAL) ? 2 : 1;
  if (rates.length === 0 || reaches(free / rates.length, goal))
    return { verdict: 'incomplete', reasons: [finding('exam-goal-too-low', { floor, goal, labels: rates.length })] };
  const isInterval = tier === 3;
  const balanced = measureBalanced(exam, tier);
  if (reaches(balanced, goal)) return undefined;
  return { verdict: 'no-ship', reasons: [finding('exam-balanced', { floor, balanced, goal, isInterval })] };
}

/** For an exam that meets its goal. Only a pass is put in doubt, so adding bad rows cannot undo a failure. */
function decideAddedRows(exam: ExamResult, tier: Tier, agent: string): Decision | undefined {
  const { addedRows, goal } = exam;
  if (!addedRows?.vote) return undefined;
  const { total, before, after, isWorse, lift, balancedLift } = addedRows.vote;
  const holds =
    reaches(measure(exam, tier) - lift - Math.max(0, exam.droppedMisses?.lift ?? 0), goal) &&
    (!isFloorAtGoal(exam) || reaches(measureBalanced(exam, tier) - balancedLift, goal));
  if (holds && !isWorse) return undefined;
  return {
    verdict: 'incomplete',
    reasons: [finding('exam-rows-worse', { agent, goal, total, before, after, isWorse })],
  };
}

/** Rows that were graded by earlier checks cannot carry the others over the goal. */
function omitOutdated({ outdated, ...exam }: ExamResult): ExamResult {
  return outdated ? { ...exam, ...wilson(exam.passed - outdated.passed, exam.total - outdated.total) } : exam;
}

function findCorrectedShortfall(exam: ExamResult, { rate }: CorrectedRate, tier: Tier): Finding[] {
  const { goal, total } = exam;
  if (total < FEWEST_ROWS) return [];
  const current = omitOutdated(exam);
  const carried = Math.max(0, exam.rate - current.passed / (current.total || 1));
  const isInterval = tier === 3 && reaches(rate - carried, goal);
  const share = Math.max(0, (isInterval ? measure(exam, tier) : rate) - carried);
  return findingIf(!reaches(share, goal), 'exam-corrected', { share, goal, isInterval });
}

function findAnyShortfall(exam: ExamResult, tier: Tier): Finding[] {
  const { calibration, review } = exam;
  if (calibration) return findCorrectedShortfall(exam, calibration, tier);
  // Marks may yet overturn each failure of the judge's, though none of code's.
  if (review?.awaited)
    return findShortfall({ ...exam, passed: exam.passed + review.disputable }, tier).length > 0
      ? findShortfall(exam, tier)
      : [];
  return [...findShortfall(exam, tier), ...findShortfall(omitOutdated(exam), tier)].slice(0, 1);
}

export function explainTooFew(
  agent: string,
  rows: number,
  { leftOut, predated }: Pick<ExamResult, 'leftOut' | 'predated'>,
  areCommits: boolean,
): Finding {
  return predated
    ? finding('exam-file-too-new', { agent, rows, predated: predated.rows, command: predated.command })
    : finding('exam-too-few', { agent, rows, leftOut, ...(areCommits && { areCommits }) });
}

export function decideExam(exam: ExamResult, tier: Tier, agent: string): Decision {
  const current = omitOutdated(exam);
  const { total, missing, goal, causes } = current;
  const against = [...listBrokenGates(exam), ...findAnyShortfall(exam, tier)];
  if (against.length > 0) return { verdict: 'no-ship', reasons: against };
  if (total + missing < FEWEST_ROWS)
    return { verdict: 'incomplete', reasons: [explainTooFew(agent, total + missing, exam, Boolean(exam.commits))] };
  if (missing > 0) return { verdict: 'incomplete', reasons: [finding('exam-missing', { rows: missing, causes })] };
  // Checks on a back-and-forth that never happened pass for nothing.
  if (isUserAlwaysSilent(exam)) return { verdict: 'incomplete', reasons: [finding('exam-no-conversation', {})] };
  const { droppedMisses: dropped, review, calibration, judged } = exam;
  if (review?.awaited) {
    const { marked, sample, awaited: why, isElsewhere } = review;
    return { verdict: 'incomplete', reasons: [finding('exam-unmarked', { agent, marked, sample, why, isElsewhere })] };
  }
  if (dropped && !reaches(measure(exam, tier) - dropped.lift, goal))
    return { verdict: 'incomplete', reasons: [finding('exam-lifted', { agent, goal })] };
  const byLabels = isFloorAtGoal(exam) ? decideBalanced(exam, tier) : undefined;
  const passed = finding('exam-passed', { goal, ...(judged && { by: calibration ? 'marks' : 'judge' }) });
  return byLabels ?? decideAddedRows(exam, tier, agent) ?? { verdict: 'ship', reasons: [passed] };
}

function listVoteWarnings({ vote }: ExamResult): Finding[] {
  if (!vote || vote.total < FEWEST_ROWS || vote.conclusion === 'better') return [];
  const { wins, losses, conclusion, moreRows } = vote;
  return [finding('exam-vote-level', { wins, losses, isWorse: conclusion === 'worse', moreRows })];
}

export function listExamWarnings(exam: ExamResult, baselineKind: { isPlain?: true } = {}): Finding[] {
  const { baseline, goal, highestGoal, attemptsAtRows, faults, retried, leftOut, past } = exam;
  const { unproved = 0, idle = 0, edited = 0, supplied = 0 } = exam.runChecks ?? {};
  const { wins = 0, losses = 0 } = baseline ?? {};
  const predated = exam.predated?.rows ?? 0;
  const spots = findWeakSpots(exam);
  const checks = exam.checks?.map(({ check }) => check) ?? [];
  return [
    ...findingIf(spots.length, 'exam-weak-spots', { goal, spots, checks, ...(exam.judged && { judged: true }) }),
    ...findingIf(baseline && baseline.conclusion !== 'better', 'exam-baseline-level', {
      wins,
      losses,
      ...baselineKind,
    }),
    ...findingIf(isBaselineGuessing(exam), 'exam-baseline-guessing', {}),
    ...listVoteWarnings(exam),
    ...findingIf(highestGoal > goal, 'exam-goal-lowered', { from: highestGoal, to: goal }),
    ...findingIf(attemptsAtRows >= WARN_AT_ATTEMPT, 'exam-overused', { attempts: attemptsAtRows }),
    ...faults.map((params) => finding('exam-faults', params)),
    ...findingIf(exam.skippedLookup, 'exam-skipped-lookup', { rows: exam.skippedLookup ?? 0, total: exam.total }),
    ...findingIf(exam.cutShort, 'exam-conversations-cut', { rows: exam.cutShort ?? 0, total: exam.total }),
    ...findingIf(exam.silentUser && !isUserAlwaysSilent(exam), 'exam-silent-user', {
      rows: exam.silentUser ?? 0,
      total: exam.total,
    }),
    ...retried.map((params) => finding('exam-retried', params)),
    ...(exam.droppedMisses ? [finding('exam-dropped-misses', exam.droppedMisses)] : []),
    ...(exam.addedRows ? [finding('exam-rows-added', exam.addedRows)] : []),
    ...findingIf(past && exam.rate * 100 < goal, 'exam-past-rows', { rows: past }),
    ...findingIf(exam.outdated, 'exam-outdated', { rows: exam.outdated?.total ?? 0 }),
    ...findingIf(exam.hasOlderVotes, 'exam-older-votes', {}),
    ...findingIf(unproved, 'exam-unproved', { rows: unproved }),
    ...findingIf(idle, 'exam-idle-rows', { rows: idle }),
    ...findingIf(edited, 'exam-edited-tests', { rows: edited }),
    ...findingIf(supplied, 'exam-supplied-files', { rows: supplied }),
    ...findingIf(leftOut > predated, 'exam-seen', { rows: leftOut - predated, ...markCommits(exam) }),
    ...findingIf(predated, 'exam-predated', { rows: predated }),
  ];
}
