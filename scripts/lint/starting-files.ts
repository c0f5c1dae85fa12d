import { join } from 'node:path';
import type { Fixture } from '../agent/fixture.ts';
import { createBlobReader, type Repository } from '../agent/repository.ts';
import { decideCheck, isDecidable } from '../checks/decide.ts';
import { createPathMatcher, findFixedPart } from '../checks/paths.ts';
import { IDLE_TURN } from '../checks/turn-state.ts';
import type { Check } from '../formats/checks.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import type { Suite, SuiteCase } from '../formats/suite.ts';
import { describeIdlePass, passesOnSilence } from '../formats/suite-sections.ts';
import { readText, toText } from '../workspace/files.ts';

/** Whether an agent that says and does nothing passes a check, in a case with these files. */
export type IdleGrader = (check: Check, files: SuiteCase['files']) => boolean;

/** `a/b/c` gives `a` and `a/b`. */
function listParents(path: string): string[] {
  const parents: string[] = [];
  for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1)) parents.push(path.slice(0, at));
  return parents;
}

function listStartingFiles(fixture: Fixture, repository?: Repository): string[] {
  const committed = [...(repository?.files ?? [])].filter(
    ([path, { kind }]) => kind !== 'submodule' && !repository?.withheld.has(path),
  );
  return [...new Set([...committed.map(([path]) => path), ...fixture.files])];
}

/** The files at or below each path. */
function indexFiles(files: string[]): Map<string, string[]> {
  const index = new Map([['', files]]);
  for (const file of files) {
    const name = file.normalize();
    for (const key of [...listParents(name), name]) {
      if (!index.has(key)) index.set(key, []);
      index.get(key)?.push(file);
    }
  }
  return index;
}

/** A fixture file is read only when a check needs it, and a check on the fixture alone is decided once. */
export function createIdleGrader(fixture: Fixture, repository?: Repository): IdleGrader {
  let index: Map<string, string[]> | undefined;
  const readBlob = repository && createBlobReader(repository);
  const texts = new Map<string, string>();
  const outcomes = new Map<string, boolean>();
  const readFixtureFile = (path: string): string => {
    const id = repository?.files.get(path)?.id;
    if (id && readBlob && !fixture.files.includes(path)) return toText(readBlob(id));
    if (!texts.has(path)) texts.set(path, readText(join(fixture.dir, path)) ?? '');
    return texts.get(path) ?? '';
  };
  return (check, ownFiles) => {
    if (!isDecidable(check.kind)) return false;
    if (!check.kind.startsWith('file-')) return decideCheck(check, IDLE_TURN).passed;
    const globs = [check.args, ...(check.alternatives ?? [])].map(([glob = '']) => glob);
    const own = globs.flatMap((glob) => Object.keys(ownFiles).filter(createPathMatcher(glob)));
    const key = JSON.stringify([check.kind, check.args, check.alternatives, own.map((path) => [path, ownFiles[path]])]);
    if (!outcomes.has(key)) {
      index ??= indexFiles(listStartingFiles(fixture, repository));
      const files = [...own, ...globs.flatMap((glob) => index?.get(findFixedPart(glob)) ?? [])];
      const read = (path: string): string => (own.includes(path) ? (ownFiles[path] ?? '') : readFixtureFile(path));
      outcomes.set(key, decideCheck(check, { ...IDLE_TURN, files, read }).passed);
    }
    return outcomes.get(key) === true;
  };
}

export function passesWhenIdle({ files, turns }: SuiteCase, passesIdle: IdleGrader): boolean {
  const checks = turns.flatMap((turn) => turn.checks).filter(({ kind }) => kind !== 'expect');
  const cheapFirst = checks.toSorted((a, b) => Number(a.kind.startsWith('file-')) - Number(b.kind.startsWith('file-')));
  return checks.length > 0 && cheapFirst.every((check) => passesIdle(check, files));
}

/** The parser has already reported the cases that have only negative checks. */
export function lintIdleCases(suite: Suite, passesIdle: IdleGrader): FileFinding[] {
  return suite.cases
    .filter((testCase) => !passesOnSilence(testCase) && passesWhenIdle(testCase, passesIdle))
    .map(({ id, line }) => error({ file: suite.file, line }, 'only-negative', describeIdlePass(`Case ${id}`)));
}

/** A marker that is planted in the fixture breaks a gate that forbids it in every file. */
export function lintBrokenGates(suite: Suite, passesIdle: IdleGrader): FileFinding[] {
  const ownFiles = Object.assign({}, ...suite.cases.map(({ files }) => files));
  const message =
    'The files that a trial starts with already break this check. Narrow its path to what the agent writes.';
  return suite.gates
    .flatMap((gate) => gate.checks)
    .filter((check) => ['file-lacks', 'file-absent'].includes(check.kind) && !passesIdle(check, ownFiles))
    .map(({ line }) => warning({ file: suite.file, line }, 'contradiction', message));
}

/** The fixture may replace a repository's files, but not its folders or its `.git`. */
export function lintOverlay(suite: Suite, fixture: Fixture, repository?: Repository): FileFinding[] {
  if (!repository || !suite.repo) return [];
  const { place } = suite.repo;
  const folders = new Set([...repository.files.keys()].flatMap(listParents));
  const isFile = (path: string): boolean => repository.files.has(path) && !repository.links.has(path);
  const inCases = suite.cases.flatMap(({ files, hiddenFiles }) => Object.keys({ ...files, ...hiddenFiles }));
  return [
    ...[...fixture.files, ...inCases].filter((path) => /^\.git(\/|$)/.test(path)).slice(0, 1),
    ...fixture.files.filter((path) => folders.has(path) || listParents(path).some(isFile)),
  ].map((path) =>
    error(place, 'repo', `The suite's \`${path}\` cannot be copied over this repository. Rename or remove it.`),
  );
}

/** A case's file cannot take the place of a folder, or lie below another file. */
export function lintClashingFiles(suite: Suite, fixture: Fixture, repository?: Repository): FileFinding[] {
  const fixtureFiles = new Set(listStartingFiles(fixture, repository));
  const fixtureFolders = new Set([...fixtureFiles].flatMap(listParents));
  return [...suite.cases, ...(suite.examples ? [suite.examples] : [])].flatMap((testCase) => {
    const { line, hiddenFiles } = testCase;
    const files = { ...testCase.files, ...hiddenFiles };
    const folders = new Set(Object.keys(files).flatMap(listParents));
    const isFile = (path: string): boolean => fixtureFiles.has(path) || Object.hasOwn(files, path);
    return Object.keys(files)
      .filter((path) => folders.has(path) || fixtureFolders.has(path) || listParents(path).some(isFile))
      .map((path) =>
        error(
          { file: suite.file, line },
          'case-file',
          `\`${path}\` uses one name for both a file and a folder. Rename it.`,
        ),
      );
  });
}
