import type { LoadedAgent } from '../../agent/load.ts';
import { sourceHash } from '../../workspace/agent.ts';
import { type VerdictRecord, writeVerdict } from '../../workspace/evidence.ts';
import { writeRecord } from '../../workspace/records.ts';
import { describeAccuracy } from '../exam/wording.ts';
import { AGENT, BASELINE, PARENT } from '../prepare/variants.ts';
import { summariseCases } from '../results/cases.ts';
import { toCaseSummary } from '../results/comparison.ts';
import { describeComparison, describeRate } from '../results/wording.ts';
import { type SharedResults, toSharedCell } from '../store/shared.ts';
import { summariseSinceShipped } from './shipped.ts';
import type { ValidationRun } from './spec.ts';
import { summariseValidation } from './summary.ts';

function collectResults(run: ValidationRun): SharedResults {
  const cases = [AGENT, BASELINE, PARENT].flatMap((label) => summariseCases(run, label));
  return { cells: cases.flatMap(({ trials }) => toSharedCell(trials)), exam: run.spec.sharedExam };
}

export function recordVerdict(
  { agent }: LoadedAgent,
  run: ValidationRun,
  { fingerprint }: { fingerprint: string },
): void {
  const { recorded, otherModel, exam } = run.spec;
  if (!recorded) return;
  const validation = summariseValidation(run);
  const { verdict, reasons, warnings, environment, cases, passRate, baseline } = validation;
  const since = summariseSinceShipped(run.spec, validation);
  const record: VerdictRecord = {
    ...{ verdict, reasons, warnings, environment, fingerprint },
    source: sourceHash(agent),
    model: otherModel,
    at: new Date().toISOString(),
    cases: cases.map(toCaseSummary),
    passRate: describeRate(passRate),
    baseline: baseline && describeComparison(baseline),
    worseThanShipped: since?.mayBeWorse ? `This version may be worse than the installed one. ${since.text}` : undefined,
    exam: exam && {
      ...{ passed: exam.passed, total: exam.total, low: exam.low, high: exam.high, goal: exam.goal },
      ...{ attempts: exam.attempts, seen: exam.seen, modelWritten: exam.modelWritten, confusion: exam.confusion },
      baselineRate: exam.baseline?.rate,
      summary: describeAccuracy(exam),
    },
  };
  if (verdict === 'ship')
    writeRecord(agent, `results/${environment.backend}`, { at: record.at, results: collectResults(run) });
  writeVerdict(agent, record);
}
