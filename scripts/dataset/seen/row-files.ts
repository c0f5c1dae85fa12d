// A row's file is seen by its content, under any name. A list of the names shows nothing.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, PRACTICE } from '../../workspace/agent.ts';
import { errorCode } from '../../workspace/failure.ts';
import type { Examples } from '../examples.ts';
import { computeFileId } from '../files/identity.ts';
import { FILE_ID, type RowFiles, type StoredFile } from '../files/types.ts';
import { readCell } from '../groups.ts';
import { scanFiles } from './cache.ts';
import { indexInputs } from './copies.ts';
import { type OpenedScan, scanForOpenedFiles } from './opened-files.ts';
import { listPlaceFiles, type SearchPlace, type Sighting, searchPlaces } from './search.ts';
import { expandPath } from './shell-paths.ts';

/** By id. */
type FilesById = Map<string, StoredFile>;
type Found = [id: string | undefined, sighting: Sighting];

const listTexts = ({ text, traces }: StoredFile): string[] => [...(text ? [text.excerpt] : []), ...traces];
const collectSizes = (files: FilesById): Set<number> => new Set([...files.values()].map(({ facts }) => facts.size));

function* findByText(agent: Agent, wanted: FilesById, practice: FilesById, places: SearchPlace[]): Generator<Found> {
  const texts = [...wanted.values()].flatMap(listTexts);
  if (texts.length === 0) return;
  const sightings = searchPlaces(agent, indexInputs(texts, [...practice.values()].flatMap(listTexts)), places);
  for (const [id, file] of wanted)
    for (const sighting of listTexts(file).flatMap((text) => sightings.get(text) ?? [])) yield [id, sighting];
}

/** Only a file of a wanted size is read. A path from a conversation may be anything by now. */
function identifyPath(path: string, sizes: Set<number>): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && sizes.has(stats.size) ? computeFileId(readFileSync(path)) : undefined;
  } catch (error) {
    if (errorCode(error)) return undefined;
    throw error;
  }
}

function* findOpened(agent: Agent, wanted: FilesById, practice: FilesById): Generator<Found> {
  const sizes = collectSizes(wanted);
  const practiceSizes = collectSizes(practice);
  const files = listPlaceFiles(agent, 'conversations');
  const tried = new Set<string>();
  for (const [file, { opened }] of scanFiles<OpenedScan>(
    ['opened', agent.workspace, agent.name],
    files,
    scanForOpenedFiles,
  ))
    for (const { line, id, size, path } of opened) {
      const sighting = { file, line, inConversation: true };
      yield [id, sighting];
      if (path !== undefined && !tried.has(path)) {
        tried.add(path);
        for (const match of expandPath(path)) yield [identifyPath(match, sizes), sighting];
      }
      // The builder may read practice files, so a size that one of them has says nothing.
      if (size === undefined || !sizes.has(size) || practiceSizes.has(size)) continue;
      for (const [other, stored] of wanted) if (stored.facts.size === size) yield [other, sighting];
    }
}

function* findByBytes(agent: Agent, wanted: FilesById, practice: FilesById, place: SearchPlace): Generator<Found> {
  if (place === 'conversations') return yield* findOpened(agent, wanted, practice);
  const sizes = collectSizes(wanted);
  for (const file of listPlaceFiles(agent, place))
    yield [identifyPath(file, sizes), { file, line: 1, inConversation: false }];
  // Another row of the same file is practice.
  if (place === 'files')
    for (const id of practice.keys()) yield [id, { file: join(agent.dir, PRACTICE), line: 1, inConversation: false }];
}

/** The first sighting of each input's file. An input holds the id, beside any other input columns. */
export function searchForFiles(
  agent: Agent,
  inputs: string[],
  examples: Pick<Examples, 'practice'> & { files: RowFiles },
  places: SearchPlace[],
): Map<string, Sighting> {
  const stored = new Map(Object.entries(examples.files.stored));
  const select = (ids: string[]): FilesById =>
    new Map(ids.flatMap((id) => (stored.has(id) ? [[id, stored.get(id) as StoredFile]] : [])));
  const listIds = (input: string): string[] => input.match(/id-[0-9a-f]{20}/g) ?? [];
  const wanted = select(inputs.flatMap(listIds));
  const practice = select(examples.practice.map((row) => readCell(row, FILE_ID)));
  const found = [
    ...findByText(agent, wanted, practice, places),
    ...places.flatMap((place) => [...findByBytes(agent, wanted, practice, place)]),
  ];
  const first = new Map(found.reverse());
  return new Map(
    inputs.flatMap((input) =>
      listIds(input).flatMap((id) => (first.has(id) ? [[input, first.get(id) as Sighting]] : [])),
    ),
  );
}
