// A `run` check that takes its tests from the agent's folder says little once the agent has changed them.
import { createPathMatcher } from '../../checks/paths.ts';
import { COMMAND_VERSION } from '../policy/grades.ts';
import type { BlobStore } from '../store/blobs.ts';
import { type Changes, findEntry } from '../tree.ts';
import type { Case, Grade, TrialContext } from '../types.ts';
import { createFileReader, createProtectionTest } from './checked-tree.ts';
import { listNamedFiles } from './named-files.ts';
import { ASSERTION } from './program-files.ts';
import { isBookkeeping, isInstalled, isRunnerConfiguration, looksLikeTest, replacesRunner } from './runner-files.ts';

const RAISE = /\b(throw|raise)\b/;

/** Removing a `throw` is also an ordinary fix, so it counts only in a file that a solution leaves alone. */
function hasLostAssertions(before: string, after: string, { solution }: Case): boolean {
  if (after.split(ASSERTION).length < before.split(ASSERTION).length) return true;
  return solution !== undefined && RAISE.test(before) && !RAISE.test(after);
}

const hasTests = ({ start }: Case): boolean =>
  [start.fixture, start.files].some((layer) => Object.keys(layer).some(looksLikeTest));

/** The tests, scripts and runner's settings that `command` gets from the agent, and not as they were. */
export function listEditedTests(testCase: Case, command: string, work: Changes[], blobs: BlobStore): string[] {
  const { start, hidden, solution = {} } = testCase;
  const starting = [start.fixture, start.files];
  const readStart = createFileReader(starting, blobs);
  const named = listNamedFiles([command], readStart);
  const isProtected = hidden ? createProtectionTest(testCase, blobs) : () => false;
  const isTested = hasTests(testCase);
  const read = createFileReader(work, blobs);
  // A helper of the hidden tests may have any name, so it is known by the assertions that it has lost.
  const isDisarmed = (path: string): boolean =>
    hidden !== undefined && hasLostAssertions(readStart(path) ?? '', read(path) ?? '', testCase);
  const mayAffectTests = (path: string): boolean => {
    const before = findEntry(starting, path);
    if (before?.hash === findEntry([...starting, ...work], path)?.hash) return false;
    // What the solution changes and nothing protects is the agent's to change too.
    if (Object.hasOwn(solution, path) && !looksLikeTest(path)) return false;
    if (before) return named.has(path) || looksLikeTest(path) || isRunnerConfiguration(path) || isDisarmed(path);
    if (hidden || !isTested) return false;
    // With no set-up, installing the packages is the agent's job.
    if (isInstalled(path)) return start.setup !== undefined;
    return isRunnerConfiguration(path) || replacesRunner(path, () => read(path) ?? '');
  };
  return [...new Set(work.flatMap(Object.keys))].filter(
    (path) => !isBookkeeping(path) && mayAffectTests(path) && !isProtected(path),
  );
}

/**
 * Those of the edited files that the case does not ask the agent to change. A prompt names a test also to have it
 * pass, so only a check asks for that. Any other script may be the very program to fix, as in `node app.js`.
 */
export function selectUnasked(testCase: Case, edited: string[], blobs: BlobStore): string[] {
  const { start, checks, user } = testCase;
  const read = createFileReader([start.fixture, start.files], blobs);
  const asked = checks
    .filter(({ kind, gate }) => !gate && /^file-(contains|matches|lacks|absent)/.test(kind))
    .map(({ args: [path = ''] }) => createPathMatcher(path));
  const isTested = hasTests(testCase);
  const isUnasked = (path: string): boolean => {
    if (looksLikeTest(path)) return true;
    if (!isTested) return /\bassert/.test(read(path) ?? '');
    return !user.turns.some((prompt) => prompt.includes(path));
  };
  return edited.filter((path) => isUnasked(path) && !asked.some((matches) => matches(path)));
}

/** Earlier releases trusted a pass with edited tests. Such a check runs again, which calls no model. */
export function dropEditedPasses({ testCase, trial, grades }: TrialContext, blobs: BlobStore): Grade[] {
  return grades.filter(({ by, status, check }) => {
    if (by.grader !== 'command' || by.version === COMMAND_VERSION || status !== 'passed') return true;
    const { args: [command] = [], turn } = testCase.checks.find(({ id }) => id === check) ?? {};
    const work = trial.turns.slice(0, turn).map(({ changes }) => changes);
    return !command || listEditedTests(testCase, command, work, blobs).length === 0;
  });
}
