// Finds the held-out rows in a repository's files and history. A commit never changes, so each is searched once.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Examples } from '../dataset/examples.ts';
import { BATCH_BYTES, batchBySize } from '../dataset/seen/batches.ts';
import { type FileText, listFileTexts, listTexts } from '../dataset/seen/file-texts.ts';
import { RowFinder } from '../dataset/seen/row-finder.ts';
import { buildGitEnvironment, queryGit, readBlobs, type Snapshot } from '../formats/git.ts';
import type { Agent } from '../workspace/agent.ts';
import { errorCode, Failure } from '../workspace/failure.ts';
import { hashValue } from '../workspace/hash.ts';
import { readVerified, writeRecord } from '../workspace/records.ts';
import { array, object, string } from '../workspace/shape.ts';

/** Raise it when the search would find something else, so that stored results are dropped. */
const SEARCH_VERSION = 2;
const RESULT = object<{ key: string; found: string[] }>({ key: string, found: array(string) });

function holdsRows(finder: RowFinder, texts: Iterable<FileText>): boolean {
  for (const { text } of texts) if (finder.holdsRows(text)) return true;
  return false;
}

/** A synchronous call holds all of git's output in memory, so a large blob goes through a temporary file. */
function* listLargeBlobTexts(dir: string, id: string, size: number): Generator<FileText> {
  const folder = mkdtempSync(join(tmpdir(), 'agentspawn-blob-'));
  const output = openSync(join(folder, id), 'w');
  try {
    const env = buildGitEnvironment(dir);
    const { status } = spawnSync('git', ['-C', dir, 'cat-file', 'blob', id], {
      env,
      stdio: ['ignore', output, 'ignore'],
    });
    if (status !== 0)
      throw new Failure(
        'unfinished',
        `The object ${id} of ${dir} could not be copied to ${folder}. Free some space there.`,
      );
    yield* listFileTexts(join(folder, id), size);
  } finally {
    closeSync(output);
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Leaves out the objects that are folders or submodules. */
function listBlobs(dir: string, objects: string[]): { id: string; size: number }[] {
  const listing = queryGit(dir, ['cat-file', '--batch-check'], objects.map((id) => `${id}\n`).join(''));
  if (!listing) throw new Failure('unfinished', `The files of ${dir} cannot be listed. Run \`git fsck\` there.`);
  return [...String(listing).matchAll(/^(\w+) blob (\d+)$/gm)].map(([, id = '', size]) => ({ id, size: Number(size) }));
}

/** The paths of the blobs that hold rows. `objects` has the id of each path. */
function searchBlobs(dir: string, objects: [path: string, id: string][], finder: RowFinder): string[] {
  const blobs = listBlobs(dir, [...new Set(objects.map(([, id]) => id))]);
  const found = batchBySize(blobs).flatMap((batch) => {
    const ids = batch.map(({ id }) => id);
    const size = batch[0]?.size ?? 0;
    if (size > BATCH_BYTES) return ids.filter((id) => holdsRows(finder, listLargeBlobTexts(dir, id, size)));
    const contents = readBlobs(dir, ids);
    return ids.filter((_, at) => holdsRows(finder, listTexts(contents[at] as Buffer)));
  });
  const ids = new Set(found);
  return [...new Set(objects.filter(([, id]) => ids.has(id)).map(([path]) => path))];
}

/** The record is signed, so editing it hides nothing. */
function searchOnce(agent: Agent, name: string, facts: unknown[], search: () => string[]): string[] {
  const key = hashValue([SEARCH_VERSION, ...facts]);
  const stored = readVerified(agent, name, RESULT);
  if (stored?.key === key) return stored.found;
  const found = search();
  try {
    writeRecord(agent, name, { key, found });
  } catch (cause) {
    // Where nothing can be written, lint still works, only more slowly.
    if (!errorCode(cause)) throw cause;
  }
  return found;
}

/** The files of the commit that hold held-out rows. */
export function searchCommit(agent: Agent, { dir, commit, files }: Snapshot, examples: Examples): string[] {
  const finder = new RowFinder(examples);
  const objects = [...files].map(([path, { id }]): [string, string] => [path, id]);
  return searchOnce(agent, 'rows-in-commit', [commit, finder.hash()], () => searchBlobs(dir, objects, finder));
}

/** The same for all that a trial's clone has: earlier versions, removed files and the commits' messages. */
export function searchHistory(agent: Agent, repository: Snapshot, examples: Examples): string[] {
  const { dir, commit, files } = repository;
  const finder = new RowFinder(examples);
  return searchOnce(agent, 'rows-in-history', [commit, finder.hash()], () => {
    const listing = queryGit(dir, ['rev-list', '--objects', commit, '--']);
    const messages = queryGit(dir, ['rev-list', '--format=%B', commit, '--']);
    if (!listing || !messages)
      throw new Failure('unfinished', `The history of ${dir} cannot be read. Run \`git fsck\` there.`);
    const present = new Set([...files.values()].map(({ id }) => id));
    const older = [...String(listing).matchAll(/^(\w+) (.+)$/gm)]
      .map(([, id = '', path = '']): [string, string] => [path, id])
      .filter(([, id]) => !present.has(id));
    const paths = new Set([...searchCommit(agent, repository, examples), ...searchBlobs(dir, older, finder)]);
    return [...paths, ...(holdsRows(finder, listTexts(messages)) ? ['a commit message'] : [])];
  });
}
