// An exam says nothing if a trial can look up its answers.
import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listFileTexts } from '../agent/file-texts.ts';
import type { Design } from '../agent/load.ts';
import { searchHistory } from '../agent/repository-search.ts';
import { RowFinder } from '../agent/row-finder.ts';
import { hasShell } from '../backends/sandbox.ts';
import { type Examples, HELD_OUT } from '../dataset/examples.ts';
import { error, type FileFinding, isError } from '../formats/finding.ts';
import { locateMock } from '../formats/mocks.ts';
import { type Agent, sourceFiles } from '../workspace/agent.ts';
import { clip } from '../workspace/text.ts';

/** Rows in plain text count as seen, so the exam leaves them out. In a workbook or behind markup they would count. */
function hidesRows(file: string, finder: RowFinder): boolean {
  // The search for seen rows passes over this name.
  const isSearched = basename(file) !== basename(HELD_OUT);
  const stats = lstatSync(file);
  for (const { text, plain } of stats.isFile() ? listFileTexts(file, stats.size) : []) {
    if ((isSearched && text === plain) || !finder.holdsRows(text)) continue;
    const seen = finder.findInputs(isSearched ? plain : '');
    if ([...finder.findInputs(text).keys()].some((input) => !seen.has(input))) return true;
  }
  return false;
}

function findRowsInFiles(files: string[], examples: Examples): FileFinding[] {
  const finder = new RowFinder(examples);
  const message =
    'This file holds held-out rows, and a trial could read their answers in it. Move it out of the agent, or keep only the rows of evals/examples.csv.';
  return files
    .filter((file) => hidesRows(file, finder))
    .map((file) => error({ file, line: 1 }, 'answers-in-reach', message));
}

/** A trial has the whole history, but only a shell can read it. Codex always has one. */
function findRowsInHistory(agent: Agent, { brief, suite, repository }: Design, examples: Examples): FileFinding[] {
  const place = (suite.ref ?? suite.repo)?.place;
  if (!repository || !place || !(hasShell(brief.tools) || brief.hosts.includes('codex'))) return [];
  const paths = searchHistory(agent, repository, examples);
  const message = `The history of this commit holds held-out rows, in ${clip(paths.join(', '), 200)}, and the agent's shell could read their answers there. Name a commit from before they were added, or use \`fixture:\` with a copy of the other files.`;
  return paths.length > 0 ? [error(place, 'answers-in-history', message)] : [];
}

/** A file that `known` already refuses is not reported again. */
export function lintAnswersInReach(agent: Agent, design: Design, known: FileFinding[]): FileFinding[] {
  const { suite, examples, fixture } = design;
  if (!examples?.heldOut.length) return [];
  const refused = new Set(known.filter(isError).map(({ file }) => file));
  const files = [
    ...sourceFiles(agent).map((path) => join(agent.dir, path)),
    suite.file,
    ...Object.keys(suite.mocks ?? {}).map((server) => locateMock(agent, server)),
    ...fixture.files.map((path) => join(fixture.dir, path)),
  ].filter((file) => !refused.has(file));
  return [...findRowsInFiles(files, examples), ...findRowsInHistory(agent, design, examples)];
}
