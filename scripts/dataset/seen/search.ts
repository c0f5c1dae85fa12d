// Searches the places in which the builder may have met a text.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../workspace/agent.ts';
import { ifPresent } from '../../workspace/files.ts';
import { hashBlocks } from '../../workspace/hash.ts';
import { PRACTICE } from '../examples.ts';
import { type Scanner, scanFiles } from './cache.ts';
import { type Index, type Trace, toCopies } from './copies.ts';
import { isEncodedFile, isOpaque } from './file-texts.ts';
import type { FileExtent } from './pieces.ts';
import { listAgentFiles, listConversations, listTrialFiles } from './places.ts';
import { type CopyScan, type NameScan, scanAllTexts, scanForCopies, scanForName } from './scan.ts';

/** An agent's ordinary files are searched faster than a cache is opened. */
const WORTH_CACHING_BYTES = 256 * 1024;

/** All of the agent's own files, those of them that a trial gets, and the conversations that worked on it. */
export type SearchPlace = 'files' | 'trial files' | 'conversations';

export interface Sighting {
  file: string;
  line: number;
  inConversation: boolean;
}

interface TracedFile extends Omit<Sighting, 'line'> {
  traces: Trace[];
}

function* describeIndex({ patterns }: Index): Generator<string> {
  for (const { input, isPractice } of patterns) yield JSON.stringify([input, isPractice]);
}

/** Hashing the rows takes time, so it is done only when there is a file to look up. */
function scanWithCache<T>(
  kind: string,
  agent: Agent,
  index: Index,
  files: string[],
  scanner: Scanner<T>,
): Map<string, T> {
  if (files.length === 0) return new Map();
  return scanFiles([kind, agent.workspace, agent.name, hashBlocks(describeIndex(index))], files, scanner);
}

const toExtent = (file: string): FileExtent => ({ file, size: ifPresent(() => statSync(file))?.size ?? 0 });

/** Nobody reads a video or a backup of held-out.bin by accident, so those are searched only if a trial gets them. */
export function listSkippedFiles(agent: Agent, files: string[]): string[] {
  const unreadable = files.filter((file) =>
    ifPresent(() => isEncodedFile(file) || isOpaque(file, toExtent(file).size)),
  );
  const given = new Set(unreadable.length > 0 ? listTrialFiles(agent) : []);
  return unreadable.filter((file) => !given.has(file));
}

/** These are edited in place, so one that has changed is searched from its start, even if it only seems to have grown. */
function traceFiles(kind: string, agent: Agent, index: Index, files: string[]): TracedFile[] {
  // Without its markup, a practice row would no longer be known as one.
  const practice = join(agent.dir, PRACTICE);
  const trace = (extent: FileExtent): Trace[] =>
    extent.file === practice ? scanForCopies(index, extent).traces : scanAllTexts(index, extent);
  const extents = files.map(toExtent);
  const large = extents.filter(({ size }) => size > WORTH_CACHING_BYTES).map(({ file }) => file);
  const cached = scanWithCache(kind, agent, index, large, trace);
  return extents.map((extent) => ({
    file: extent.file,
    traces: cached.get(extent.file) ?? ifPresent(() => trace(extent)) ?? [],
    inConversation: false,
  }));
}

/** The files of every conversation that names the agent. */
function listConversationFiles({ name, workspace }: Agent): string[] {
  const conversations = listConversations(workspace);
  const scans = scanFiles<NameScan>(['name', workspace, name], conversations.flat(), (extent, earlier) =>
    scanForName(name, extent, earlier),
  );
  return conversations.filter((files) => files.some((file) => scans.get(file)?.isNamed)).flat();
}

export function listPlaceFiles(agent: Agent, place: SearchPlace): string[] {
  if (place === 'conversations') return listConversationFiles(agent);
  if (place === 'trial files') return listTrialFiles(agent);
  const files = listAgentFiles(agent);
  const skipped = new Set(listSkippedFiles(agent, files));
  return files.filter((file) => !skipped.has(file));
}

function traceConversations(agent: Agent, index: Index): TracedFile[] {
  const scans = scanWithCache<CopyScan>(
    'conversations',
    agent,
    index,
    listConversationFiles(agent),
    (extent, earlier) => scanForCopies(index, extent, earlier),
  );
  return [...scans].map(([file, { traces }]) => ({ file, traces, inConversation: true }));
}

/** The first sighting of each input of the index. */
export function searchPlaces(agent: Agent, index: Index, places: SearchPlace[]): Map<string, Sighting> {
  const files = places.flatMap((place) =>
    place === 'conversations'
      ? traceConversations(agent, index)
      : traceFiles(place, agent, index, listPlaceFiles(agent, place)),
  );
  const sightings = new Map<string, Sighting>();
  for (const { file, traces, inConversation } of files) {
    for (const [input, line] of toCopies(index, traces))
      if (!sightings.has(input)) sightings.set(input, { file, line, inConversation });
  }
  return sightings;
}
