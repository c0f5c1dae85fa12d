// Each reader turns another tool's suite into `ForeignTest`s, and cases.ts adds those to ours.
import type { Check } from '../formats/checks.ts';
import type { Mocks } from '../formats/mocks.ts';

export type Format = 'skill-creator' | 'promptfoo' | 'plugin-eval';

/** A test, or a part of one, that did not come along. */
export interface Skipped {
  where: string;
  why: string;
}

export interface NewCheck extends Pick<Check, 'kind' | 'args'> {
  /** For a `run` check, whose code lint cannot read: an agent that does nothing passes it. */
  passesIdle?: boolean;
  /** For `reply fits schema`: what its file is to hold. */
  schemaText?: string;
}

/** That the conversation loads a skill, or does not. */
export interface SkillChoice {
  isUsed: boolean;
  /** It is about handing the task to an agent. */
  isAgent?: boolean;
  /** Whether it is about the skill or agent of this name. Absent: about whichever the tests are for. */
  means?(name: string): boolean;
}

/** The checks that together say what one assertion said. */
export interface Assertion {
  where: string;
  checks: NewCheck[];
  /** Where this is about the skill under test, it takes the place of the checks. */
  choice?: SkillChoice;
}

export interface ForeignTest {
  where: string;
  name: string;
  prompt: string;
  files: Record<string, Buffer>;
  assertions: (Assertion | Skipped)[];
  tags?: string[];
  /** The replies that only this test gets. */
  mocks?: Mocks;
  /** Whether the skill under test has to be loaded, or must not be, if the test says so. */
  isLoaded?: boolean;
}

export interface ForeignSuite {
  format: Format;
  tests: (ForeignTest | Skipped)[];
  mocks?: Mocks;
}

export function isSkipped(item: object): item is Skipped {
  return 'why' in item;
}

class SkipError extends Error {}

export const isSkipError = (error: unknown): boolean => error instanceof SkipError;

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
