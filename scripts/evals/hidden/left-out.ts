// Where the files that a check sees are not those that the agent left.
import { applyPatch, structuredPatch } from 'diff';
import type { BlobStore } from '../store/blobs.ts';
import { type Changes, findEntry, listFolders } from '../tree.ts';
import type { Case } from '../types.ts';
import { buildCheckedTree, createFileReader, createProtectionTest, readCaseFiles } from './checked-tree.ts';
import { createIgnoreTest } from './ignored.ts';
import { listMissingFiles } from './named-files.ts';
import { mayBeProgram } from './program-files.ts';
import { isBookkeeping, isInstalled, looksLikeTest } from './runner-files.ts';

const SOURCE_FILE = /^[^*?[{$]+\.([cm]?[jt]sx?|py|rb|php|go|rs|(ba)?sh|bats)$/;

export interface LeftOut {
  /** Each change of the agent's that checks do not get. */
  paths: string[];
  /** Those that a user would merge, which hidden tests and ignored files are not. */
  mergeable: Changes;
  /** Those of `mergeable` that may be the very program to fix. */
  programs: Changes;
}

/** The solution's change is made to the agent's version too, where it applies, since the tests may need it. */
function addSolution(path: string, work: Changes[], { start, solution = {} }: Case, blobs: BlobStore): Changes[string] {
  const entry = findEntry(work, path);
  if (!entry || !solution[path]) return entry ?? null;
  const read = (...layers: Changes[]): string => createFileReader(layers, blobs)(path) ?? '';
  const before = read(start.fixture, start.files);
  const merged =
    before && applyPatch(read(...work), structuredPatch('', '', before, read(solution), '', '', { context: 1 }));
  const [added] = merged ? Object.values(blobs.addAll([{ path, content: Buffer.from(merged) }])) : [];
  return { ...entry, hash: (added ?? entry).hash };
}

export function findLeftOut(testCase: Case, work: Changes[], blobs: BlobStore): LeftOut {
  if (!testCase.hidden) return { paths: [], mergeable: {}, programs: {} };
  const { start, solution = {} } = testCase;
  const checked = buildCheckedTree(testCase, work, blobs);
  const { named, isHidden, read } = readCaseFiles(testCase, blobs);
  const isIgnored = createIgnoreTest(start, blobs);
  const isUntracked = (path: string): boolean => !checked[path] && (isInstalled(path) || isIgnored(path));
  const paths = [...new Set(work.flatMap(Object.keys))]
    .filter((path) => !isBookkeeping(path) && findEntry(work, path)?.hash !== checked[path]?.hash)
    .sort((a, b) => Number(isUntracked(a)) - Number(isUntracked(b)));

  const folders = new Set(Object.keys(checked).flatMap(listFolders));
  const fits = (path: string): boolean =>
    !folders.has(path) && listFolders(path).every((folder) => (checked[folder]?.kind ?? 'folder') === 'folder');
  const isTest = (path: string): boolean => isHidden(path) || (looksLikeTest(path) && Object.hasOwn(solution, path));
  const mergeable = paths
    .filter((path) => fits(path) && !isTest(path) && !isUntracked(path))
    .map((path) => [path, addSolution(path, work, testCase, blobs)] as const);
  const programs = mergeable.filter(([path]) => mayBeProgram(path, named.has(path), read));
  return { paths, mergeable: Object.fromEntries(mergeable), programs: Object.fromEntries(programs) };
}

/** The solution's changes, other than tests, that checks get although the agent did not make them. */
export function listSupplied(testCase: Case, work: Changes[], blobs: BlobStore): string[] {
  const { start, solution } = testCase;
  if (!solution) return [];
  const isProtected = createProtectionTest(testCase, blobs);
  const { isHidden } = readCaseFiles(testCase, blobs);
  const readOwn = createFileReader([start.fixture, start.files, ...work], blobs);
  const readSolved = createFileReader([solution], blobs);
  return Object.keys(solution)
    .filter((path) => isProtected(path) && !isHidden(path) && !looksLikeTest(path) && !isBookkeeping(path))
    .filter((path) => readOwn(path) !== readSolved(path));
}

/** The hidden tests that a command names, and that nothing provides. The set-up may make an ignored one. */
export function listMissingTests(testCase: Case, command: string, blobs: BlobStore): string[] {
  const { isHidden, read } = readCaseFiles(testCase, blobs);
  const isIgnored = createIgnoreTest(testCase.start, blobs);
  return listMissingFiles(command, read).filter((path) => SOURCE_FILE.test(path) && isHidden(path) && !isIgnored(path));
}
