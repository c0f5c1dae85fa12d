// Hashes of files that are the same in every checkout of a commit, whatever line ends git gave it.
import { existsSync, lstatSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, BRIEF, listEvalFiles, listLentFiles, listUsedAgents, sourceFiles } from './agent.ts';
import { ifPresent, readBlocks, splitBlocks } from './files.ts';
import { hash, hashBlocks } from './hash.ts';
import { foldersUpFrom, isInside, resolveWritePath } from './paths.ts';

/** By `/` path. */
export type Hashes = Record<string, string>;

export interface FileDifference {
  path: string;
  change: 'edited' | 'removed' | 'added';
}

const EXECUTABLE = ' executable';

/** A worktree's `.git` is a file. A `.git` folder without a HEAD is none of git's: sandboxes leave such placeholders. */
export function isRepositoryRoot(folder: string): boolean {
  const git = join(folder, '.git');
  return existsSync(join(git, 'HEAD')) || Boolean(ifPresent(() => statSync(git))?.isFile());
}

export function findRepository(workspace: string): string | undefined {
  return foldersUpFrom(resolveWritePath(workspace)).find(isRepositoryRoot);
}

/** Whether a clone brings this path along with the workspace. */
export function isInCheckout(workspace: string, path: string): boolean {
  return isInside(findRepository(workspace) ?? resolveWritePath(workspace), resolveWritePath(path));
}

function* foldLineEnds(blocks: Iterable<Buffer>): Generator<Buffer> {
  // A CR at the end of a block may be the first half of a CRLF.
  let pending = '';
  for (const block of blocks) {
    const text = (pending + block.toString('latin1')).replaceAll('\r\n', '\n');
    pending = text.endsWith('\r') ? '\r' : '';
    yield Buffer.from(text.slice(0, text.length - pending.length), 'latin1');
  }
  yield Buffer.from(pending);
}

/** As for git, content with a NUL is not text. */
function isTextWithCr(blocks: Iterable<Buffer>): boolean {
  let hasCr = false;
  for (const block of blocks) {
    if (block.includes(0)) return false;
    hasCr ||= block.includes('\r');
  }
  return hasCr;
}

function hashContent(read: () => Iterable<Buffer>, executable: boolean): string {
  return hashBlocks(isTextWithCr(read()) ? foldLineEnds(read()) : read()) + (executable ? EXECUTABLE : '');
}

export function hashPortably(content: Buffer, executable = false): string {
  return hashContent(() => splitBlocks(content), executable);
}

export function hashCheckedOut(file: string): string | undefined {
  const stats = ifPresent(() => lstatSync(file));
  if (stats?.isSymbolicLink()) return `${hash(readlinkSync(file))} link`;
  return stats && (stats.isFile() ? hashContent(() => readBlocks(file), (stats.mode & 0o100) > 0) : 'not a file');
}

export function hashFiles(root: string, paths: string[]): Hashes {
  const hashes = paths.map((path) => [path, hashCheckedOut(join(root, path))]);
  return Object.fromEntries(hashes.filter(([, digest]) => digest));
}

/** Everything that a verdict speaks for. The files of an agent that it uses are under `../NAME/`. */
export function hashAgentFiles(agent: Agent): Hashes {
  const used = listUsedAgents(agent).flatMap((one) =>
    Object.entries(hashFiles(one.dir, listLentFiles(one))).map(([path, digest]) => [`../${one.name}/${path}`, digest]),
  );
  return {
    ...hashFiles(agent.dir, [BRIEF, ...sourceFiles(agent), ...listEvalFiles(agent)]),
    ...Object.fromEntries(used),
  };
}

/** Windows has no executable bit. */
export function isSameFile(recorded: string, present: string | undefined): boolean {
  return present === (process.platform === 'win32' ? recorded.replace(EXECUTABLE, '') : recorded);
}

export function listDifferences(recorded: Hashes, present: Hashes): FileDifference[] {
  return Object.keys({ ...recorded, ...present }).flatMap((path): FileDifference[] => {
    if (!Object.hasOwn(recorded, path)) return [{ path, change: 'added' }];
    if (!Object.hasOwn(present, path)) return [{ path, change: 'removed' }];
    return isSameFile(recorded[path] ?? '', present[path]) ? [] : [{ path, change: 'edited' }];
  });
}
