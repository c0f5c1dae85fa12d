import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import type { FileContent } from '../../formats/source.ts';
import { Failure } from '../../workspace/failure.ts';
import { ifPresent } from '../../workspace/files.ts';
import { hash, hashFileCached } from '../../workspace/hash.ts';
import type { Storage } from '../../workspace/storage.ts';
import type { Changes, Entry, Tree } from '../tree.ts';

/** A fixture of up to this size is held in memory, where an edit during the run cannot reach it. */
const MAX_HELD_BYTES = 64 * 1024 * 1024;

export function readEntry(file: string): { entry: Entry; content: Buffer } {
  const stats = lstatSync(file);
  const read = (kind: Entry['kind'], content: Buffer): ReturnType<typeof readEntry> => ({
    entry: { hash: hash(content), kind },
    content,
  });
  if (stats.isDirectory()) return read('folder', Buffer.alloc(0));
  if (stats.isSymbolicLink()) return read('link', readlinkSync(file, 'buffer'));
  return read(stats.mode & 0o100 ? 'executable' : 'file', readFileSync(file));
}

/**
 * File contents by hash. What a trial writes is saved, so that its folder can be rebuilt as it stood after any turn,
 * and a changed check can be graded without running the agent again.
 */
export class BlobStore {
  private heldBytes = 0;

  constructor(
    private readonly storage: Storage,
    /** The content, a way to read it, or the path of a fixture file that is not held. */
    private readonly known = new Map<string, Buffer | string | (() => Buffer)>(),
  ) {}

  /** A store that knows all that this one does, and saves elsewhere. */
  savingTo(storage: Storage): BlobStore {
    return new BlobStore(storage, this.known);
  }

  addFile(file: string): Entry {
    const stats = lstatSync(file);
    const digest = hashFileCached(file, stats) ?? '';
    if (!this.known.has(digest)) this.known.set(digest, file);
    return { hash: digest, kind: stats.mode & 0o100 ? 'executable' : 'file' };
  }

  /** Reads the fixture's files into memory. A run with no work to do never needs them. */
  holdFiles(): void {
    for (const [digest, known] of this.known) {
      const content = typeof known === 'string' && this.heldBytes <= MAX_HELD_BYTES && this.find({ hash: digest });
      if (!content) continue;
      this.heldBytes += content.length;
      if (this.heldBytes <= MAX_HELD_BYTES) this.known.set(digest, content);
    }
  }

  addAll(files: FileContent[]): Tree {
    return Object.fromEntries(
      files.map(({ path, content, executable }): [string, Entry] => {
        const digest = hash(content);
        this.known.set(digest, content);
        return [path, { hash: digest, kind: executable ? 'executable' : 'file' }];
      }),
    );
  }

  /** For content that has a hash already, and may never be needed. */
  addReader(digest: string, read: () => Buffer): string {
    this.known.set(digest, read);
    return digest;
  }

  save(content: Buffer): string {
    const digest = hash(content);
    this.storage.write(`blobs/${digest}`, content);
    return digest;
  }

  /** Whether the saved copies of these changes are still whole. */
  holds(changes: Changes): boolean {
    return Object.values(changes).every((entry) => !entry || this.find(entry));
  }

  read(entry: Entry): Buffer {
    const content = this.find(entry);
    if (content) return content;
    const file = this.known.get(entry.hash) ?? `The stored file ${entry.hash}`;
    throw new Failure('unfinished', `${file} was changed or removed during the run. Run it again.`);
  }

  private find({ hash: digest }: Pick<Entry, 'hash'>): Buffer | undefined {
    const known = this.known.get(digest);
    if (Buffer.isBuffer(known)) return known;
    if (typeof known === 'function') return known();
    const content = known ? ifPresent(() => readFileSync(known)) : this.storage.read(`blobs/${digest}`);
    return content && hash(content) === digest ? content : undefined;
  }
}
