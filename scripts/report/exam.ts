import type { Cause } from '../backends/backend.ts';
import { computeBalanced, type ExamResult } from '../evals/exam/summary.ts';
import { isFloorAtGoal, isFloorIdle } from '../evals/exam/verdict.ts';
import type { MissingCause } from '../evals/findings.ts';
import { MOST_TRIES, type RowFault } from '../evals/policy/errors.ts';
import type { GradeError } from '../evals/types.ts';
import { NO_EXAM } from '../workspace/evidence.ts';
import { count } from '../workspace/text.ts';
import { describeFixes, describeForeknowledge, describePairedTest, describeTaskCosts } from './commits.ts';
import { describeChoices, describeShare } from './figures.ts';
import { describeCorrectedRate, describeJudging } from './judged.ts';

/** An API or a judge may quote the row in its error, so only the kind of error is told. */
export const CAUSES: Record<Cause, string> = {
  'simulated-user': 'the simulated user failed, which says nothing of the agent',
  login: 'the login was refused',
  limit: 'a usage limit was reached',
  overloaded: 'the API is overloaded',
  unreachable: 'the API cannot be reached',
  timeout: 'there was no answer within --timeout',
  cancelled: 'the run was interrupted',
  budget: 'the run reached --max-cost',
  'missing-cli': 'the CLI is not on the PATH',
  'missing-folder': "the trial's folder went missing",
  unobserved: "the CLI's output could not be read",
  unproved:
    "a row's `run` checks pass before any work, or do not pass with its solution, which is the suite's error. `--practice` shows the output for practice rows. Correct the suite, or run again: a row that fails twice is left out, if enough others remain",
  failed: 'a call to the agent or the judge failed',
};

const GRADE_ERRORS: Record<GradeError, string> = {
  'not-found': "a program that it calls is not installed. Install it, or have the suite's `setup:` do so",
  timeout: "it did not finish within the suite's `command-timeout:` (two minutes, unless it is set)",
  overflow: 'it printed too much',
  sandbox: 'it could not start in the sandbox',
  'passes-idle':
    'it also passes when the agent does nothing. Add a check that only the finished work passes, or run again: a row that is found so twice is left out, if enough others remain',
  unobserved: 'the back end does not report that tool',
  crashed: 'the check itself failed',
};

const whileOthersWorked = `${MOST_TRIES} tries, while the API answered other calls`;

export const ROW_FAULTS: Record<RowFault, string> = {
  timeout: 'the agent hung, and gave no answer within --timeout',
  'no-answer': 'the model gave no answer: the row was too long for its context, or it refused, or ran on to a limit',
  script: "a `run` check that otherwise works hung or met an unknown command in the agent's own work",
  'read-answer': 'a tool showed the agent the row with its answer. Move your table out of its reach',
  failed: `the call ended in an error, such as a 400 from the API, in ${whileOthersWorked}`,
  overloaded: `the call ended in a server error in ${whileOthersWorked}`,
  unreachable: `the connection failed in ${whileOthersWorked}`,
};

export function describeMissingCause(missing: MissingCause): string {
  if ('cause' in missing) return CAUSES[missing.cause];
  return `${missing.check} could not be decided${missing.error ? `, since ${GRADE_ERRORS[missing.error]}` : ''}`;
}

/** A single attempt's totals are left out where they stand beside it. */
export function describeHistory({ history }: Pick<ExamResult, 'history'>, isBesideTotals = false): string {
  const totals = history.map(({ passed, total, corrected }) =>
    total === null
      ? 'not recorded'
      : `${passed} of ${total}${corrected === undefined ? '' : ` corrected to ${describeShare(corrected)}`}`,
  );
  return `${count(history.length, 'attempt')}${history.length > Number(isBesideTotals) ? ` (${totals.join(', ')})` : ''}`;
}

function describeBaseline({ baseline, total }: ExamResult): string {
  if (!baseline) return 'not run';
  return `${describeShare(baseline.rate)}${baseline.total < total ? ` on ${baseline.total} of them` : ''}`;
}

function describeFloor(exam: ExamResult): string[] {
  const balanced = computeBalanced(exam);
  if (isFloorIdle(exam)) return [`Doing nothing gets ${describeShare(exam.floor)}`];
  const floor = `Giving the commonest answer every time gets ${describeShare(exam.floor)}`;
  if (balanced === undefined || !isFloorAtGoal(exam)) return exam.floor > 0 ? [floor] : [];
  return [`${floor}, so the goal also applies to the mean of each label's rate, which is ${describeShare(balanced)}`];
}

function describeResult(exam: ExamResult): string[] {
  const { passed, total, rate, low, high, goal, commits, calibration } = exam;
  const interval = `${describeShare(rate)}, 95% interval ${describeShare(low)} to ${describeShare(high)}`;
  if (calibration)
    return [
      `Exam: ${describeCorrectedRate(calibration)}, goal ${goal}%`,
      `A model judged the replies, and passed ${passed} of ${total} unseen rows (${describeShare(rate)}), baseline ${describeBaseline(exam)}`,
      ...(commits ? [...describePairedTest(exam), ...describeTaskCosts(exam, commits)] : []),
    ];
  if (!commits)
    return [
      `Exam: right on ${passed} of ${total} unseen rows (${interval}), goal ${goal}%, baseline ${describeBaseline(exam)}`,
    ];
  return [
    describeFixes(exam, commits),
    `Its rate is ${interval}, goal ${goal}%`,
    ...describePairedTest(exam),
    ...describeTaskCosts(exam, commits),
  ];
}

/** The exact figures, which follow the lead. */
export function describeAccuracy(exam: ExamResult | undefined): string {
  if (!exam) return NO_EXAM;
  const { total, commits, modelWritten, history, leftOut, past, repeats, missing } = exam;
  if (total === 0) {
    const earlier = history.length > 0 ? ` Before it: ${describeHistory(exam)}.` : '';
    return `Accuracy on new work is unknown: this version has not taken the exam.${earlier}`;
  }
  const notes = [
    describeHistory(exam, true),
    ...(past > 0 ? [`${count(past, 'row')} that this agent took earlier still counted`] : []),
    ...(leftOut > 0 ? [`${count(leftOut, 'seen row')} left out`] : []),
    ...(repeats > 0 ? [`${count(repeats, 'repeated row')} counted once`] : []),
    ...(missing > 0 ? [`${count(missing, 'row')} still without a result`] : []),
  ];
  const sentences = [
    ...describeResult(exam),
    ...describeJudging(exam),
    ...describeFloor(exam),
    ...(exam.choices ? [describeChoices(exam.choices, 'row')] : []),
    ...(modelWritten ? [`The ${commits ? 'tasks' : 'rows'} are model-written`] : []),
    ...(commits ? describeForeknowledge(commits) : []),
    notes.join('; '),
  ];
  return `${sentences.join('. ')}.`;
}
