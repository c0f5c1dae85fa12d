// An exam says nothing if a trial can look up its answers.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Design } from '../agent/load.ts';
import { listSearchedCommits } from '../agent/repository.ts';
import { searchHistory, warnOfUnsearched } from '../agent/repository-search.ts';
import { hasShell } from '../backends/sandbox.ts';
import type { Examples } from '../dataset/examples.ts';
import { isOpaque, listFileTexts } from '../dataset/seen/file-texts.ts';
import { listUsedTrialFiles } from '../dataset/seen/places.ts';
import { RowFinder } from '../dataset/seen/row-finder.ts';
import { readBrief } from '../formats/brief.ts';
import { error, type FileFinding, isError } from '../formats/finding.ts';
import { locateMock } from '../formats/mocks.ts';
import { type Agent, listUsedAgents, sourceFiles } from '../workspace/agent.ts';
import { clip } from '../workspace/text.ts';

/** The exam leaves such rows out. The builder may not know of those in a workbook or behind markup, so they are refused. */
function hidesRows(file: string, finder: RowFinder): boolean {
  const stats = lstatSync(file);
  // A video would slow down every lint. The search for seen rows reads it, once, and leaves out any row that it holds.
  if (!stats.isFile() || isOpaque(file, stats.size)) return false;
  for (const { text, plain } of listFileTexts(file, stats.size)) {
    if (text === plain || !finder.holdsRows(text)) continue;
    const seen = finder.findInputs(plain);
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
  const tools = [brief.tools, ...listUsedAgents(agent).map((used) => readBrief(used).value?.tools ?? [])].flat();
  if (!repository || !place || !(hasShell(tools) || brief.hosts.includes('codex'))) return [];
  const commits = listSearchedCommits(repository, suite, examples);
  const { found: paths, unsearched } = searchHistory(agent, repository, commits, examples);
  const message = `The history of this commit holds held-out rows, in ${clip(paths.join(', '), 200)}, and the agent's shell could read their answers there. Name a commit from before they were added, or use \`fixture:\` with a copy of the other files.`;
  const errors = paths.length > 0 ? [error(place, 'answers-in-history', message)] : [];
  return [...errors, ...warnOfUnsearched(place, unsearched)];
}

/** A file that `known` already refuses is not reported again. */
export function lintAnswersInReach(agent: Agent, design: Design, known: FileFinding[]): FileFinding[] {
  const { suite, examples, fixture } = design;
  if (!examples?.heldOut.length) return [];
  const refused = new Set(known.filter(isError).map(({ file }) => file));
  const files = [
    ...sourceFiles(agent).map((path) => join(agent.dir, path)),
    ...listUsedTrialFiles(agent),
    suite.file,
    ...Object.keys(suite.mocks ?? {}).map((server) => locateMock(agent, server)),
    ...fixture.files.map((path) => join(fixture.dir, path)),
  ].filter((file) => !refused.has(file));
  return [...findRowsInFiles(files, examples), ...findRowsInHistory(agent, design, examples)];
}
