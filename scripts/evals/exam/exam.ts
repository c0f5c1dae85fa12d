import type { LoadedAgent } from '../../agent/load.ts';
import { NO_USAGE } from '../../backends/backend.ts';
import { FEWEST_ROWS } from '../../dataset/examples.ts';
import { type ExamDesign, listExamRows, listKnownLabels } from '../../dataset/rows.ts';
import { findSeenInputs } from '../../dataset/seen/seen.ts';
import { errorCode, Failure } from '../../workspace/failure.ts';
import { type Dependencies, evaluate, planEvaluation } from '../evaluate.ts';
import type { Bench } from '../harness.ts';
import type { Job } from '../plan.ts';
import { toRowCases } from '../prepare/rows.ts';
import { AGENT } from '../prepare/variants.ts';
import { type Shard, selectShard } from '../shards.ts';
import type { Assignment, Run, Spec, Variant } from '../types.ts';
import { countAttempts, hashInput, noteAttempt, noteSeen, readSeen } from './log.ts';
import { findSharedExam, type SharedExam, toSharedExam } from './shared.ts';
import { type ExamResult, type ExamSpec, summariseExam } from './summary.ts';

export interface Sitting extends Pick<Spec, 'fixture' | 'judgeModel'> {
  /** The agent, and the baseline if it takes the exam too. */
  variants: [Variant, ...Variant[]];
  /** Otherwise only what is stored is read. */
  mayCall: boolean;
  shard?: Shard;
}

/** A row runs once, also under `--fresh`. A seen row does not run, but what it had come to is still read. */
function buildExamSpec(
  loaded: LoadedAgent,
  design: ExamDesign,
  { mayCall, shard, ...sitting }: Sitting,
  bench: Bench,
): ExamSpec {
  const { examples, goal } = design;
  const rowCases = toRowCases(loaded.suite, design, listExamRows(examples), bench.blobs);
  const noted = readSeen(bench.storages);
  const sighted = findSeenInputs(
    loaded.agent,
    rowCases.map(({ input }) => input),
  );
  const rows = rowCases.map(({ input, expected }) => ({
    input,
    expected,
    isSeen: sighted.has(input) || noted.has(hashInput(input)),
  }));
  const isTaken = mayCall && rows.filter(({ isSeen }) => !isSeen).length >= FEWEST_ROWS;
  const cases = rowCases.map(({ testCase }) => testCase);
  const selected = selectShard(cases, shard);
  const assignments = sitting.variants.flatMap(({ label }) =>
    rowCases.map(({ testCase }, index): Assignment => {
      const required = Number(!rows[index]?.isSeen);
      return {
        variant: label,
        case: testCase.id,
        required,
        wanted: isTaken && selected.has(testCase.id) ? required : 0,
      };
    }),
  );
  return {
    ...{ ...sitting, assignments, rows, goal },
    cases,
    labels: listKnownLabels(examples),
    tier: loaded.brief.tier,
    modelWritten: examples.modelWritten,
    attempts: 0,
    repeats: examples.heldOut.length - rowCases.length,
  };
}

export function planExam(loaded: LoadedAgent, design: ExamDesign, sitting: Sitting, bench: Bench): Job[] {
  const spec = buildExamSpec(loaded, design, sitting, bench);
  return findSharedExam(spec, bench) ? [] : planEvaluation(spec, bench);
}

/** The system's own message could name a file that the agent called after a row. */
function hideRows(error: unknown): never {
  if (error instanceof Failure || !errorCode(error)) throw error;
  throw new Failure(
    'unfinished',
    `The exam stopped on the error ${errorCode(error)}. Finished rows are kept: run it again.`,
  );
}

/** Runs the held-out rows, and notes the attempt and the rows that are seen by now. */
export async function takeExam(
  loaded: LoadedAgent,
  design: ExamDesign,
  sitting: Sitting,
  dependencies: Bench & Dependencies<ExamSpec>,
): Promise<{ exam: ExamResult; sharedExam: SharedExam } & Pick<Run, 'calls' | 'usage' | 'usageIncomplete'>> {
  const { storages } = dependencies;
  const spec = buildExamSpec(loaded, design, sitting, dependencies);
  const inputs = spec.rows.map(({ input }) => input);
  noteSeen(
    storages,
    spec.rows.flatMap(({ input, isSeen }) => (isSeen ? input : [])),
  );
  const totals = findSharedExam(spec, dependencies);
  if (totals) {
    const exam = { ...totals, attempts: countAttempts(storages, inputs) };
    return {
      exam,
      sharedExam: toSharedExam(spec, exam, dependencies),
      calls: 0,
      usage: NO_USAGE,
      usageIncomplete: false,
    };
  }
  const run = await evaluate(spec, dependencies).catch(hideRows);

  const { withSeen, broken } = summariseExam(run);
  const agent = spec.variants.find(({ label }) => label === AGENT);
  if (agent && withSeen.total > 0) noteAttempt(storages, agent, inputs);
  const shown = broken.map(({ input }) => input);
  noteSeen(storages, shown);
  const rows = spec.rows.map((row) => ({ ...row, isSeen: row.isSeen || shown.includes(row.input) }));
  const exam = summariseExam({ ...run, spec: { ...spec, rows, attempts: countAttempts(storages, inputs) } });
  const sharedExam = toSharedExam(spec, exam, dependencies);
  return { exam, sharedExam, calls: run.calls, usage: run.usage, usageIncomplete: run.usageIncomplete };
}
