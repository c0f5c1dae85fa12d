// Runs a caller's graders. They get copies, after the verdict is recorded, so they can change nothing.
import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { type Grader, gradeTrials } from '../evals/grade/grader.ts';
import type { TrialResult } from '../evals/policy/trials.ts';
import type { Grade, TrialContext } from '../evals/types.ts';
import type {
  CustomGrade,
  CustomGrader,
  Graded,
  GradedTrial,
  GraderFigures,
  GraderFunction,
  GraderInput,
} from '../public/grading.ts';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { showValue } from '../workspace/options.ts';
import { toGraderInput } from './trials.ts';

export interface NamedGrader {
  by: CustomGrade['by'];
  grade: GraderFunction;
}

/** Figures go by name, so no two graders may share one. */
export function nameGraders(graders: CustomGrader[]): NamedGrader[] {
  const named = graders.map((grader, index): NamedGrader => {
    if (typeof grader === 'function') return { by: { grader: grader.name || `grader ${index + 1}` }, grade: grader };
    return { by: { grader: grader.name, version: grader.version }, grade: (trial) => grader.grade(trial) };
  });
  const repeated = named.map(({ by }) => by.grader).find((name, index, names) => names.indexOf(name) < index);
  if (repeated)
    throw new Failure('usage', `Two graders are named "${repeated}". Give one as { name, grade }, with another name.`);
  return named;
}

type Outcome = Pick<Grade, 'status' | 'value' | 'reason' | 'error'>;

const toError = (reason: string): Outcome => ({ status: 'open', error: 'crashed', reason });

function readOutput(output: unknown): Outcome {
  const short = typeof output === 'boolean' ? { passed: output } : { value: output };
  const { passed, value, reason } = typeof output === 'object' ? Object(output) : short;
  const isGrade =
    (passed !== undefined || value !== undefined) &&
    (passed === undefined || typeof passed === 'boolean') &&
    (value === undefined || Number.isFinite(value)) &&
    (reason === undefined || typeof reason === 'string');
  if (isGrade) return { status: passed === undefined ? 'scored' : passed ? 'passed' : 'failed', value, reason };
  return toError(
    `The grader returned ${showValue(output)}. Return a boolean, a finite number, or { passed, value, reason }.`,
  );
}

/** A grader that never answers must not outlast the caller's signal. */
function untilAborted<T>(work: () => T | Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stop = (): void => reject(signal.reason);
    signal.addEventListener('abort', stop);
    Promise.resolve()
      .then(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', stop));
  });
}

/** It grades each trial that has a reply here, once. */
function toGrader({ by, grade }: NamedGrader, signal: AbortSignal): Grader<unknown> {
  return {
    cost: 'none',
    hasWork: (context) =>
      toGraderInput(context).output !== undefined && context.grades.every(({ check }) => check !== by.grader),
    async grade(context) {
      const input = structuredClone(toGraderInput(context)) as GraderInput;
      const outcome = await untilAborted(() => grade(input), signal).then(readOutput, (error) =>
        toError(errorMessage(error)),
      );
      return [{ trial: context.trial.id, check: by.grader, by, ...outcome }];
    },
  };
}

function toCustomGrade({ by, status, value, reason }: Grade): CustomGrade {
  if (status === 'open') return { by, error: reason };
  return { by, passed: status === 'scored' ? undefined : status === 'passed', value, reason };
}

function countGrades(name: string, trials: GradedTrial[]): GraderFigures {
  const grades = trials.flatMap((trial) => trial.grades.filter(({ by }) => by.grader === name));
  const values = grades.flatMap(({ value }) => value ?? []);
  const errors = grades.filter(({ error }) => error !== undefined).length;
  return {
    name,
    passed: grades.filter(({ passed }) => passed).length,
    total: grades.length - errors,
    mean: values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : undefined,
    errors,
  };
}

export async function applyGraders(
  results: TrialResult[],
  graders: NamedGrader[],
  { concurrency, signal }: { concurrency: number; signal: AbortSignal },
): Promise<Graded> {
  setMaxListeners(0, signal);
  const adapted = graders.map((grader) => toGrader(grader, signal));
  const contexts = results.map((result): TrialContext => ({ ...result, grades: [] }));
  if (adapted.length > 0) await pLimit(concurrency).map(contexts, (context) => gradeTrials([context], adapted, {}));
  const trials = results.map(
    (result, at): GradedTrial => ({
      ...toGraderInput(result),
      status: result.status,
      grades: contexts[at]?.grades.map(toCustomGrade) ?? [],
    }),
  );
  return { trials, graders: graders.map(({ by }) => countGrades(by.grader, trials)) };
}
