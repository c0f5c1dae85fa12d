// What a `run` check sees in a case with `hidden` or `solution`. Grading and the proof both take it from here.
import { createPathMatcher } from '../../checks/paths.ts';
import { toText } from '../../workspace/files.ts';
import { FROM_GIT } from '../prepare/repository.ts';
import type { BlobStore } from '../store/blobs.ts';
import { type Changes, findEntry, listFolders, mergeLayers, type Tree } from '../tree.ts';
import type { Case } from '../types.ts';
import { createIgnoreTest } from './ignored.ts';
import { listNamedFiles, type ReadFile } from './named-files.ts';
import { type CaseFiles, listProgramFiles } from './program-files.ts';
import { isRunnerConfiguration, replacesRunner } from './runner-files.ts';

export function createFileReader(layers: Changes[], blobs: BlobStore): ReadFile {
  return (path) => {
    const entry = findEntry(layers, path);
    return entry && entry.kind !== 'folder' ? toText(blobs.read(entry)) : undefined;
  };
}

export function listCommands({ checks }: Case): string[] {
  return [...new Set(checks.flatMap(({ kind, args }) => (kind === 'run' ? args.slice(0, 1) : [])))];
}

export function readCaseFiles(testCase: Case, blobs: BlobStore): CaseFiles {
  const { start, hidden, solution = {} } = testCase;
  const matchers = (hidden?.globs ?? []).map(createPathMatcher);
  const isHidden = (path: string): boolean =>
    Object.hasOwn(hidden?.files ?? {}, path) || matchers.some((matches) => matches(path));
  const read = createFileReader([start.fixture, start.files, solution, hidden?.files ?? {}], blobs);
  const commands = listCommands(testCase);
  return { commands, named: listNamedFiles(commands, read), isHidden, read };
}

/** Whether checks never take a path from the agent. It rests on the case alone. */
export function createProtectionTest(testCase: Case, blobs: BlobStore): (path: string) => boolean {
  const { start, solution = {} } = testCase;
  const files = readCaseFiles(testCase, blobs);
  const programs = new Set(listProgramFiles(testCase, files));
  const isIgnored = createIgnoreTest(start, blobs);
  // Git ignores no file that it tracks.
  const isTracked = (path: string): boolean =>
    [start.fixture, solution].some((layer) => findEntry([layer], path)?.hash.startsWith(FROM_GIT)) ||
    Object.hasOwn(start.files, path);
  return (path) =>
    files.isHidden(path) ||
    ((files.named.has(path) || isRunnerConfiguration(path)) && !programs.has(path)) ||
    (isIgnored(path) && !isTracked(path));
}

const keep = (changes: Changes, isKept: (path: string) => boolean): Changes =>
  Object.fromEntries(Object.entries(changes).filter(([path]) => isKept(path)));

/** The start with `work` applied, except to the protected files. Those are as the solution has them, or as they were. */
export function buildCheckedTree(testCase: Case, work: Changes[], blobs: BlobStore): Tree {
  const { start, hidden, solution = {} } = testCase;
  const starting = [start.fixture, start.files];
  const isProtected = createProtectionTest(testCase, blobs);
  const base = mergeLayers([...starting, keep(solution, isProtected), hidden?.files ?? {}]);
  const fixed = new Set(Object.keys(base).filter((path) => isProtected(path) && base[path]?.kind !== 'folder'));
  const theirFolders = new Set([...fixed].flatMap(listFolders));

  const changes: Changes = Object.fromEntries(work.flatMap((layer) => Object.entries(layer)));
  const read = createFileReader([changes], blobs);
  // A link in place of their folder, or a folder in place of one of them, would replace protected files too.
  const displaces = (path: string): boolean =>
    (changes[path] !== null && theirFolders.has(path)) || listFolders(path).some((folder) => fixed.has(folder));
  const isImpostor = (path: string): boolean =>
    !findEntry([base, solution], path) && replacesRunner(path, () => read(path) ?? '');
  return mergeLayers([base, keep(changes, (path) => !isProtected(path) && !displaces(path) && !isImpostor(path))]);
}
