// The verdict as `status`, `deliver` and the delivered README read it.
import { FEWEST_ROWS } from '../dataset/examples.ts';
import type { ExamResult } from '../evals/exam/summary.ts';
import { computeBalanced } from '../evals/exam/summary.ts';
import type { FindingCode } from '../evals/findings.ts';
import { type SharedResults, toSharedCell } from '../evals/store/shared.ts';
import { toSharedMarks } from '../evals/store/shared-marks.ts';
import { listAppliedRulings } from '../evals/validation/rulings.ts';
import { toCaseSummary } from '../evals/validation/shipped.ts';
import type { ValidationSpec } from '../evals/validation/spec.ts';
import { summariseValidation, type Validation, type ValidationRun } from '../evals/validation/summary.ts';
import { type Agent, sourceHash } from '../workspace/agent.ts';
import { type ExamTotals, type StoredWarning, writeVerdict } from '../workspace/evidence.ts';
import { readTrustedEvidence } from '../workspace/evidence-file.ts';
import { writeRecord } from '../workspace/records.ts';
import { describeSinceShipped, MAY_BE_WORSE } from './difference.ts';
import { describeAccuracy } from './exam.ts';
import { describeComparison, describeEveryTime, describeRate } from './figures.ts';
import { explainFinding } from './findings.ts';
import { describePlainAccuracy, isExamToCome } from './lead.ts';
import { describeUnattended } from './unattended.ts';

/** These rest on transcripts or on earlier runs, which a teammate's machine lacks. */
const FROM_OTHER_MACHINE: string[] = [
  'dropped-failures',
  'denied-calls',
  'unanswered-calls',
  'rejected-calls',
  'unmatched-glob',
  'edited-tests',
  'supplied-files',
  'exam-supplied-files',
  'idle-commands',
  'idle-cases',
  'exam-edited-tests',
  'exam-idle-rows',
  'near-misses',
  'shallow-globs',
  'unfinished-tries',
  'unfinished-changes',
  'exam-retried',
] satisfies FindingCode[];

/** A run that counts the evidence's trials keeps the warnings that they came with. */
function listInheritedWarnings(agent: Agent, { warnings, environment }: Validation): StoredWarning[] {
  if (warnings.every(({ code }) => code !== 'remote-trials')) return [];
  const shared = readTrustedEvidence(agent)?.verdicts.find((own) => own.environment.backend === environment.backend);
  return shared?.findings?.filter(({ code }) => FROM_OTHER_MACHINE.includes(code)) ?? [];
}

function toExamTotals(exam: ExamResult, spec: ValidationSpec): ExamTotals {
  const { passed, total, low, high, goal, seen, modelWritten, confusion, history, floor } = exam;
  return {
    passed,
    total,
    low,
    high,
    goal,
    attempts: history.length,
    history,
    seen,
    modelWritten,
    judged: exam.judged || undefined,
    calibration: exam.calibration,
    markedAt: exam.markedAt,
    awaitsMarks: (exam.missing === 0 && exam.review?.awaited !== undefined) || undefined,
    confusion,
    checks: exam.checks,
    groups: exam.groups,
    baselineRate: exam.baseline?.rate,
    floor,
    balanced: computeBalanced(exam),
    hasOlderVotes: exam.hasOlderVotes,
    isTooSmall: total + exam.missing < FEWEST_ROWS || undefined,
    unattended: exam.unattended,
    flagged: exam.flagged,
    withoutModel: exam.withoutModel,
    commits: exam.commits,
    perTask: exam.perTask,
    summary: [describePlainAccuracy(exam, spec), describeAccuracy(exam), describeUnattended(exam)]
      .filter(Boolean)
      .join(' '),
  };
}

function collectResults({ spec, sharedExam }: ValidationRun, validation: Validation): SharedResults {
  const cases = [...validation.cases, ...validation.baselineCases, ...validation.parentCases];
  const rulings = listAppliedRulings(cases).map(({ text, gate, ...ruling }) => ruling);
  const marks = toSharedMarks({ examples: spec.marks.examples, rulings });
  return { cells: cases.flatMap(({ trials }) => toSharedCell(trials)), exam: sharedExam, marks };
}

export function recordVerdict(
  agent: Agent,
  fingerprint: string,
  run: ValidationRun,
  validation = summariseValidation(run),
): void {
  const { recorded, otherModel, variants } = run.spec;
  if (!recorded) return;
  const { verdict, environment, cases, passRate, baseline, sinceShipped } = validation;
  // A stored count of commits would be out of date with the next one, such as the commit that adds the evidence.
  const lasting = validation.warnings.filter(({ code }) => code !== 'ref-behind');
  const own = lasting.map((warning) => ({ code: warning.code, text: explainFinding(warning) }));
  const findings = [
    ...own,
    ...listInheritedWarnings(agent, validation).filter(({ text }) => own.every((one) => one.text !== text)),
  ];
  const at = new Date().toISOString();
  if (verdict === 'ship')
    writeRecord(agent, `results/${environment.backend}`, { at, results: collectResults(run, validation) });
  writeVerdict(agent, {
    verdict,
    reasons: validation.reasons.map(explainFinding),
    warnings: findings.map(({ text }) => text),
    findings,
    environment,
    fingerprint,
    source: sourceHash(agent),
    model: otherModel,
    judgeModel: run.spec.judgeModel,
    userModel: run.spec.userModel,
    marksUntil: run.spec.marks.until,
    at,
    cases: cases.map(toCaseSummary),
    passRate: describeRate(passRate),
    everyTime: validation.everyTime && describeEveryTime(validation.everyTime),
    baseline: baseline && describeComparison(baseline),
    worseThanShipped: sinceShipped?.mayBeWorse
      ? `${MAY_BE_WORSE} ${describeSinceShipped(sinceShipped, variants[0].costKnown)}`
      : undefined,
    isExamToCome: isExamToCome(run, validation) || undefined,
    exam: run.exam && toExamTotals(run.exam, run.spec),
  });
}
