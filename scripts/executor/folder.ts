import { mkdirSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Backend } from '../backends/backend.ts';
import { cleanEnvironment } from '../backends/environment.ts';
import { BACKENDS } from '../backends/registry.ts';
import { createScratchFolder, listAbandonedFolders } from '../backends/scratch.ts';
import { cleanUpOnDeath } from '../backends/watchdog.ts';
import { type BlobStore, readEntry } from '../evals/store/blobs.ts';
import type { Changes, Tree } from '../evals/tree.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent } from '../workspace/files.ts';
import { isInside } from '../workspace/paths.ts';
import { isFromGit, matchesGitEntry } from './repository.ts';
import { HISTORY } from './template.ts';

export interface Folder {
  cwd: string;
  /** The CLI's own temporary files go here, so that they leave with the trial. */
  tmp: string;
  /** For a CLI that needs a home of its own to be kept from the user's configuration. */
  home: string;
  /** What the stand-in servers answer. No tool of the agent's may read it. */
  mocks: string;
}

const toFolder = (root: string): Folder => ({
  cwd: join(root, 'work'),
  tmp: join(root, 'tmp'),
  home: join(root, 'home'),
  mocks: join(root, 'mocks'),
});

/** The CLIs' records of a trial come first, since its folder is how they are found again. */
function listTraces(root: string): string[] {
  const records = Object.values(BACKENDS).flatMap((backend) => backend.recordsFolder?.(toFolder(root).cwd) ?? []);
  return [...records, root];
}

async function removeAll(paths: string[]): Promise<void> {
  for (const path of paths) await rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** What a killed run left is cleared once, and a file that will not go does not stop this run. */
let cleared: Promise<void> | undefined;

/** Makes a fresh folder outside the workspace, and removes it afterwards. */
export async function withFolder<T>(workspace: string, work: (folder: Folder) => Promise<T>): Promise<T> {
  const base = realpathSync(tmpdir());
  if (isInside(realpathSync(workspace), base)) {
    throw new Failure(
      'usage',
      `The temporary folder ${base} is inside the workspace, whose files would reach the agent. Set TMPDIR to another.`,
    );
  }
  cleared ??= removeAll(listAbandonedFolders(base).flatMap(listTraces)).catch(() => undefined);
  await cleared;
  const root = createScratchFolder(base);
  const traces = listTraces(root);
  const releases = traces.map((path) => cleanUpOnDeath({ path }));
  const folder = toFolder(root);
  try {
    for (const dir of Object.values(folder)) mkdirSync(dir);
    return await work(folder);
  } finally {
    await removeAll(traces);
    for (const release of releases) release();
  }
}

export function isolateEnvironment(backend: Backend, { tmp, home }: Folder): NodeJS.ProcessEnv {
  return { ...cleanEnvironment(tmp, backend), ...backend.isolate?.(home) };
}

/** Writes what a clone has not put there already, and never through a link. */
export function layOut(tree: Tree, dir: string, blobs: BlobStore): void {
  const isBelowLink = (path: string): boolean =>
    [...path.matchAll(/\//g)].some(({ index }) => tree[path.slice(0, index)]?.kind === 'link');
  for (const [path, entry] of Object.entries(tree)) {
    if (isFromGit(entry) || isBelowLink(path)) continue;
    const file = join(dir, path);
    mkdirSync(entry.kind === 'folder' ? file : dirname(file), { recursive: true });
    if (entry.kind === 'link') symlinkSync(blobs.read(entry), file);
    else if (entry.kind !== 'folder')
      writeFileSync(file, blobs.read(entry), { mode: entry.kind === 'executable' ? 0o755 : 0o644 });
  }
}

/** Every file, link and empty folder, whatever its name: a check must see `notes.txt~` too. */
function listLeaves(root: string, skipped: Set<string>, under = ''): string[] {
  const entries = ifPresent(() => readdirSync(join(root, under), { withFileTypes: true })) ?? [];
  const leaves = entries.flatMap((entry) => {
    const path = under ? `${under}/${entry.name}` : entry.name;
    if (entry.isDirectory() && !skipped.has(path)) return listLeaves(root, skipped, path);
    return entry.isFile() || entry.isSymbolicLink() || entry.isDirectory() ? [path] : [];
  });
  return leaves.length === 0 && under ? [under] : leaves.sort();
}

/** Compares a folder with the tree that it was, and stores the content that is new. `skipped` paths are not read. */
export function collectChanges(
  dir: string,
  before: Tree,
  blobs: Pick<BlobStore, 'save'>,
  skipped = new Set<string>(),
): Changes {
  const paths = new Set(listLeaves(dir, skipped).filter((path) => !path.startsWith(HISTORY) && !skipped.has(path)));
  const changes = new Map<string, Changes[string]>();
  for (const path of Object.keys(before)) if (!paths.has(path)) changes.set(path, null);
  for (const path of paths) {
    const { entry, content } = readEntry(join(dir, path));
    const old = before[path];
    if (old?.kind === entry.kind && (isFromGit(old) ? matchesGitEntry(old, content) : old.hash === entry.hash))
      continue;
    blobs.save(content);
    changes.set(path, entry);
  }
  return Object.fromEntries(changes);
}
