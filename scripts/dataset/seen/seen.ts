// A held-out row that the agent's builder may have read says nothing about new work.
import type { Agent } from '../../workspace/agent.ts';
import { type Examples, readExamples } from '../examples.ts';
import { type CommitSightings, searchForCommits } from './commits.ts';
import { isLargeBinary } from './pieces.ts';
import { listAgentFiles } from './places.ts';
import { searchForFiles } from './row-files.ts';
import { indexRows } from './row-index.ts';
import { listSkippedFiles, type SearchPlace, type Sighting, searchPlaces } from './search.ts';

function search(
  agent: Agent,
  inputs: string[],
  examples: Examples | undefined,
  places: SearchPlace[],
): CommitSightings {
  if (examples?.history) return searchForCommits(agent, inputs, examples, places);
  if (examples?.files)
    return { seen: searchForFiles(agent, inputs, { ...examples, files: examples.files }, places), laterFiles: [] };
  const { index, byInput } = indexRows(inputs, examples);
  return { seen: byInput(searchPlaces(agent, index, places)), laterFiles: [] };
}

/** The first sighting of each input that stands in the agent's own files. A caller that has the rows passes them in. */
export function findPastedInputs(
  agent: Agent,
  inputs: string[],
  examples = readExamples(agent).value,
): Map<string, Sighting> {
  return search(agent, inputs, examples, ['files']).seen;
}

/** The same, and then in the conversations that worked on the agent. */
export function findSightings(agent: Agent, inputs: string[], examples?: Examples): CommitSightings {
  return search(agent, inputs, examples, ['files', 'conversations']);
}

export function findSeenInputs(
  agent: Agent,
  inputs: string[],
  examples = readExamples(agent).value,
): Map<string, Sighting> {
  return findSightings(agent, inputs, examples).seen;
}

/** The inputs that a trial could have looked up in the files that it is given. */
export function findExposedInputs(agent: Agent, inputs: string[], examples: Examples): Set<string> {
  return new Set(inputs.length > 0 ? search(agent, inputs, examples, ['trial files']).seen.keys() : []);
}

/** The agent's large binary files that no search looks into. */
export function listUnsearchedFiles(agent: Agent): string[] {
  return listSkippedFiles(agent, listAgentFiles(agent).filter(isLargeBinary));
}
