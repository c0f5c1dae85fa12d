import { DEFAULT_JUDGE, findOpenVote, knewExpectations } from '../policy/grades.ts';
import { isRight, summariseTrial } from '../policy/trials.ts';
import { hasFinished } from '../turns.ts';
import type { CaseCheck, Grade, ScoredDimension, TrialContext, Vote } from '../types.ts';
import { listDistinctChecks } from './pending.ts';

/** What one call asks the judge. `property` is the key of each answer. */
export interface Rubric {
  model: string;
  statements: { property: string; check: CaseCheck; earlierVotes: Vote[] }[];
  dimensions: { property: string; dimension: ScoredDimension }[];
}

/** The API takes only short ASCII property names. */
export function nameScore(id: string, index: number): string {
  return /^[a-z0-9-]{1,64}$/.test(id) ? id : `dimension_${index + 1}`;
}

function toRubric(model: string, checks: [CaseCheck, Vote[]][], dimensions: ScoredDimension[]): Rubric | undefined {
  if (checks.length + dimensions.length === 0) return undefined;
  return {
    model,
    statements: checks.map(([check, earlierVotes], index) => ({ property: `check_${index + 1}`, check, earlierVotes })),
    dimensions: dimensions.map((dimension, index) => ({ property: nameScore(dimension.id, index), dimension })),
  };
}

/** A vote that has begun is finished first, by the judge that began it. */
function findNextVote(checks: CaseCheck[], grades: Grade[]): Rubric | undefined {
  const open = checks.flatMap((check) => {
    const { by, votes } = findOpenVote(grades, check.id) ?? {};
    return by?.version && votes ? [{ check, votes, model: by.version }] : [];
  });
  const [{ model } = { model: DEFAULT_JUDGE }] = open;
  return toRubric(
    model,
    open.filter((vote) => vote.model === model).map(({ check, votes }) => [check, votes]),
    [],
  );
}

/**
 * What the judge has yet to be asked about a trial. In the suite, another `judgeModel` grades again only the trials
 * that passed, so nobody can try judges until one agrees. A row comes with no grades but this judge's.
 */
export function findPendingRubric(context: TrialContext, judgeModel: string | undefined): Rubric | undefined {
  const { testCase, trial, grades } = context;
  const checks = listDistinctChecks(context).filter((check) => check.kind === 'judge' && hasFinished(trial, check));
  const dimensions = trial.status === 'completed' ? testCase.dimensions : [];
  const findUnasked = (asked: Grade[]): Rubric | undefined =>
    toRubric(
      judgeModel ?? DEFAULT_JUDGE,
      checks.filter(({ id }) => asked.every(({ check }) => check !== id)).map((check) => [check, []]),
      dimensions.filter(
        ({ check }) => !asked.some((grade) => grade.check === check && knewExpectations(grade, testCase)),
      ),
    );
  const pending = findNextVote(checks, grades) ?? findUnasked(grades);
  if (pending || !judgeModel || !isRight(summariseTrial(context))) return pending;
  return findUnasked(grades.filter(({ by }) => by.version === judgeModel));
}

export function buildAnswerSchema({ statements, dimensions }: Rubric, mayAbstain = false): object {
  const answer = (description: string, key: string, type: object): object => ({
    type: 'object',
    description,
    properties: { reason: { type: 'string' }, quote: { type: 'string' }, [key]: type },
    required: ['reason', 'quote', key],
    additionalProperties: false,
  });
  const properties = Object.fromEntries([
    ...statements.map(({ property, check }) => [
      property,
      answer(`Turn ${check.turn}${check.toEnd ? ' to the end' : ''}: ${check.args.join('')}`, 'pass', {
        type: mayAbstain ? ['boolean', 'null'] : 'boolean',
      }),
    ]),
    ...dimensions.map(({ property, dimension }) => [
      property,
      answer(`The score for ${dimension.id}`, 'score', { type: 'integer', minimum: 1, maximum: 5 }),
    ]),
  ]);
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}
