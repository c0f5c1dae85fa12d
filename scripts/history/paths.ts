// What a commit's files are for, as far as their paths tell.
import type { LoggedCommit } from './commits.ts';

export type IsHidden = (path: string) => boolean;

/** `a.test.js`, `a_test.go`, `test_a.py`, `test.a.js`, `a_spec.rb` and `ATest.java`. */
const NAMED_AS_TEST = /[._-](?:tests?|spec)\.[^./]+$|(?:^|\/)test[._-][^/]*$|[a-z\d](?:Tests?|Spec)\.[^./]+$/;
const SUPPORT_NAME =
  /(?:^|\/)(?:test[._-]?)?_*(?:fixtures?|snapshots?|mocks?|helpers?|support|data|golden|conftest|init)_*(?:\/|\.[^./]+$)/i;
const HELPER_NAME = /(?:^|\/)(?:test[._-]?)?(?:utils?|common|setup)\.[^./]+$/i;
const DATA = /\.(?:snap(?:shot)?|ambr|golden|json[cl5]?|ya?ml|toml|xml|html|csv|txt|md|out|png|jpe?g|svg|d\.ts)$/i;
/** Jest, Vitest and Node's runner name a snapshot after its test. */
const SNAPSHOT = /^(.*?)(?:__snapshots__\/)?([^/]+\.[^./]+)\.snap(?:shot)?$/;
const PROSE = /\.(?:md|rst|adoc)$|(?:^|\/)(?:change(?:log|s)|history|news|authors)(?:\.txt)?$/i;

/** The files other than tests that a commit changes. Prose counts only when there is nothing else. */
export function listCodePaths({ changes }: LoggedCommit, isHidden: IsHidden): string[] {
  const paths = changes.map(({ path }) => path).filter((path) => !isHidden(path));
  const code = paths.filter((path) => !PROSE.test(path));
  return code.length > 0 ? code : paths;
}

/** The hidden files that a commit adds or edits. */
export function listHiddenPaths({ changes }: LoggedCommit, isHidden: IsHidden): string[] {
  return changes.filter(({ path, isDeleted }) => !isDeleted && isHidden(path)).map(({ path }) => path);
}

/**
 * Those of the changed hidden files to give to a test runner, which would fail on a fixture or a helper.
 * A snapshot stands for its test.
 */
export function chooseTests(hidden: string[]): string[] {
  const paths = [...new Set(hidden.map((path) => path.replace(SNAPSHOT, '$1$2')))];
  const programs = paths.filter((path) => !DATA.test(path));
  const named = programs.filter((path) => NAMED_AS_TEST.test(path));
  const unnamed = programs.filter((path) => !HELPER_NAME.test(path));
  const isTest = (path: string): boolean => !SUPPORT_NAME.test(path);
  // `test_helper.py` is a helper beside a test, and by itself the test of `helper.py`.
  const choices = [named.filter(isTest), unnamed.filter(isTest), named, paths.filter(isTest)];
  return choices.find((choice) => choice.length > 0) ?? [];
}

/** A path that no program takes for an option, and that loses nothing when its cell is trimmed. */
export const toArgument = (path: string): string => (/^[-+@=\s]/.test(path) ? `./${path}` : path);

/** Whether a line of a cell can hold the path. */
export const fitsOnLine = (path: string): boolean => !/[\p{Cc}\uFFFD]|\s$/u.test(path);
