import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileContent } from '../formats/source.ts';
import type { Agent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, listFiles, writeAtomic } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import { programPath } from '../workspace/records.ts';

export interface Entry {
  hash: string;
  kind: 'file' | 'executable' | 'link';
}

/** A folder's files, by path. */
export type Tree = Record<string, Entry>;

/** What a turn did to a tree. `null` is a removal. */
export type Changes = Record<string, Entry | null>;

export function applyChanges(tree: Tree, changes: Changes): Tree {
  return Object.fromEntries(Object.entries({ ...tree, ...changes }).filter(([, entry]) => entry)) as Tree;
}

function readEntry(file: string): { entry: Entry; content: Buffer } {
  const stats = lstatSync(file);
  const content = stats.isSymbolicLink() ? readlinkSync(file, 'buffer') : readFileSync(file);
  const kind = stats.isSymbolicLink() ? 'link' : stats.mode & 0o100 ? 'executable' : 'file';
  return { entry: { hash: hash(content), kind }, content };
}

/**
 * File contents by hash. What a trial writes is kept on disk, so that its folder can be rebuilt as it stood after
 * any turn, and a changed check can be graded without running the agent again.
 */
export class Contents {
  /** A buffer, or the path of a fixture file. */
  private readonly known = new Map<string, Buffer | string>();

  constructor(private readonly agent: Agent) {}

  addFile(file: string): Entry {
    const { entry } = readEntry(file);
    this.known.set(entry.hash, file);
    return entry;
  }

  addAll(files: FileContent[]): Tree {
    const tree: Tree = {};
    for (const { path, content, executable } of files) {
      const digest = hash(content);
      this.known.set(digest, content);
      tree[path] = { hash: digest, kind: executable ? 'executable' : 'file' };
    }
    return tree;
  }

  /** Whether the stored copies of these changes are still whole. */
  holds(changes: Changes): boolean {
    return Object.values(changes).every((entry) => !entry || hashFile(this.blob(entry)) === entry.hash);
  }

  read(entry: Entry): Buffer {
    const known = this.known.get(entry.hash) ?? this.blob(entry);
    const content = typeof known === 'string' ? ifPresent(() => readFileSync(known)) : known;
    if (content) return content;
    throw new Failure('unfinished', `${known} went missing during the run. Run it again.`);
  }

  layOut(tree: Tree, dir: string): void {
    for (const [path, entry] of Object.entries(tree)) {
      const file = join(dir, path);
      const known = this.known.get(entry.hash);
      mkdirSync(dirname(file), { recursive: true });
      if (entry.kind === 'link') {
        symlinkSync(this.read(entry), file);
        continue;
      }
      if (typeof known === 'string') copyFileSync(known, file, constants.COPYFILE_FICLONE);
      else writeFileSync(file, this.read(entry));
      chmodSync(file, entry.kind === 'executable' ? 0o755 : 0o644);
    }
  }

  /** Compares a folder with the tree that it was, and stores what is new. */
  collect(dir: string, before: Tree): Changes {
    const paths = new Set(listFiles(dir));
    const removed = Object.keys(before).filter(
      (path) => !paths.has(path) && !ifPresent(() => lstatSync(join(dir, path)))?.isFile(),
    );
    const changes: Changes = Object.fromEntries(removed.map((path) => [path, null]));
    for (const path of paths) {
      const { entry, content } = readEntry(join(dir, path));
      if (entry.hash === before[path]?.hash && entry.kind === before[path].kind) continue;
      writeAtomic(this.blob(entry), content);
      changes[path] = entry;
    }
    return changes;
  }

  private blob(entry: Entry): string {
    return programPath(this.agent, 'blobs', entry.hash);
  }
}
