// Evidence of an older release holds an exam's totals and no row's result. They stand while nothing behind them changes.
import type { Usage } from '../../backends/backend.ts';
import type { Tier } from '../../formats/tiers.ts';
import { hashValue } from '../../workspace/hash.ts';
import { array, number, object, optional, record, string } from '../../workspace/shape.ts';
import { concludeFromTest } from '../results/paired.ts';
import { USAGE } from '../store/shapes.ts';
import type { Case, Variant } from '../types.ts';
import { type Attempt, toOlderAttempt } from './history.ts';
import type { ExamFigures } from './summary.ts';

interface OlderTotals
  extends Pick<ExamFigures, 'passed' | 'total' | 'low' | 'high' | 'rate' | 'confusion' | 'choices'> {
  baseline?: Omit<NonNullable<ExamFigures['baseline']>, 'conclusion'>;
  unconfined?: number;
  usage: Usage;
}

export interface OlderExam {
  key: string;
  /** The identity of the baseline, if it took part. */
  baseline?: string;
  totals: OlderTotals;
  /** The attempts and the seen rows, as hashes by the path of their note. */
  notes: Record<string, string[]>;
}

const RATE = { passed: number, total: number, low: number, high: number, rate: number };

export const OLDER_EXAM = object<OlderExam>({
  key: string,
  baseline: optional(string),
  totals: object<OlderTotals>({
    ...RATE,
    confusion: array(object({ expected: string, got: string, count: number })),
    choices: optional(object({ chosenAndRight: number, chosenAndWrong: number, notChosen: number })),
    baseline: optional(object({ ...RATE, wins: number, losses: number, p: number })),
    unconfined: optional(number),
    usage: USAGE,
  }),
  notes: record(array(string)),
});

export function readOlderNotes({ notes }: OlderExam): { history: Attempt[]; seen: string[] } {
  const readFolder = (folder: string): { name: string; inputs: string[] }[] =>
    Object.entries(notes).flatMap(([path, inputs]) => {
      const [parent, name = ''] = path.split('/');
      return parent === folder ? { name, inputs } : [];
    });
  return {
    history: readFolder('attempts').map(toOlderAttempt),
    seen: readFolder('seen').flatMap(({ inputs }) => inputs),
  };
}

export interface OlderKeyParts {
  variant: Variant;
  /** Every distinct held-out row. */
  cases: Case[];
  isSeen(input: string): boolean;
  labels: string[];
  goal: number;
  tier: Tier;
  modelWritten: boolean;
  judgeModel?: string;
}

/** That release's hash, key order included. */
export function computeOlderKey({ variant, cases, isSeen, ...parts }: OlderKeyParts): string {
  const olderCases = cases.map(({ id, kind, user, start, checks, dimensions, expectations, lessons }) => ({
    id,
    kind,
    turns: user.turns,
    files: start.files,
    mocks: start.mocks,
    checks,
    dimensions: dimensions.map(({ least, ...dimension }) => dimension),
    expectations,
    ...(lessons && { lessons: lessons.version }),
  }));
  const rows = cases.map(({ metadata: { input = '', expected } }) => ({ input, expected, isSeen: isSeen(input) }));
  const { identity, model, defaultEndpoint } = variant;
  const { labels, goal, tier, modelWritten, judgeModel } = parts;
  const fixture = cases[0]?.start.fixture;
  return hashValue([
    identity,
    model,
    defaultEndpoint,
    fixture,
    olderCases,
    rows,
    labels,
    goal,
    tier,
    modelWritten,
    judgeModel,
  ]);
}

export function toFigures(exam: OlderExam, baselineIdentity: string | undefined): ExamFigures {
  const { passed, total, low, high, rate, confusion, choices, unconfined = 0, usage } = exam.totals;
  const paired = exam.baseline === baselineIdentity ? exam.totals.baseline : undefined;
  const baseline = paired && { ...paired, conclusion: concludeFromTest(paired.wins - paired.losses, paired.p) };
  return { passed, total, low, high, rate, confusion, choices, baseline, faults: [], unconfined, usage };
}
