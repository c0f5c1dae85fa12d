// Which of a start's files a set-up read. Its output serves another start only if those are the same there, so it
// cannot carry one commit's code to another.
import { constants, copyFileSync, lstatSync, lutimesSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SetupSpec } from '../../evals/run/executor.ts';
import type { BlobStore } from '../../evals/store/blobs.ts';
import type { Checkout } from '../../evals/types.ts';
import { ifPresent } from '../../workspace/files.ts';
import { hashValue } from '../../workspace/hash.ts';
import { hashNpmFiles, isEditableInstall } from './dependencies.ts';

/**
 * A hash by path. `DIR/` stands for the names in a folder, `./FILE` for every byte of a file, `.git` for the commit,
 * and `*` for the whole start.
 */
export type Inputs = Record<string, string>;

export const WHOLE_START = '*';
const COMMIT = '.git';
/** The usual mount option, `relatime`, notes a read only if the access time is old. In seconds. */
const LONG_AGO = 1000;

function isInnerModule(path: string): boolean {
  return /\.(pyi?|md|rst|txt)$/.test(path) && !/^((src|lib)\/)?[^/]+$|\/__init__\.py$/.test(path);
}

/** The files that a set-up runs on, as they are compared with another's. */
export class StartFiles {
  private readonly npmFiles: Record<string, string>;

  constructor(
    readonly setup: SetupSpec,
    readonly repository: Checkout | undefined,
    blobs: BlobStore,
  ) {
    this.npmFiles = hashNpmFiles(setup, blobs);
  }

  /** Files that the set-up wrote among the project's, such as a lockfile, can repeat any part of npm's files. */
  describe(paths: string[], written: string[] = []): Inputs {
    const exact = written.length > 0 ? [...written, ...Object.keys(this.npmFiles)] : [];
    const inputs = [...paths, ...exact.map((path) => `./${path}`)];
    return Object.fromEntries(inputs.map((path) => [path, this.hash(path)]));
  }

  matches(inputs: Inputs): boolean {
    return Object.entries(inputs).every(([path, digest]) => this.hash(path) === digest);
  }

  private hash(path: string): string {
    const { tree } = this.setup;
    if (path === WHOLE_START) return hashValue([this.repository?.commit, tree]);
    if (path === COMMIT) return this.repository?.commit ?? '';
    if (path.endsWith('/')) return hashValue(this.listNames(path === '/' ? '' : path));
    const entry = tree[path.replace(/^\.\//, '')];
    return this.npmFiles[path] ?? (entry ? `${entry.kind} ${entry.hash}` : '');
  }

  /** An editable install lists folders to find packages, so a new module or test inside one changes nothing. */
  private listNames(prefix: string): unknown[] {
    const isEditable = isEditableInstall(this.setup);
    const below = Object.keys(this.setup.tree).filter(
      (path) => path.startsWith(prefix) && !(isEditable && isInnerModule(path)),
    );
    return [...new Set(below.map((path) => path.slice(prefix.length).split('/')[0]))].sort();
  }
}

function markUnread(file: string): void {
  lutimesSync(file, LONG_AGO, lstatSync(file).mtime);
}

/** A mount with `noatime` notes no reads, and a file system that can clone a file may not note that. */
export function canTraceReads(dir: string): boolean {
  const file = join(dir, 'probe');
  const reads = [() => readFileSync(file), () => copyFileSync(file, `${file}-copy`, constants.COPYFILE_FICLONE)];
  writeFileSync(file, 'probe');
  return reads.every((read) => {
    markUnread(file);
    read();
    return lstatSync(file).atimeMs !== LONG_AGO * 1000;
  });
}

/**
 * Marks all of `dir` as unread. The result lists what was read since, or linked, moved or changed, as keys of
 * `Inputs`. Call it before anything else looks at the folder.
 */
export function traceReads(dir: string, { setup: { tree }, repository }: StartFiles): () => string[] {
  const marked: { path: string; isFolder: boolean; ctimeMs: number }[] = [];
  const mark = (path: string, isFolder: boolean): void => {
    const file = join(dir, path);
    for (const entry of isFolder ? readdirSync(file, { withFileTypes: true }) : [])
      mark(join(path, entry.name), entry.isDirectory());
    markUnread(file);
    marked.push({ path, isFolder, ctimeMs: lstatSync(file).ctimeMs });
  };
  mark('', true);

  const wasUsed = ({ path, isFolder, ctimeMs }: (typeof marked)[number]): boolean => {
    const stats = ifPresent(() => lstatSync(join(dir, path)));
    return stats?.atimeMs !== LONG_AGO * 1000 || (!isFolder && stats.ctimeMs !== ctimeMs);
  };
  const toInput = ({ path, isFolder }: (typeof marked)[number]): string => {
    if (!isFolder && tree[path]) return path;
    if (repository && `${path}/`.startsWith('.git/')) return COMMIT;
    // A file that the tree does not name was laid there through a link.
    return isFolder ? `${path}/` : WHOLE_START;
  };
  return () => [...new Set(marked.filter(wasUsed).map(toInput))];
}
