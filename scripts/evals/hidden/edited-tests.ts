// A `run` check that takes its tests from the agent's folder says little once the agent has changed them.
import type { BlobStore } from '../store/blobs.ts';
import { type Changes, findEntry } from '../tree.ts';
import type { Case } from '../types.ts';
import { createFileReader, createProtectionTest } from './checked-tree.ts';
import { listNamedFiles } from './named-files.ts';
import { isInstalled, isRunnerConfiguration, looksLikeTest, replacesRunner } from './runner-files.ts';

const BOOKKEEPING = /(^|\/)(\.git|\.gitignore|__pycache__|\.pytest_cache|package-lock\.json)(\/|$)/;

/** The tests, scripts and runner's settings that `command` gets from the agent, and not as they were. */
export function listEditedTests(testCase: Case, command: string, work: Changes[], blobs: BlobStore): string[] {
  const { start, hidden } = testCase;
  const starting = [start.fixture, start.files];
  const named = listNamedFiles([command], createFileReader(starting, blobs));
  const isProtected = hidden ? createProtectionTest(testCase, blobs) : () => false;
  const hasTests = starting.some((layer) => Object.keys(layer).some(looksLikeTest));
  const read = createFileReader(work, blobs);
  const mayAffectTests = (path: string): boolean => {
    const before = findEntry(starting, path);
    if (before?.hash === findEntry([...starting, ...work], path)?.hash) return false;
    if (before) return named.has(path) || looksLikeTest(path) || isRunnerConfiguration(path);
    if (hidden || !hasTests) return false;
    // With no set-up, installing the packages is the agent's job.
    if (isInstalled(path)) return start.setup !== undefined;
    return isRunnerConfiguration(path) || replacesRunner(path, () => read(path) ?? '');
  };
  return [...new Set(work.flatMap(Object.keys))].filter(
    (path) => !BOOKKEEPING.test(path) && mayAffectTests(path) && !isProtected(path),
  );
}
