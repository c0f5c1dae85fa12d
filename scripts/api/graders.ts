// Runs a caller's graders. They get copies, after the verdict is recorded, so they can change nothing.
import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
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

function readOutput(output: unknown): Omit<CustomGrade, 'by'> {
  if (typeof output === 'boolean') return { passed: output };
  const { passed, value, reason } = typeof output === 'number' ? { value: output } : Object(output);
  const isGrade =
    (passed !== undefined || value !== undefined) &&
    (passed === undefined || typeof passed === 'boolean') &&
    (value === undefined || Number.isFinite(value)) &&
    (reason === undefined || typeof reason === 'string');
  if (isGrade) return { passed, value, reason };
  return {
    error: `The grader returned ${showValue(output)}. Return a boolean, a finite number, or { passed, value, reason }.`,
  };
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

async function runGrader({ by, grade }: NamedGrader, input: GraderInput, signal: AbortSignal): Promise<CustomGrade> {
  try {
    return { by, ...readOutput(await untilAborted(() => grade(structuredClone(input)), signal)) };
  } catch (error) {
    return { by, error: errorMessage(error) };
  }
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
  ungraded: GradedTrial[],
  graders: NamedGrader[],
  { concurrency, signal }: { concurrency: number; signal: AbortSignal },
): Promise<Graded> {
  setMaxListeners(0, signal);
  const slots = pLimit(concurrency);
  const gradeTrial = async (trial: GradedTrial): Promise<GradedTrial> => {
    const { input, output, expected, calls, turns } = trial;
    if (output === undefined) return trial;
    const seen = { case: trial.case, input, output, expected, calls, turns };
    return { ...trial, grades: await Promise.all(graders.map((grader) => slots(runGrader, grader, seen, signal))) };
  };
  const trials = await Promise.all(ungraded.map(gradeTrial));
  return { trials, graders: graders.map(({ by }) => countGrades(by.grader, trials)) };
}
