import type { LoadedAgent } from '../../agent/load.ts';
import { FEWEST_ROWS } from '../../dataset/examples.ts';
import { createSharer } from '../../dataset/memory.ts';
import { notePractisedInputs } from '../../dataset/practised.ts';
import { hasKind } from '../../dataset/rows.ts';
import { hashValue } from '../../workspace/hash.ts';
import { copyMissingFiles } from '../../workspace/storage.ts';
import { readLastMarkTime } from '../../workspace/user-marks.ts';
import type { Dependencies } from '../dependencies.ts';
import { addSpending, evaluate, planEvaluation, type Supervision } from '../evaluate.ts';
import type { BrokenGate, Finding } from '../findings.ts';
import { isJudged, type Job } from '../plan.ts';
import type { CaseResult } from '../policy/cases.ts';
import { summariseCases } from '../results/cases.ts';
import type { Run, Spending, Variant } from '../types.ts';
import { findAddedRows } from './added-rows.ts';
import { CurrentAttempt } from './attempt.ts';
import { collectCommitFacts } from './commits.ts';
import { findDroppedMisses, noteOutcomes } from './dropped.ts';
import { countRetries, hideRows, listMissingCauses } from './errors.ts';
import { type Attempt, namePlace, readHistory } from './history.ts';
import { hashInput, noteRows, noteTakenRows, readNotedRows } from './log.ts';
import { nameVersion } from './names.ts';
import { type OlderExam, toFigures } from './older-evidence.ts';
import { notePastRows } from './past-rows.ts';
import { findBrokenGate, type RowResult, toRowResult } from './results.ts';
import { foldReviews, reviewExam } from './review.ts';
import { countRunChecks } from './run-checks.ts';
import { encodeRowResults, readExamEvidence, type SharedExam } from './shared.ts';
import { buildExamSpec, type ExamRun, type ExamSpec, listRowKeys } from './spec.ts';
import { computeFieldFloor, computeFloor, type ExamResult, summariseRows } from './summary.ts';
import { findUnprovedRows } from './unproved.ts';
import { explainTooFew } from './verdict.ts';

/** Showing every row that breaks a gate could use up the whole exam. */
const MOST_SHOWN = 3;

export interface TakenExam extends Spending, Pick<Run, 'stopped' | 'untested'> {
  exam: ExamResult;
  /** The same, as evidence.json carries it. */
  sharedExam: SharedExam | OlderExam;
}

/** For an agent that has no exam now. */
export function readPastAttempts({ agent }: LoadedAgent, variant: Variant, suite: Dependencies): Attempt[] {
  const lineage = { place: namePlace(agent), version: nameVersion(variant), hasInput: () => false };
  return foldReviews(readHistory(suite.openExam().storages, readExamEvidence(agent).history, lineage));
}

/** `obstacle` says why the exam cannot be taken. */
export async function planExam(
  loaded: LoadedAgent,
  exam: ExamRun,
  suite: Dependencies,
): Promise<{ exam: Job[]; obstacle?: Finding }> {
  const dependencies = suite.openExam();
  const spec = await buildExamSpec(loaded, exam, dependencies);
  const rows = listRowKeys(spec).length;
  const areCommits = exam.design.examples.history !== undefined;
  const isTooSmall = rows < FEWEST_ROWS && !spec.olderExam;
  return {
    exam: await planEvaluation(spec, dependencies),
    obstacle: isTooSmall ? explainTooFew(loaded.agent.name, rows, spec, areCommits) : undefined,
  };
}

function listResults(run: Run<ExamSpec>, results = summariseCases(run, 'agent')): RowResult[] {
  const { rows, sharedRows, labels } = run.spec;
  const baseline = summariseCases(run, 'baseline');
  const own = rows.flatMap(
    ({ key }, index) => toRowResult(key, results[index] as CaseResult, labels, baseline[index]) ?? [],
  );
  const share = createSharer();
  for (const row of own) row.checks = share(row.checks);
  return [...own, ...sharedRows];
}

/** Added rows can turn labels into free text, and then real use no longer takes a vote. */
function dropUnusedVotes({ labels }: ExamSpec, results: RowResult[]): RowResult[] {
  return labels.length > 0 ? results : results.map(({ vote, ...row }) => row);
}

function listBrokenGates({ otherGates }: ExamSpec, results: CaseResult[]): BrokenGate[] {
  return [...otherGates, ...results.flatMap((row) => findBrokenGate(row) ?? [])];
}

/** Before any call, so that whatever is revealed, removed or killed afterwards, each reply can be found again. */
function noteTaken(loaded: LoadedAgent, spec: ExamSpec, jobs: Job[], { storages }: Dependencies): void {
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

function isExamJudged({ rows, heldOut }: ExamSpec): boolean {
  return [rows, heldOut].some((some) => some.some(({ testCase }) => isJudged(testCase)));
}

function summariseExam(
  { design, agent, baseline }: ExamRun,
  run: Run<ExamSpec>,
  notes: Pick<SharedExam, 'history' | 'seen'>,
  cases: CaseResult[],
): ExamResult {
  const history = foldReviews(notes.history);
  const { olderExam, rows, heldOut, leftOut, laterFiles, unproved } = run.spec;
  const figures = olderExam
    ? toFigures(olderExam, baseline?.identity)
    : summariseRows(dropUnusedVotes(run.spec, listResults(run, cases)), run.spec.by);
  const keys = listRowKeys(run.spec);
  const heldOutInputs = heldOut.map(({ row }) => hashInput(row.input));
  const isHeldOut = new Set(heldOutInputs);
  const isSeen = new Set(notes.seen);
  const counted = [...rows, ...heldOut.filter((row) => !row.isSeen)].map(({ row }) => row.input);
  const broken = listBrokenGates(run.spec, cases);
  const openGateRows = cases.slice(rows.length).filter(({ status }) => status === 'incomplete');
  const runChecks = countRunChecks(cases.slice(0, rows.length), unproved.length);
  const toTotals = (attempt: Attempt): ExamResult['history'][number] => {
    const isOlderExam = olderExam && attempt.total === null && attempt.version === nameVersion(agent);
    const { passed, total } = isOlderExam ? figures : attempt;
    return { passed, total, ...(attempt.review && { corrected: attempt.review.rate }) };
  };
  return {
    ...figures,
    goal: design.goal,
    highestGoal: Math.max(design.goal, ...history.map(({ goal = 0 }) => goal)),
    floor: Math.max(computeFloor(keys), computeFieldFloor(keys, run.spec.heldOut), runChecks.idle / (keys.length || 1)),
    runChecks,
    missing: olderExam ? 0 : keys.length - figures.total + openGateRows.length,
    causes: listMissingCauses(run, cases),
    seen: heldOutInputs.filter((input) => isSeen.has(input)).length,
    leftOut,
    predated: run.spec.predated,
    past: keys.length + leftOut + unproved.filter((row) => row.isHeldOut).length - heldOut.length,
    repeats: design.examples.heldOut.length - heldOut.length,
    modelWritten: design.examples.modelWritten || design.examples.history?.tasksWritten === true,
    judged: isExamJudged(run.spec),
    commits: collectCommitFacts(design.examples, { agent, baseline }, laterFiles, counted),
    hasOlderVotes: olderExam !== undefined && hasKind(design.template, 'judge'),
    history: history.map(toTotals),
    attemptsAtRows: history.filter(({ inputs }) => inputs.some((input) => isHeldOut.has(input))).length,
    brokenRows: broken.length,
    broken: broken.slice(0, MOST_SHOWN),
    retried: countRetries(cases),
  };
}

/** Runs the rows that have no reply yet, grades every first reply by today's checks, and notes the attempt. */
export async function takeExam(
  loaded: LoadedAgent,
  exam: ExamRun,
  suite: Dependencies,
  supervision: Supervision<ExamSpec>,
): Promise<TakenExam> {
  // Records from a shard, or from an older release, lie only beside the agent.
  copyMissingFiles(suite.storages.records, suite.storages.exams, 'exam');
  notePractisedInputs(loaded.agent, exam.design.examples);
  const dependencies = suite.openExam();
  const { storages } = dependencies;
  const spec = await buildExamSpec(loaded, exam, dependencies);
  const { rate, olderExam, heldOut, evidence } = spec;
  const attempt = new CurrentAttempt(loaded.agent, exam, spec, storages);
  noteRows(
    storages,
    'seen',
    heldOut.flatMap(({ row, isSeen }) => (isSeen ? hashInput(row.input) : [])),
  );
  noteRows(storages, 'later-files', spec.laterFiles);

  const run = await evaluate(spec, dependencies, {
    ...supervision,
    onPlan(jobs, soFar) {
      supervision.onPlan?.(jobs, soFar);
      if (!olderExam) noteTaken(loaded, spec, jobs, dependencies);
      if (spec.pastRows && jobs.some(({ cell, context }) => !context && cell.variant.role === 'agent'))
        notePastRows(storages.records, spec.pastRows);
      if (jobs.length > 0) attempt.start(listResults(soFar));
    },
    onFinished(finished) {
      attempt.finishRow(finished.job.cell);
      supervision.onFinished?.(finished);
    },
  }).catch(hideRows);

  const cases = summariseCases(run, 'agent');
  const results = listResults(run, cases);
  if (!olderExam) attempt.finish(results);
  const shown = listBrokenGates(spec, cases)
    .slice(0, MOST_SHOWN)
    .map(({ input }) => hashInput(input));
  noteRows(storages, 'shown', shown);
  noteRows(storages, 'seen', shown);
  noteOutcomes(storages.records, rate, results);
  if (findUnprovedRows(spec.rows, exam.agent, dependencies.proofs).size > 0) {
    // This run has found rows to leave out, so the results are read again without them.
    const reread = await takeExam(loaded, { ...exam, mayCall: false }, suite, supervision);
    return { ...reread, ...addSpending(run) };
  }
  // The time is read first, so that a mark which is made meanwhile leaves the verdict stale.
  const sharedTimes = evidence.exams.map((shared) => shared.markedAt ?? 0);
  const markedAt = Math.max(readLastMarkTime(loaded.agent, 'exam'), ...sharedTimes) || undefined;
  const review = isExamJudged(spec) ? reviewExam(loaded, spec, cases, results, attempt.readHistory()) : undefined;
  if (review) attempt.noteReviews(results, review.outcomes);
  const notes = {
    ...(review?.shared && { review: review.shared }),
    ...(markedAt && { markedAt }),
    ...(spec.pastRows && { pastRows: spec.pastRows }),
    ...(spec.laterFiles.length > 0 && { laterFiles: spec.laterFiles }),
    history: attempt.readHistory(),
    seen: [...new Set([...readNotedRows(storages, 'seen'), ...evidence.seen])].sort(),
  };
  const baseline = results.some((row) => row.baseline !== undefined) ? exam.baseline?.identity : undefined;
  return {
    ...addSpending(run),
    // The self-test's words come before any call, so they cannot quote a row.
    ...(run.stoppedBy === 'unobserved' && run.calls === 0 && { stopped: run.stopped }),
    ...(run.untested && { untested: run.untested }),
    exam: {
      ...summariseExam(exam, run, notes, cases),
      review: review?.progress,
      calibration: review?.calibration,
      markedAt,
      droppedMisses: findDroppedMisses(storages.records, results),
      addedRows: findAddedRows(exam, spec, results, dependencies.blobs),
    },
    sharedExam: olderExam ?? { rate, checks: spec.checks, baseline, rows: encodeRowResults(results), ...notes },
  };
}
