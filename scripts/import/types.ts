// Each reader turns another tool's suite into `ForeignTest`s, and cases.ts adds those to ours.
import type { Check } from '../formats/checks.ts';

export type Format = 'skill-creator' | 'promptfoo' | 'plugin-eval';

/** A test, or a part of one, that did not come along. */
export interface Skipped {
  where: string;
  why: string;
}

export interface NewCheck extends Pick<Check, 'kind' | 'args'> {
  /** For a `run` check, whose code lint cannot read: an agent that does nothing passes it. */
  passesIdle?: boolean;
}

/** The checks that together say what one assertion said. */
export interface Assertion {
  where: string;
  checks: NewCheck[];
}

export interface ForeignTest {
  where: string;
  name: string;
  prompt: string;
  files: Record<string, Buffer>;
  assertions: (Assertion | Skipped)[];
}

export interface ForeignSuite {
  format: Format;
  tests: (ForeignTest | Skipped)[];
}

export function isSkipped(item: object): item is Skipped {
  return 'why' in item;
}

class SkipError extends Error {}

/** Gives up on the test or assertion of the nearest `orSkipped`. */
export function skip(why: string): never {
  throw new SkipError(why);
}

export function orSkipped<T>(where: string, translate: () => T): T | Skipped {
  try {
    return translate();
  } catch (error) {
    if (error instanceof SkipError) return { where, why: error.message };
    throw error;
  }
}

export function translateAssertion(where: string, translate: () => NewCheck[]): Assertion | Skipped {
  return orSkipped(where, () => ({ where, checks: translate() }));
}
