// Schemas for stored JSON. The hooks read records too, and may load nothing but Node's built-ins.
import { clip } from './text.ts';

/** The keys that lead to the first value that does not fit, and what should be there. */
interface Mismatch {
  path: (string | number)[];
  expected: string;
  found: unknown;
}

export interface Shape<T> {
  check(value: unknown): Mismatch | undefined;
  /** Never set. It makes the compiler hold a shape to exactly its type. */
  readonly type?: (value: T) => T;
}

export type Infer<S> = S extends Shape<infer T> ? T : never;

/** A shape for every key of `T`, the optional ones too. */
type Fields<T> = { [Key in keyof Required<T>]: Shape<T[Key]> };

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const mismatch = (expected: string, found: unknown): Mismatch => ({ path: [], expected, found });

function leaf<T>(expected: string, accepts: (value: unknown) => boolean): Shape<T> {
  return { check: (value) => (accepts(value) ? undefined : mismatch(expected, value)) };
}

function checkEach<Key extends string | number>(
  keys: Iterable<Key>,
  check: (key: Key) => Mismatch | undefined,
): Mismatch | undefined {
  for (const key of keys) {
    const inner = check(key);
    if (inner) return { ...inner, path: [key, ...inner.path] };
  }
  return undefined;
}

export const string: Shape<string> = leaf('text', (value) => typeof value === 'string');
export const number: Shape<number> = leaf('a number', (value) => typeof value === 'number');
export const boolean: Shape<boolean> = leaf('true or false', (value) => typeof value === 'boolean');
export const unknown: Shape<unknown> = leaf('anything', () => true);

export function literal<const T extends string | number | boolean>(...values: T[]): Shape<T> {
  const expected = values.map((value) => JSON.stringify(value)).join(' or ');
  return leaf(expected, (value) => values.includes(value as T));
}

export function optional<T>(shape: Shape<T>): Shape<T | undefined> {
  return { check: (value) => (value === undefined ? undefined : shape.check(value)) };
}

export function nullable<T>(shape: Shape<T>): Shape<T | null> {
  return { check: (value) => (value === null ? undefined : shape.check(value)) };
}

export function array<T>(item: Shape<T>): Shape<T[]> {
  return {
    check: (value) =>
      Array.isArray(value) ? checkEach(value.keys(), (index) => item.check(value[index])) : mismatch('a list', value),
  };
}

/** An object with any keys, whose values all have one shape. */
export function record<T>(item: Shape<T>): Shape<Record<string, T>> {
  return {
    check: (value) =>
      isObject(value) ? checkEach(Object.keys(value), (key) => item.check(value[key])) : mismatch('an object', value),
  };
}

/** Keys that are not named pass, so that a later version can add some. */
export function object<T>(fields: Fields<T>): Shape<T> {
  const named = (Object.keys(fields) as (keyof T & string)[]).map((key) => ({ key, shape: fields[key] }));
  return {
    check(value) {
      if (!isObject(value)) return mismatch('an object', value);
      // A plain loop, since one command can check a million fields.
      for (const { key, shape } of named) {
        const inner = shape.check(value[key]);
        if (inner) return { ...inner, path: [key, ...inner.path] };
      }
      return undefined;
    },
  };
}

export function fits<T>(shape: Shape<T>, value: unknown): value is T {
  return shape.check(value) === undefined;
}

/** For example: `cases[2].score should be a number, but is "high"`. */
export function findMismatch<T>(shape: Shape<T>, value: unknown): string | undefined {
  const problem = shape.check(value);
  if (!problem) return undefined;
  const steps = problem.path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index ? `.${key}` : key));
  const found = problem.found === undefined ? 'missing' : clip(JSON.stringify(problem.found), 40);
  return `${steps.join('') || 'the value'} should be ${problem.expected}, but is ${found}`;
}
