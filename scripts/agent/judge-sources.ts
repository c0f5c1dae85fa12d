// The files that the suite's `sources:` shows to the judge.
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Examples } from '../dataset/examples.ts';
import { RowFinder } from '../dataset/seen/row-finder.ts';
import { extractText, inspectFile } from '../documents/read.ts';
import { cleanPath, leavesFolder } from '../formats/checks.ts';
import { error, type FileFinding, type Loaded } from '../formats/finding.ts';
import type { Suite } from '../formats/suite.ts';
import {
  type Agent,
  HELD_OUT,
  isRowFilesPath,
  isSourcePath,
  listEvalFiles,
  PRACTICE,
  readSourceForm,
  SUITE,
  sourceFiles,
} from '../workspace/agent.ts';

const MAX_BYTES = 20 * 2 ** 20;
/** Every call of the judge pays for all of them. */
const MAX_CHARS = 100_000;

export interface JudgeSource {
  /** Below the agent's folder. */
  path: string;
  text: string;
}

type Reading = { text: string } | { fault: string };

function describeMissing(path: string): string {
  return `There is no file ${path} in the agent's folder. Put a copy there, or fix the path.`;
}

/** Only a change to the agent's own files, or to one under evals/, makes a verdict stale. */
function findPathFault(agent: Agent, written: string): string | undefined {
  const path = cleanPath(written);
  const form = readSourceForm(agent);
  if (leavesFolder(written) || !(path.startsWith('evals/') || isSourcePath(form, path)))
    return `${written} is neither one of the agent's own files nor under evals/. Copy it to evals/, and name the copy.`;
  if (path === form.definition)
    return `${path} is what is being tested, so it cannot also be the judge's standard. Name a document such as a policy.`;
  if ([SUITE, HELD_OUT, PRACTICE].includes(path) || isRowFilesPath(path))
    return `${path} holds the tests or their answers, so the judge may not read it. Name a document such as a policy.`;
  return undefined;
}

function readSource(file: string, path: string, examples: Examples | undefined): Reading {
  const stats = lstatSync(file);
  if (!stats.isFile()) return { fault: `${path} is a link. Put a copy of the file there.` };
  if (stats.size > MAX_BYTES)
    return { fault: `${path} is over the limit of 20 MB. Keep only the part that the judge needs.` };
  const bytes = readFileSync(file);
  const text = extractText(path, bytes)?.trim();
  if (!text) {
    const { problem = 'It has no text. Give the judge a text, Markdown, DOCX or PDF file that has some.' } =
      inspectFile(path, bytes);
    return { fault: `The judge cannot read ${path}. ${problem}` };
  }
  if (text.length <= MAX_CHARS && examples && new RowFinder(examples).holdsRows(text))
    return { fault: `${path} holds held-out rows with their answers. Take them out, or name another file.` };
  return { text };
}

/** The agent's own files are written after its design is approved, so one of those that is missing is left out here. */
export function readJudgeSources(agent: Agent, suite: Suite, examples?: Examples): Loaded<JudgeSource[]> {
  if (!suite.sources) return { findings: [] };
  const present = new Set([...sourceFiles(agent), ...listEvalFiles(agent)]);
  const sources = new Map<string, JudgeSource>();
  const findings: FileFinding[] = [];
  let length = 0;
  for (const { path: written, place } of suite.sources) {
    const path = cleanPath(written);
    const refuse = (message: string): number => findings.push(error(place, 'sources', message));
    const fault = findPathFault(agent, written);
    if (fault) refuse(fault);
    else if (!present.has(path) && path.startsWith('evals/')) refuse(describeMissing(path));
    if (fault || !present.has(path) || sources.has(path)) continue;
    const reading = readSource(join(agent.dir, path), path, examples);
    if ('fault' in reading) refuse(reading.fault);
    else if (length + reading.text.length > MAX_CHARS)
      refuse(`With ${path}, the sources are over the limit of 100,000 characters. Keep only what the judge needs.`);
    else {
      sources.set(path, { path, text: reading.text });
      length += reading.text.length;
    }
  }
  return { value: [...sources.values()].sort((a, b) => (a.path < b.path ? -1 : 1)), findings };
}

/** For an agent that has been built. */
export function findMissingSources({ agent, suite }: { agent: Agent; suite: Suite }): FileFinding[] {
  if (!suite.sources) return [];
  const present = new Set(sourceFiles(agent));
  return suite.sources
    .filter(({ path }) => !findPathFault(agent, path))
    .map(({ path, place }) => ({ path: cleanPath(path), place }))
    .filter(({ path }) => !path.startsWith('evals/') && !present.has(path))
    .map(({ path, place }) => error(place, 'sources', describeMissing(path)));
}

export function listSourcePaths({ sources = [] }: Suite): string[] {
  return [...new Set(sources.map(({ path }) => cleanPath(path)))].sort();
}
