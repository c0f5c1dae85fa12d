// Takes what a set-up made out of its folder, and puts a copy in another.
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { run } from '../../backends/process.ts';
import { readEntry } from '../../evals/store/blobs.ts';
import { type Changes, mergeLayers, type Tree } from '../../evals/tree.ts';
import { errorCode, Failure } from '../../workspace/failure.ts';
import { readRange } from '../../workspace/files.ts';
import { hash } from '../../workspace/hash.ts';
import { foldersUpFrom, resolveWritePath } from '../../workspace/paths.ts';
import { collectChanges } from '../folder.ts';
import { type PackageRelease, readInstalledRelease } from './releases.ts';

const COPY_TIMEOUT_MS = 3_600_000;
const SNIFFED_BYTES = 8000;
const BLOCK_BYTES = 4096;
/** setuptools lists the project's files here, which would show an earlier commit the names of later ones. */
const SOURCE_LIST = /\.egg-info\/SOURCES\.txt$/;

export interface SetupOutput {
  /** What it did outside the folders that it made. */
  changes: Changes;
  /** The random part of the path at which it ran. */
  place: string;
  /** The text files and links that name that path: shebangs, `.pth` files, editable finders and their kind. */
  anchored: string[];
  releases: PackageRelease[];
  bytes: number;
}

/** A folder after the set-up's output was added. */
export interface Installed {
  tree: Tree;
  /** The rest of the output, in which nobody looks for the agent's changes. */
  untracked: Set<string>;
}

const namePlace = (cwd: string): string => basename(dirname(cwd));

/** `cp` keeps links, modes and times, and is several times faster than Node's own. */
async function copyInto(dir: string, sources: string[]): Promise<void> {
  if (sources.length === 0) return;
  const { code, stderr } = await run(['cp', '-a', ...sources, dir], { cwd: dir, timeoutMs: COPY_TIMEOUT_MS });
  if (code !== 0) throw new Failure('unfinished', `The set-up's files could not be copied: ${stderr.trim()}`);
}

async function move(from: string, to: string): Promise<void> {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    await copyInto(dirname(to), [from]);
  }
}

/** The outermost folders that the start did not have. An empty one is left for the agent to fill. */
function listNewFolders(cwd: string, start: Tree): string[] {
  const known = new Set(Object.keys(start).flatMap(foldersUpFrom));
  const search = (under: string): string[] =>
    readdirSync(join(cwd, under), { withFileTypes: true }).flatMap((entry) => {
      const path = join(under, entry.name);
      if (!entry.isDirectory() || path === '.git') return [];
      if (known.has(path)) return search(path);
      return readdirSync(join(cwd, path)).length > 0 ? [path] : [];
    });
  return search('');
}

/** Paths in a binary file cannot change their length. Python corrects those in its bytecode as it loads it. */
function survey(dir: string, place: string): Pick<SetupOutput, 'anchored' | 'releases' | 'bytes'> {
  const found = { anchored: [] as string[], releases: [] as PackageRelease[], bytes: 0 };
  const visit = (path: string): void => {
    const file = join(dir, path);
    const stats = lstatSync(file);
    found.bytes += Math.max(stats.size, BLOCK_BYTES);
    if (stats.isDirectory()) {
      // Otherwise no copy of it could be removed.
      if ((stats.mode & 0o700) !== 0o700) chmodSync(file, stats.mode | 0o700);
      for (const name of readdirSync(file)) visit(join(path, name));
    } else if (stats.isSymbolicLink()) {
      if (readlinkSync(file).includes(place)) found.anchored.push(path);
    } else if (!stats.isFile() || SOURCE_LIST.test(path)) rmSync(file);
    else if (stats.size <= SNIFFED_BYTES || !readRange(file, 0, SNIFFED_BYTES).includes(0)) {
      found.releases.push(...readInstalledRelease(file));
      const content = readFileSync(file);
      if (content.includes(place) && !content.includes(0)) found.anchored.push(path);
    }
  };
  visit('');
  return found;
}

/** Moves the output from `cwd` to the new folder `dir`. What it did to `.git` belongs to one commit, and is dropped. */
export async function takeOutput(cwd: string, start: Tree, dir: string): Promise<SetupOutput> {
  const folders = listNewFolders(cwd, start);
  const found = Object.entries(collectChanges(cwd, start, { save: hash }, new Set(folders)));
  const changes = found.filter(([path]) => !path.startsWith('.git/'));
  mkdirSync(dir);
  for (const path of [...folders, ...changes.flatMap(([path, entry]) => (entry ? path : []))])
    await move(join(cwd, path), join(dir, path));
  const place = namePlace(cwd);
  return { changes: Object.fromEntries(changes), place, ...survey(dir, place) };
}

/** Copies whatever `cwd` lacks, never through a link, and lists it. */
async function copyMissing(from: string, cwd: string, under = ''): Promise<string[]> {
  const missing: string[] = [];
  const deeper: string[] = [];
  for (const entry of readdirSync(join(from, under), { withFileTypes: true })) {
    const path = join(under, entry.name);
    const present = lstatSync(join(cwd, path), { throwIfNoEntry: false });
    if (!present) missing.push(path);
    else if (present.isDirectory() && entry.isDirectory()) deeper.push(...(await copyMissing(from, cwd, path)));
  }
  await copyInto(
    join(cwd, under),
    missing.map((path) => join(from, path)),
  );
  return [...missing, ...deeper];
}

function relocate(file: string, from: string, to: string): void {
  const stats = lstatSync(file);
  const text = stats.isSymbolicLink() ? readlinkSync(file) : readFileSync(file, 'latin1');
  rmSync(file);
  if (stats.isSymbolicLink()) symlinkSync(text.replaceAll(from, to), file);
  else {
    writeFileSync(file, text.replaceAll(from, to), 'latin1');
    chmodSync(file, stats.mode);
  }
}

/**
 * Adds a copy of the output in `dir` to `cwd`, which holds `tree`. Where that differs from `start`, on which the
 * set-up ran, the tree's file stays.
 */
export async function installOutput(
  { changes, place, anchored }: SetupOutput,
  dir: string,
  { cwd, tree, start }: { cwd: string; tree: Tree; start: Tree },
): Promise<Installed> {
  const isUntouched = (path: string): boolean =>
    tree[path]?.hash === start[path]?.hash && tree[path]?.kind === start[path]?.kind;
  const isBelowLink = (path: string): boolean =>
    resolveWritePath(dirname(join(cwd, path))) !== dirname(join(cwd, path));
  const applied: Changes = Object.fromEntries(
    Object.entries(changes).filter(([path]) => isUntouched(path) && !isBelowLink(path)),
  );
  for (const path of Object.keys(applied))
    if (tree[path] && tree[path].kind !== 'folder') rmSync(join(cwd, path), { force: true });
  const copied = new Set(await copyMissing(dir, cwd));
  const isCopied = (path: string): boolean => foldersUpFrom(path).some((folder) => copied.has(folder));

  const moved = anchored.filter(isCopied);
  for (const path of moved) relocate(join(cwd, path), place, namePlace(cwd));
  for (const path of moved) if (applied[path]) applied[path] = readEntry(join(cwd, path)).entry;
  // The agent removed these, and its change stands.
  for (const path of Object.keys(changes))
    if (start[path] && !tree[path] && copied.has(path)) rmSync(join(cwd, path), { recursive: true });
  return { tree: mergeLayers([tree, applied]), untracked: new Set([...copied].filter((path) => !applied[path])) };
}
