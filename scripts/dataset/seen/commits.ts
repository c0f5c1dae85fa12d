// What the builder has read of the held-out commits. A commit's id alone shows nothing, so they are known by content.
//
// A commit is seen once its message or its diff was shown, or its lines stand in the agent's files. Reading a file as it
// is today shows fixes too, but unmarked among all the other lines, and nearly every build does it. That is only counted.
import { listCommitsSince, listMissingCommits } from '../../formats/git.ts';
import { readSuite, type Suite } from '../../formats/suite.ts';
import type { Agent } from '../../workspace/agent.ts';
import { hashBlocks } from '../../workspace/hash.ts';
import { resolveFrom } from '../../workspace/paths.ts';
import type { CommitRow } from '../commit-rows.ts';
import type { Examples } from '../examples.ts';
import { scanFiles } from './cache.ts';
import { indexInputs } from './copies.ts';
import { createLineFinder, type LineScan, scanConversation } from './fix-lines.ts';
import { type Fix, listMessageTexts, readFixes } from './fixes.ts';
import { listPlaceFiles, type SearchPlace, type Sighting, searchPlaces } from './search.ts';

/** One long line shows a fix. It takes several short ones, unless there are no more. */
const TELLING_CHARS = 24;

/** A file that the builder read with a held-out commit's lines in it, whole or as a diff. */
export interface LaterFile {
  commit: string;
  path: string;
}

export interface CommitSightings {
  /** By the commit's id. */
  seen: Map<string, Sighting>;
  laterFiles: LaterFile[];
}

const sumLengths = (lines: string[]): number => lines.reduce((sum, { length }) => sum + length, 0);

function isShown({ lines }: Fix['files'][number], found: Set<string>): boolean {
  const shown = sumLengths(lines.filter((line) => found.has(line)));
  return shown > 0 && shown >= Math.min(TELLING_CHARS, sumLengths(lines));
}

function findMessages(
  agent: Agent,
  fixes: Fix[],
  { practice }: Examples,
  places: SearchPlace[],
): Map<string, Sighting> {
  const readable = (practice as CommitRow[]).flatMap(({ task = '' }) => [task, task.split('\n')[0] ?? '']);
  const isReadable = new Set(readable);
  const listTexts = (fix: Fix): string[] => listMessageTexts(fix).filter((text) => !isReadable.has(text));
  const sightings = searchPlaces(agent, indexInputs(fixes.flatMap(listTexts), readable), places);
  return new Map(
    fixes.flatMap((fix) => {
      const [sighting] = listTexts(fix).flatMap((text) => sightings.get(text) ?? []);
      return sighting ? [[fix.commit, sighting]] : [];
    }),
  );
}

function scanPlace(agent: Agent, wanted: Set<string>, place: SearchPlace): Map<string, Omit<LineScan, 'offset'>> {
  const question = [`lines in ${place}`, agent.workspace, agent.name, hashBlocks([[...wanted].join('\n')])];
  const files = listPlaceFiles(agent, place);
  if (place === 'conversations')
    return scanFiles<LineScan>(question, files, (extent, earlier) => scanConversation(wanted, extent, earlier));
  const findLines = createLineFinder(wanted);
  return scanFiles(question, files, (extent) => ({ inDiff: [], inFile: findLines(extent) }));
}

/** Lint reports the commits that a repository has lost, with the way out, so they must not stop it here. */
function listFixes(dir: string, rows: CommitRow[], lastReadable: string): Fix[] {
  const ids = [lastReadable, ...rows.flatMap(({ commit, parent }) => [commit, parent])];
  return listMissingCommits(dir, ids).length > 0 ? [] : readFixes(dir, rows, lastReadable);
}

/** The commits that are part of a case's solution. The builder works on that case until it passes. */
function findSolutions(dir: string, { file, cases }: Suite, lastReadable: string): Map<string, Sighting> {
  return new Map(
    cases.flatMap(({ ref = lastReadable, solution, line }) => {
      if (!solution || listMissingCommits(dir, [ref, solution]).length > 0) return [];
      const sighting = { file, line, inConversation: false };
      return [...listCommitsSince(dir, solution, ref)].map((commit) => [commit, sighting] as const);
    }),
  );
}

export function searchForCommits(
  agent: Agent,
  commits: string[],
  examples: Examples,
  places: SearchPlace[],
): CommitSightings {
  const suite = readSuite(agent).value;
  if (!suite?.repo || !examples.history) return { seen: new Map(), laterFiles: [] };
  const { lastReadable } = examples.history;
  const dir = resolveFrom(agent.workspace, suite.repo.path);
  const asked = new Set(commits);
  const rows = (examples.heldOut as CommitRow[]).filter(({ commit }) => asked.has(commit));
  const fixes = listFixes(dir, rows, lastReadable);
  if (fixes.length === 0) return { seen: new Map(), laterFiles: [] };
  const seen = findMessages(agent, fixes, examples, places);
  if (places.includes('files'))
    for (const [commit, sighting] of findSolutions(dir, suite, lastReadable))
      if (asked.has(commit)) seen.set(commit, sighting);
  const laterFiles: LaterFile[] = [];
  const wanted = new Set(fixes.flatMap(({ files }) => files.flatMap(({ lines }) => lines)));
  for (const place of places) {
    const inConversation = place === 'conversations';
    for (const [file, { inDiff, inFile }] of scanPlace(agent, wanted, place)) {
      const given = new Set(inConversation ? inDiff : inFile);
      const read = new Set(inConversation ? [...inFile, ...inDiff] : []);
      for (const { commit, files } of fixes) {
        if (!seen.has(commit) && files.some((changed) => isShown(changed, given)))
          seen.set(commit, { file, line: 1, inConversation });
        laterFiles.push(...files.filter((changed) => isShown(changed, read)).map(({ path }) => ({ commit, path })));
      }
    }
  }
  return { seen, laterFiles };
}
