// Works out an exam from the held-out rows and from all that is remembered of it. It calls nothing and writes nothing.

import type { LoadedAgent } from '../../agent/load.ts';
import { findPredatedRows, type PredatedRows } from '../../agent/predated.ts';
import { listGroupColumns } from '../../dataset/by-columns.ts';
import { readInput } from '../../dataset/columns.ts';
import { FEWEST_ROWS } from '../../dataset/examples.ts';
import { createIdLister } from '../../dataset/fix-ids.ts';
import { hashCell } from '../../dataset/groups.ts';
import { readPractisedInputs } from '../../dataset/practised.ts';
import { type ExamDesign, listKnownLabels, listRowCases, type RowCase, toRowCase } from '../../dataset/rows.ts';
import { findSightings } from '../../dataset/seen/seen.ts';
import { pairUp } from '../../dataset/taken.ts';
import { hashValue } from '../../workspace/hash.ts';
import type { Dependencies } from '../dependencies.ts';
import type { BrokenGate } from '../findings.ts';
import { toRowCases } from '../prepare/cases.ts';
import { skipOwnRows, skipUsedRows } from '../prepare/own-rows.ts';
import { type Shard, selectShard } from '../shards.ts';
import type { Case, Spec, Variant } from '../types.ts';
import { hashLaterFile } from './commits.ts';
import { hashInput, readNotedRows, readTakenRows } from './log.ts';
import { nameRate } from './names.ts';
import { computeOlderKey, type OlderExam } from './older-evidence.ts';
import { identifyPastRows, type PastRowsNote } from './past-rows.ts';
import { type ExamRow, type ExamSetting, readRows } from './replies.ts';
import { type RowKey, type RowResult, toRowKey } from './results.ts';
import { type ExamEvidence, readExamEvidence, readRowResults } from './shared.ts';
import { findUnprovedRows } from './unproved.ts';

export interface ExamRun extends ExamSetting {
  /** If it takes the exam too. */
  baseline?: Variant;
  /** Otherwise only what is stored is read. */
  mayCall: boolean;
  shard?: Shard;
}

export interface ExamSpec extends Spec {
  rate: string;
  checks: string;
  labels: string[];
  /** The columns by which its results are grouped. */
  by: string[];
  /**
   * The rows whose trials on this machine count, one for each of the first cases. The other cases are rows that were
   * shown for breaking a gate: they are out of a new version's rate, but it must keep the gates on them.
   */
  rows: ExamRow[];
  /** The rows whose result is the evidence's. */
  sharedRows: RowResult[];
  /** The gates that were broken on this machine by rows that are no case. */
  otherGates: BrokenGate[];
  /** The older evidence whose totals stand in for all the rows. */
  olderExam?: OlderExam;
  heldOut: ExamRow[];
  /** How many held-out rows were seen before the agent took them. */
  leftOut: number;
  predated?: PredatedRows;
  /** The rows that were left out since their checks cannot tell finished work from none. */
  unproved: ExamRow[];
  /** The rows as they were last noted for this rate. */
  taken: RowCase[];
  evidence: ExamEvidence;
  pastRows?: PastRowsNote;
  /** All that the builder is known to have read after held-out fixes, by `hashLaterFile`. */
  laterFiles: string[];
}

function createSeenTest(
  { agent }: LoadedAgent,
  { examples }: ExamDesign,
  sighted: Map<string, unknown>,
  noted: Set<string>,
): (input: string) => boolean {
  const practised = readPractisedInputs(agent, examples);
  const listIds = createIdLister(examples.history?.fixIds);
  return (input) =>
    sighted.has(input) || listIds(input).some((id) => noted.has(hashInput(id))) || practised.has(hashCell(input));
}

/** A fix that the agent took before the history was rewritten keeps that reply, and is not put to it again. */
function dropRetakenFixes(design: ExamDesign, taken: RowCase[], shared: RowResult[]): ExamDesign {
  const { examples } = design;
  if (!examples.history) return design;
  const listIds = createIdLister(examples.history.fixIds);
  const put = new Set([...taken.map(({ input }) => hashCell(input)), ...shared.map(({ input }) => input)]);
  const heldOut = examples.heldOut.filter(
    ({ commit = '' }) => !listIds(commit).some((id) => id !== commit && put.has(hashCell(id))),
  );
  return { ...design, examples: { ...examples, heldOut } };
}

/**
 * The evidence's result stands unless this machine had the earlier reply, or the checks have changed. It holds no reply
 * to grade again, so the row is then run here.
 */
function isSharedStanding(shared: RowResult, { key, answeredAt = Number.POSITIVE_INFINITY }: ExamRow): boolean {
  return shared.grading === key.grading && shared.at < answeredAt;
}

/** Where this machine has all the first replies, they count, since the rules for a rate have changed since. */
function findOlderExam(
  { brief }: LoadedAgent,
  { design, source, agent, judgeModel }: ExamRun,
  { older }: ExamEvidence,
  isSeen: (input: string) => boolean,
): OlderExam | undefined {
  if (older.length === 0) return undefined;
  const { examples, goal } = design;
  const key = computeOlderKey({
    variant: agent,
    cases: toRowCases(source, design, listRowCases(design, examples.heldOut), 'exam'),
    isSeen,
    labels: listKnownLabels(examples),
    goal,
    tier: brief.tier,
    modelWritten: examples.modelWritten,
    judgeModel,
  });
  return older.find((exam) => exam.key === key);
}

/** How a row of placeholder cells would be graded, which changes with the checks and the judge alone. */
function nameChecks({ design, source, judgeModel }: ExamRun): string {
  const row = toRowCase(design, Object.fromEntries(design.examples.columns.map((column) => [column, '1'])));
  const filled = { ...row.filled, ref: undefined, solution: undefined };
  const { grading } = toRowKey(toRowCases(source, design, [{ ...row, filled }], 'exam')[0] as Case, judgeModel);
  const { solution } = design.template;
  return solution ? hashValue([grading, solution]).slice(0, 16) : grading;
}

/** A row runs once, also under `--fresh`. */
export async function buildExamSpec(
  loaded: LoadedAgent,
  given: ExamRun,
  dependencies: Dependencies,
): Promise<ExamSpec> {
  const { design, source, baseline, judgeModel } = given;
  const evidence = readExamEvidence(loaded.agent);
  const sharedNotes = evidence.exams.flatMap((shared) => shared.pastRows ?? []);
  const pastRows = identifyPastRows(given.agent, design.examples, dependencies.storages.records, sharedNotes);
  const agent = pastRows ? { ...given.agent, identity: pastRows.identity, skipped: undefined } : given.agent;
  const exam = { ...given, agent };
  const rate = nameRate(agent, design, source);
  const inputs = design.examples.heldOut.map((row) => readInput(row, design.examples));
  const sightings = findSightings(loaded.agent, inputs, design.examples);
  const laterFiles = new Set([
    ...sightings.laterFiles.map(hashLaterFile),
    ...readNotedRows(dependencies.storages, 'later-files'),
    ...evidence.exams.flatMap((shared) => shared.laterFiles ?? []),
  ]);
  const isSeen = createSeenTest(
    loaded,
    design,
    sightings.seen,
    new Set([...readNotedRows(dependencies.storages, 'seen'), ...evidence.seen]),
  );
  const taken = readTakenRows(loaded.agent, dependencies.storages, rate);
  const checks = nameChecks(exam);
  const shared = readRowResults(evidence, { rate, checks, baseline: baseline?.identity });
  const setting = { ...exam, design: dropRetakenFixes(design, taken, shared) };
  const all = await readRows(loaded.agent, setting, taken, isSeen, dependencies);

  const pairs = pairUp<RowKey>(
    all.map(({ key }) => key),
    shared,
    [({ id }) => id, ({ input }) => input],
  );
  const isShared = (row: ExamRow): boolean =>
    pairs.has(row.key) && isSharedStanding(pairs.get(row.key) as RowResult, row);
  const own = all.filter((row) => !isShared(row));
  const takenIds = new Set(taken.map(({ filled }) => filled.id));
  const shown = readNotedRows(dependencies.storages, 'shown');
  const listIds = createIdLister(design.examples.history?.fixIds);
  const isShown = ({ row, isHeldOut }: ExamRow): boolean =>
    isHeldOut && shown.size > 0 && listIds(row.input).some((id) => shown.has(hashInput(id)));
  // The agent has not changed since a row was put to it, so whoever has seen the row by now, its reply is fair.
  const wasPut = ({ row, key }: ExamRow): boolean => takenIds.has(row.filled.id) || pairs.has(key);
  const { ids: predatedIds, predated } = findPredatedRows(loaded, design);
  const fair = own
    .filter(({ row }) => !predatedIds.has(row.input))
    .filter((row) => !row.isSeen || wasPut(row) || (row.answeredAt !== undefined && !isShown(row)));
  const counted = new Set(fair);
  const unproved = findUnprovedRows(fair, agent, dependencies.proofs);
  const rows = fair.filter((row) => !unproved.has(row));
  const gateRows = own.filter((row) => !counted.has(row) && isShown(row));
  const run = new Set([...rows, ...gateRows]);
  const overruled = new Set(rows.map(({ key }) => pairs.get(key)));
  // `by:` may have changed since the evidence was made.
  const groups = new Map([...pairs].map(([key, result]) => [result, key.groups]));
  const sharedRows = shared
    .filter((result) => !overruled.has(result))
    .map((result) => (groups.has(result) ? { ...result, groups: groups.get(result) } : result));
  const lacksReplies = rows.some(({ answeredAt }) => answeredAt === undefined);
  const olderExam = lacksReplies ? findOlderExam(loaded, exam, evidence, isSeen) : undefined;

  const cases = [...run].map(({ testCase }) => testCase);
  const isTaken = exam.mayCall && !olderExam && rows.length + sharedRows.length >= FEWEST_ROWS;
  const selected = isTaken ? selectShard(cases, exam.shard) : new Set();
  // A row that a stopped exam left open may have been revealed since, and is then among the past rows.
  const revealed = rows.filter((row) => !row.isHeldOut && row.answeredAt === undefined).map(({ testCase }) => testCase);
  const taker = skipOwnRows(agent, revealed, dependencies.blobs, design.examples);
  // The baseline has the same agents under it, and may lack a reply to any revealed row.
  const allRevealed = [...run].filter(({ isHeldOut }) => !isHeldOut).map(({ testCase }) => testCase);
  const { usedSkipped } = skipUsedRows({ ...agent, usedSkipped: undefined }, allRevealed, dependencies.blobs, loaded);
  const variants = (baseline ? [taker, baseline] : [taker]).map((variant) => ({ ...variant, usedSkipped }));
  return {
    variants,
    cases,
    assignments: variants.flatMap(({ label, role }) =>
      cases
        .slice(0, role === 'agent' ? undefined : rows.length)
        .map(({ id }) => ({ variant: label, case: id, required: 1, wanted: Number(selected.has(id)) })),
    ),
    judgeModel,
    rate,
    checks,
    labels: listKnownLabels(design.examples),
    by: listGroupColumns(source.suite, design.examples),
    rows,
    sharedRows,
    otherGates: all.flatMap((row) => (run.has(row) ? [] : (row.brokenGate ?? []))),
    olderExam,
    heldOut: all.filter(({ isHeldOut }) => isHeldOut),
    leftOut: own.filter((row) => row.isHeldOut && !counted.has(row)).length,
    predated,
    unproved: [...unproved],
    taken,
    evidence,
    pastRows,
    laterFiles: [...laterFiles].sort(),
  };
}

/** Every row that the rate counts, with a result or not. */
export function listRowKeys({ rows, sharedRows }: ExamSpec): RowKey[] {
  return [
    ...rows.map(({ key }) => key),
    ...sharedRows.map(({ id, input, answer, grading }) => ({ id, input, answer, grading })),
  ];
}
