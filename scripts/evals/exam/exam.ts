import type { LoadedAgent } from '../../agent/load.ts';
import { notePractisedInputs } from '../../dataset/practised.ts';
import { hasKind } from '../../dataset/rows.ts';
import { hash, hashValue } from '../../workspace/hash.ts';
import { copyMissingFiles } from '../../workspace/storage.ts';
import type { Cell } from '../cells.ts';
import type { Dependencies } from '../dependencies.ts';
import { addSpending, evaluate, planEvaluation, type Supervision } from '../evaluate.ts';
import type { BrokenGate } from '../findings.ts';
import type { Job } from '../plan.ts';
import { type CaseResult, decideCase } from '../policy/cases.ts';
import { readLastReply } from '../policy/trials.ts';
import { summariseCases } from '../results/cases.ts';
import type { Run, Spending } from '../types.ts';
import { countRetries, hideRows, listMissingCauses } from './errors.ts';
import { type Attempt, openAttempt, ROWS_NAMED, readHistory } from './history.ts';
import { hashInput, noteSeen, noteTakenRows, readSeen } from './log.ts';
import { type OlderExam, toFigures } from './older-evidence.ts';
import { findBrokenGate, type RowKey, type RowResult, toRowResult } from './results.ts';
import { nameVersion } from './rows.ts';
import { encodeRowResults, type SharedExam } from './shared.ts';
import { buildExamSpec, type ExamRun, type ExamSpec } from './spec.ts';
import { computeFloor, type ExamResult, summariseRows } from './summary.ts';

/** Showing every row that breaks a gate could use up the whole exam. */
const MOST_SHOWN = 3;

export interface TakenExam extends Spending {
  exam: ExamResult;
  /** The same, as evidence.json carries it. */
  sharedExam: SharedExam | OlderExam;
}

export async function planExam(loaded: LoadedAgent, exam: ExamRun, suite: Dependencies): Promise<Job[]> {
  const dependencies = suite.openExam();
  return planEvaluation(await buildExamSpec(loaded, exam, dependencies), dependencies);
}

const hashRows = (rows: (RowKey & { passed?: boolean })[]): string =>
  hashValue(rows.map(({ input, grading, passed }) => `${input} ${grading} ${passed}`).sort()).slice(0, 16);

const listKeys = ({ rows, sharedRows }: ExamSpec): RowKey[] => [
  ...rows.map(({ key }) => key),
  ...sharedRows.map(({ id, input, answer, grading }) => ({ id, input, answer, grading })),
];

function listResults(run: Run<ExamSpec>, results = summariseCases(run, 'agent')): RowResult[] {
  const { rows, sharedRows, labels } = run.spec;
  const baseline = summariseCases(run, 'baseline');
  const own = rows.flatMap(
    ({ key }, index) => toRowResult(key, results[index] as CaseResult, labels, baseline[index]) ?? [],
  );
  return [...own, ...sharedRows];
}

function listBrokenGates(results: CaseResult[]): BrokenGate[] {
  return results.flatMap((row) => {
    const { result, check } = findBrokenGate(row) ?? {};
    if (!result || !check?.gate) return [];
    return {
      gate: check.gate,
      check: check.text,
      input: row.testCase.metadata.input ?? '',
      reply: readLastReply(result),
    };
  });
}

/** Before any call, so that whatever is revealed, removed or killed afterwards, each reply can be found again. */
function noteRows(loaded: LoadedAgent, spec: ExamSpec, jobs: Job[], { storages }: Dependencies): void {
  const noted = new Set(spec.taken.map(hashValue));
  const isNew = ({ row, isHeldOut, answeredAt }: ExamSpec['rows'][number]): boolean =>
    (answeredAt !== undefined || jobs.length > 0) && (isHeldOut || noted.size === 0) && !noted.has(hashValue(row));
  noteTakenRows(
    loaded.agent,
    storages,
    spec.rate,
    spec.rows.filter(isNew).map(({ row }) => row),
  );
}

/** Keeps the attempt's totals in the history as its rows finish. */
function trackAttempt(loaded: LoadedAgent, { agent }: ExamRun, spec: ExamSpec, { storages }: Dependencies) {
  const noteProgress = openAttempt(storages.records, {
    id: hashValue([spec.rate, hashRows(listKeys(spec))]).slice(0, 16),
    version: nameVersion(agent),
    inputs: spec.rows
      .map(({ row }) => hashInput(row.input))
      .sort()
      .slice(0, ROWS_NAMED),
    isResumed: spec.taken.length === 0 && spec.rows.some(({ answeredAt }) => answeredAt !== undefined),
    place: hash(loaded.agent.dir).slice(0, 16),
  });
  const decided = new Set<string>();
  let passed = 0;
  const add = (id: string, hasPassed: boolean): void => {
    if (!decided.has(id)) passed += Number(hasPassed);
    decided.add(id);
  };
  return {
    noteProgress,
    start(results: RowResult[]): void {
      for (const result of results) add(result.id, result.passed);
    },
    finishRow({ variant, testCase, contexts }: Cell): void {
      const { status } = decideCase(testCase, contexts);
      if (variant.role !== 'agent' || status === 'incomplete') return;
      add(testCase.id, status === 'passed');
      noteProgress({ passed, total: decided.size });
    },
  };
}

function readOwnHistory(
  loaded: LoadedAgent,
  { agent, design }: ExamRun,
  spec: ExamSpec,
  { storages }: Dependencies,
): Attempt[] {
  const { practice, heldOut, input } = design.examples;
  let inputs: Set<string> | undefined;
  return readHistory(storages, spec.evidence.history, {
    place: hash(loaded.agent.dir).slice(0, 16),
    version: nameVersion(agent),
    hasInput(digest) {
      inputs ??= new Set([...practice, ...heldOut].map((row) => hashInput(row[input] ?? '')));
      return inputs.has(digest);
    },
  });
}

/** Runs the rows that have no reply yet, grades every first reply by today's checks, and notes the attempt. */
export async function takeExam(
  loaded: LoadedAgent,
  exam: ExamRun,
  suite: Dependencies,
  supervision: Supervision<ExamSpec>,
): Promise<TakenExam> {
  const { examples, goal } = exam.design;
  // Records from a shard, or from an older release, lie only beside the agent.
  copyMissingFiles(suite.storages.records, suite.storages.exams, 'exam');
  notePractisedInputs(loaded.agent, examples);
  const dependencies = suite.openExam();
  const { storages } = dependencies;
  const spec = await buildExamSpec(loaded, exam, dependencies);
  const { olderExam } = spec;
  const attempt = trackAttempt(loaded, exam, spec, dependencies);
  noteSeen(
    storages,
    spec.heldOut.filter(({ isSeen }) => isSeen).map(({ row }) => hashInput(row.input)),
  );

  const run = await evaluate(spec, dependencies, {
    ...supervision,
    onPlan(jobs, soFar) {
      supervision.onPlan?.(jobs, soFar);
      if (!olderExam) noteRows(loaded, spec, jobs, dependencies);
      if (jobs.length > 0) attempt.start(listResults(soFar));
    },
    onFinished(finished) {
      attempt.finishRow(finished.job.cell);
      supervision.onFinished?.(finished);
    },
  }).catch(hideRows);

  const cases = summariseCases(run, 'agent');
  const results = listResults(run, cases);
  const figures = olderExam ? toFigures(olderExam, exam.baseline?.identity) : summariseRows(results);
  const { passed, total } = figures;
  const known = readOwnHistory(loaded, exam, spec, dependencies);
  const outcome = hashValue([spec.rate, hashRows(results)]).slice(0, 16);
  if (!olderExam && known.every((earlier) => earlier.results !== outcome))
    attempt.noteProgress({ passed, total, results: outcome });
  const history = readOwnHistory(loaded, exam, spec, dependencies);

  const broken = listBrokenGates(cases);
  const shown = broken.slice(0, MOST_SHOWN);
  noteSeen(
    storages,
    shown.map(({ input }) => hashInput(input)),
  );
  const seen = new Set([...readSeen(storages), ...spec.evidence.seen]);
  const heldOut = new Set(spec.heldOut.map(({ row }) => hashInput(row.input)));
  const keys = listKeys(spec);
  const isOlderOwn = ({ version }: Attempt): boolean => olderExam !== undefined && version === nameVersion(exam.agent);
  return {
    ...addSpending(run),
    exam: {
      ...figures,
      goal,
      floor: computeFloor(keys),
      missing: olderExam ? 0 : keys.length - total,
      causes: listMissingCauses(run, cases),
      seen: spec.heldOut.filter(({ row }) => seen.has(hashInput(row.input))).length,
      leftOut: spec.leftOut,
      past: keys.length + spec.leftOut - spec.heldOut.length,
      repeats: examples.heldOut.length - spec.heldOut.length,
      modelWritten: examples.modelWritten,
      hasOlderVotes: olderExam !== undefined && hasKind(exam.design.template, 'judge'),
      history: history.map((one) =>
        one.total === null && isOlderOwn(one) ? { passed, total } : { passed: one.passed, total: one.total },
      ),
      attemptsAtRows: history.filter(({ inputs }) => inputs.some((input) => heldOut.has(input))).length,
      brokenRows: broken.length,
      broken: shown,
      retried: countRetries(cases),
    },
    sharedExam: olderExam ?? {
      rate: spec.rate,
      baseline: figures.baseline && exam.baseline?.identity,
      rows: encodeRowResults(results),
      history,
      seen: [...seen].sort(),
    },
  };
}
