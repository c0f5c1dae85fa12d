import type { Check } from '../formats/checks.ts';
import { allDimensions, type Case, type Dimension, type Suite } from '../formats/suite.ts';
import { hashValue } from '../workspace/hash.ts';

/** A check as it applies to one turn of a case. */
export interface Applied {
  check: Check;
  /** From 1. */
  turn: number;
  gate?: string;
}

export function appliedChecks(suite: Suite, testCase: Case): Applied[] {
  return testCase.turns.flatMap(({ checks }, index) => [
    ...checks.map((check) => ({ check, turn: index + 1 })),
    ...suite.gates.flatMap((gate) => gate.checks.map((check) => ({ check, turn: index + 1, gate: gate.id }))),
  ]);
}

/** All that the judge is asked about a case. `property` is the key of its answer. */
export interface Rubric {
  statements: { property: string; turn: number; statement: string }[];
  expectations: { turn: number; goodAnswer: string }[];
  dimensions: ({ property: string } & Dimension)[];
}

export function rubricOf(suite: Suite, testCase: Case): Rubric {
  const ofKind = (kind: Check['kind']): { turn: number; text: string }[] =>
    appliedChecks(suite, testCase)
      .filter(({ check }) => check.kind === kind)
      .map(({ check, turn }) => ({ turn, text: check.args.join('') }));
  return {
    statements: ofKind('judge').map(({ turn, text }, index) => ({
      property: `check_${index + 1}`,
      turn,
      statement: text,
    })),
    expectations: ofKind('expect').map(({ turn, text }) => ({ turn, goodAnswer: text })),
    // The API takes only short ASCII property names.
    dimensions: allDimensions(suite).map((dimension, index) => ({
      property: /^[a-z0-9-]{1,64}$/.test(dimension.id) ? dimension.id : `dimension_${index + 1}`,
      ...dimension,
    })),
  };
}

export function rubricKey(rubric: Rubric): string {
  return hashValue(rubric).slice(0, 24);
}

export function answerSchema({ statements, dimensions }: Rubric): object {
  const answer = (description: string, key: string, type: object): object => ({
    type: 'object',
    description,
    properties: { reason: { type: 'string' }, quote: { type: 'string' }, [key]: type },
    required: ['reason', 'quote', key],
    additionalProperties: false,
  });
  const properties = Object.fromEntries([
    ...statements.map(({ property, turn, statement }) => [
      property,
      answer(`Turn ${turn}: ${statement}`, 'pass', { type: 'boolean' }),
    ]),
    ...dimensions.map(({ property, id }) => [
      property,
      answer(`The score for ${id}`, 'score', { type: 'integer', minimum: 1, maximum: 5 }),
    ]),
  ]);
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}
