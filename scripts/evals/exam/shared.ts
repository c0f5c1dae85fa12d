// An exam that was taken on another machine. Its totals stand for as long as nothing that decided them changes.
import { hashValue } from '../../workspace/hash.ts';
import { array, boolean, number, object, optional, record, string } from '../../workspace/shape.ts';
import type { Storage } from '../../workspace/storage.ts';
import { loadCells } from '../cells.ts';
import type { Bench } from '../harness.ts';
import { AGENT, BASELINE } from '../prepare/variants.ts';
import type { Rate } from '../results/statistics.ts';
import { USAGE } from '../store/shapes.ts';
import { listNotes } from './log.ts';
import type { ExamResult, ExamSpec } from './summary.ts';

type Totals = Omit<ExamResult, 'broken' | 'causes'>;

export interface SharedExam {
  key: string;
  /** The identity of the baseline, if it took part. */
  baseline?: string;
  totals: Totals;
  /** The attempts and the seen rows, as hashes by the path of their note. */
  notes: Record<string, string[]>;
}

const RATE = { passed: number, total: number, low: number, high: number };

export const SHARED_EXAM = object<SharedExam>({
  key: string,
  baseline: optional(string),
  totals: object<Totals>({
    ...{ ...RATE, rate: number, missing: number, seen: number, repeats: number, goal: number, attempts: number },
    ...{ modelWritten: boolean, brokenRows: number, timeouts: number, unconfined: optional(number), usage: USAGE },
    confusion: array(object({ expected: string, got: string, count: number })),
    baseline: optional(object({ ...RATE, rate: number, wins: number, losses: number, p: number })),
    choices: optional(object({ chosenAndRight: number, chosenAndWrong: number, notChosen: number })),
    withSeen: object<Rate>(RATE),
  }),
  notes: record(array(string)),
});

function computeKey({
  variants,
  fixture,
  cases,
  rows,
  labels,
  goal,
  tier,
  modelWritten,
  judgeModel,
}: ExamSpec): string {
  const { identity, model, defaultEndpoint } = variants.find(({ label }) => label === AGENT) ?? {};
  return hashValue([
    identity,
    model,
    defaultEndpoint,
    fixture,
    cases,
    rows,
    labels,
    goal,
    tier,
    modelWritten,
    judgeModel,
  ]);
}

const findBaseline = ({ variants }: ExamSpec): string | undefined =>
  variants.find(({ label }) => label === BASELINE)?.identity;

export function toSharedExam(spec: ExamSpec, { broken, causes, ...totals }: ExamResult, bench: Bench): SharedExam {
  return {
    key: computeKey(spec),
    baseline: totals.baseline && findBaseline(spec),
    totals,
    notes: listNotes(bench.storages),
  };
}

/** Once this version has answered a row on this machine, only this machine's results count. */
export function findSharedExam(spec: ExamSpec, bench: Bench): ExamResult | undefined {
  const key = bench.sharedExams?.length ? computeKey(spec) : undefined;
  const shared = bench.sharedExams?.find((exam) => exam.key === key);
  if (!shared) return undefined;
  const { cells } = loadCells(spec, bench);
  if (cells.some(({ variant, contexts }) => variant.label === AGENT && contexts.length > 0)) return undefined;
  const baseline = shared.baseline === findBaseline(spec) ? shared.totals.baseline : undefined;
  return { ...shared.totals, baseline, broken: [], causes: [] };
}

/** A storage that also has the other machine's notes, so that attempts count on and a seen row stays seen. */
export function withSharedNotes(storage: Storage, exams: SharedExam[]): Storage {
  const notes = new Map(exams.flatMap((exam) => Object.entries(exam.notes)));
  const listShared = (folder: string): string[] =>
    [...notes.keys()].filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1));
  return {
    ...storage,
    list: (folder) => [...new Set([...storage.list(folder), ...listShared(folder)])].sort(),
    read: (path) => (notes.has(path) ? Buffer.from(JSON.stringify({ inputs: notes.get(path) })) : storage.read(path)),
  };
}
