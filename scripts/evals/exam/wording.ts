import { NO_EXAM } from '../../workspace/evidence.ts';
import { count } from '../../workspace/text.ts';
import { describeChoices } from '../results/choice.ts';
import type { ExamResult } from './summary.ts';

const WARN_AT_ATTEMPT = 5;
const SIGNIFICANT = 0.05;

/** Rounded down, so that 84.96% does not read as meeting a goal of 85. */
export function describeShare(share: number): string {
  return `${Math.floor(share * 1000 + 1e-6) / 10}%`;
}

/** The line that every view leads with. */
export function describeAccuracy(exam: ExamResult | undefined): string {
  if (!exam) return NO_EXAM;
  const { passed, total, rate, low, high, goal, baseline, modelWritten, attempts, seen, repeats, missing } = exam;
  if (total === 0) return 'Accuracy on new work is unknown: this version has not taken the exam.';
  const interval = `${describeShare(rate)}, 95% interval ${describeShare(low)} to ${describeShare(high)}`;
  const notes = [
    ...(exam.choices ? [describeChoices(exam.choices, 'row')] : []),
    ...(modelWritten ? ['The rows are model-written'] : []),
    count(attempts, 'attempt'),
    ...(seen > 0 ? [`${count(seen, 'seen row')} left out`] : []),
    ...(repeats > 0 ? [`${count(repeats, 'repeated row')} counted once`] : []),
    ...(missing > 0 ? [`${count(missing, 'row')} still without a result`] : []),
  ];
  const other = baseline ? describeShare(baseline.rate) : 'not run';
  return `Exam: right on ${passed} of ${total} unseen rows (${interval}), goal ${goal}%, baseline ${other}. ${notes.join('; ')}.`;
}

export function listExamWarnings({ attempts, baseline, seen, timeouts, confusion }: ExamResult): string[] {
  const labels = new Set(confusion.map(({ expected }) => expected)).size;
  const beats = baseline && baseline.wins > baseline.losses && baseline.p < SIGNIFICANT;
  return [
    ...(baseline && !beats
      ? [
          `The agent does not clearly beat the baseline on the exam (it alone was right on ${count(baseline.wins, 'row')}, and the baseline alone on ${baseline.losses}), so a short prompt may be enough.`,
        ]
      : []),
    ...(baseline && labels > 1 && baseline.high < 1 / labels
      ? [
          "The baseline did worse than guessing, so beating it shows little; the agent's own score stands. The baseline's replies may have the wrong form. A better `## Baseline` in the suite needs a new /build.",
        ]
      : []),
    ...(attempts >= WARN_AT_ATTEMPT
      ? [
          `${attempts} versions have taken this exam. Each attempt fits the agent a little more to these rows, so the score may be too high. End the exam with \`agentspawn examples <name> --reveal\`, and add new rows.`,
        ]
      : []),
    ...(timeouts > 0
      ? [`${count(timeouts, 'trial')} of the exam ran out of time, which its rate does not count as wrong.`]
      : []),
    ...(seen > 0
      ? [
          `${count(seen, 'held-out row')} no longer ${seen === 1 ? 'counts' : 'count'}: the input appeared in the agent's files, in a conversation that worked on it, or in a report of a broken gate.`,
        ]
      : []),
  ];
}
