// Finds the held-out rows in a repository's files and history. A commit never changes, so each is searched once.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Examples } from '../dataset/examples.ts';
import { BATCH_BYTES, batchBySize } from '../dataset/seen/batches.ts';
import { type FileText, listFileTexts, listTexts } from '../dataset/seen/file-texts.ts';
import { isLargeBinary } from '../dataset/seen/pieces.ts';
import { RowFinder } from '../dataset/seen/row-finder.ts';
import { type FileFinding, type Place, warning } from '../formats/finding.ts';
import { buildGitEnvironment, readBlobs, readGit, type Snapshot } from '../formats/git.ts';
import type { Agent } from '../workspace/agent.ts';
import { errorCode, Failure } from '../workspace/failure.ts';
import { hashValue } from '../workspace/hash.ts';
import { readVerified, writeRecord } from '../workspace/records.ts';
import { array, object, string } from '../workspace/shape.ts';
import { clip } from '../workspace/text.ts';
import type { CommitReader } from './commits.ts';

/** Raise it when the search would find something else, so that stored results are dropped. */
const SEARCH_VERSION = 3;
/** The most that the source or a fixture may have. A binary file past it would take minutes to search. */
const MAX_BINARY_MB = 200;

/** Paths in the repository. */
export interface RowSearch {
  found: string[];
  unsearched: string[];
}

const RESULT = object<RowSearch & { key: string }>({ key: string, found: array(string), unsearched: array(string) });

function holdsRows(finder: RowFinder, texts: Iterable<FileText>): boolean {
  for (const { text } of texts) if (finder.holdsRows(text)) return true;
  return false;
}

/** A synchronous call holds all of git's output in memory, so a large blob goes through a temporary file. */
function searchLargeBlob(dir: string, id: string, size: number, finder: RowFinder): keyof RowSearch | undefined {
  const folder = mkdtempSync(join(tmpdir(), 'agentspawn-blob-'));
  const output = openSync(join(folder, id), 'w');
  try {
    const env = buildGitEnvironment(dir);
    const { status, stderr } = spawnSync('git', ['-C', dir, 'cat-file', 'blob', id], {
      env,
      stdio: ['ignore', output, 'pipe'],
    });
    if (status !== 0)
      throw new Failure(
        'unfinished',
        `The object ${id} of ${dir} could not be copied to ${folder}. Check that there is space. git said: ${String(stderr).trim()}`,
      );
    if (size > MAX_BINARY_MB * 2 ** 20 && isLargeBinary(join(folder, id))) return 'unsearched';
    return holdsRows(finder, listFileTexts(join(folder, id), size)) ? 'found' : undefined;
  } finally {
    closeSync(output);
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Leaves out the objects that are folders or submodules. */
function listBlobs(dir: string, objects: string[]): { id: string; size: number }[] {
  const listing = readGit(dir, ['cat-file', '--batch-check'], objects.map((id) => `${id}\n`).join(''));
  return [...String(listing).matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = '', size]) => ({ id, size: Number(size) }));
}

/** `objects` has the id of each path. */
function searchBlobs(dir: string, objects: [path: string, id: string][], finder: RowFinder): RowSearch {
  const outcomes = new Map<string, keyof RowSearch | undefined>();
  for (const batch of batchBySize(listBlobs(dir, [...new Set(objects.map(([, id]) => id))]))) {
    const [first] = batch;
    if (first && first.size > BATCH_BYTES) outcomes.set(first.id, searchLargeBlob(dir, first.id, first.size, finder));
    else {
      const ids = batch.map(({ id }) => id);
      for (const [at, content] of readBlobs(dir, ids).entries())
        if (holdsRows(finder, listTexts(content))) outcomes.set(ids[at] as string, 'found');
    }
  }
  const listPaths = (outcome: keyof RowSearch): string[] => [
    ...new Set(objects.filter(([, id]) => outcomes.get(id) === outcome).map(([path]) => path)),
  ];
  return { found: listPaths('found'), unsearched: listPaths('unsearched') };
}

export function warnOfUnsearched(place: Place, paths: string[]): FileFinding[] {
  const message = `Binary files of over ${MAX_BINARY_MB} MB are not searched for held-out rows, and a trial can read these: ${clip(paths.join(', '), 200)}. If one may hold any, name a commit from before it was added.`;
  return paths.length > 0 ? [warning(place, 'not-searched', message)] : [];
}

/** The record is signed, so editing it hides nothing. */
function searchOnce(agent: Agent, name: string, facts: unknown[], search: () => RowSearch): RowSearch {
  const key = hashValue([SEARCH_VERSION, ...facts]);
  const stored = readVerified(agent, name, RESULT);
  if (stored?.key === key) return stored;
  const result = search();
  try {
    writeRecord(agent, name, { key, ...result });
  } catch (cause) {
    // Where nothing can be written, lint still works, only more slowly.
    if (!errorCode(cause)) throw cause;
  }
  return result;
}

type Searched = Snapshot & { commits: CommitReader };

const NOTHING: RowSearch = { found: [], unsearched: [] };

/** Each version of each path, once. */
function listObjects({ commit, files, commits }: Searched, ids: string[]): [path: string, id: string][] {
  const objects = new Map<string, [string, string]>();
  for (const other of ids)
    for (const [path, { id }] of other === commit ? files : (commits.find(other)?.listFiles() ?? []))
      objects.set(`${id} ${path}`, [path, id]);
  return [...objects.values()];
}

/** The files of these commits that hold held-out rows. */
export function searchCommits(agent: Agent, repository: Searched, ids: string[], examples: Examples): RowSearch {
  if (ids.length === 0) return NOTHING;
  const finder = new RowFinder(examples);
  return searchOnce(agent, 'rows-in-commit', [...ids, finder.hash()], () =>
    searchBlobs(repository.dir, listObjects(repository, ids), finder),
  );
}

/** The same for all that a trial's clone has: earlier versions, removed files and the commits' messages. */
export function searchHistory(agent: Agent, repository: Searched, ids: string[], examples: Examples): RowSearch {
  if (ids.length === 0) return NOTHING;
  const { dir } = repository;
  const finder = new RowFinder(examples);
  return searchOnce(agent, 'rows-in-history', [...ids, finder.hash()], () => {
    const tips = `${ids.join('\n')}\n`;
    const listing = readGit(dir, ['rev-list', '--objects', '--stdin'], tips);
    const messages = readGit(dir, ['rev-list', '--format=%B', '--stdin'], tips);
    const present = new Set(listObjects(repository, ids).map(([, id]) => id));
    const older = [...String(listing).matchAll(/^(\w+) (.+)$/gm)]
      .map(([, id = '', path = '']): [string, string] => [path, id])
      .filter(([, id]) => !present.has(id));
    const inOlder = searchBlobs(dir, older, finder);
    const paths = new Set([...searchCommits(agent, repository, ids, examples).found, ...inOlder.found]);
    const found = [...paths, ...(holdsRows(finder, listTexts(messages)) ? ['a commit message'] : [])];
    // The commits' own unsearched files are reported when they are loaded.
    return { found, unsearched: inOlder.unsearched };
  });
}
