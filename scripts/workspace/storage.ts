import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from './agent.ts';
import { decode, encode } from './encoding.ts';
import { ifPresent, listEntries, listFiles, statIfPresent, writeAtomic } from './files.ts';
import { unsealRecord } from './records.ts';

/** `name` lacks the `.json`. A record whose seal does not hold has no data. */
export interface FolderRecord {
  name: string;
  data: unknown;
}

/** Files by `/` path. Trials, grades and contents are kept in one. */
export interface Storage {
  /** The names in a folder, sorted. */
  list(folder: string): string[];
  /** The paths of all the files below a folder, from the top. */
  listAll(folder: string): string[];
  read(path: string): Buffer | undefined;
  write(path: string, content: string | Buffer): void;
  remove(path: string): void;
  /** A faster way to what the function `readRecords` gives. */
  readRecords?(folder: string): FolderRecord[];
}

/** The sealed records in a folder, by name. */
export function readRecords(agent: Agent, storage: Storage, folder: string): FolderRecord[] {
  if (storage.readRecords) return storage.readRecords(folder);
  return storage
    .list(folder)
    .filter((file) => file.endsWith('.json'))
    .map((file) => {
      const name = file.slice(0, -'.json'.length);
      return { name, data: unsealRecord(agent, `${folder}/${name}`, String(storage.read(`${folder}/${file}`) ?? '')) };
    });
}

export function openFolder(root: string): Storage {
  return {
    // Most cases have no folder of failures, and an error for each would cost more than this look.
    list: (folder) =>
      statIfPresent(`${root}/${folder}`) ? listEntries(`${root}/${folder}`).map(({ name }) => name) : [],
    listAll: (folder) => listFiles(root, folder),
    read: (path) => ifPresent(() => readFileSync(join(root, path))),
    write: (path, content) => writeAtomic(join(root, path), content),
    remove: (path) => rmSync(join(root, path), { force: true }),
  };
}

/** A folder of `storage` in which no file can be read without decoding it. */
export function encodeStorage(storage: Storage, folder: string): Storage {
  return {
    list: (path) => storage.list(`${folder}/${path}`),
    listAll: (path) => storage.listAll(`${folder}/${path}`).map((file) => file.slice(folder.length + 1)),
    read(path) {
      const encoded = storage.read(`${folder}/${path}`);
      return encoded && decode(encoded);
    },
    write: (path, content) => storage.write(`${folder}/${path}`, encode(content)),
    remove: (path) => storage.remove(`${folder}/${path}`),
  };
}

/** Writes to both, and reads from whichever still has the file. */
export function mirrorStorage(first: Storage, second: Storage): Storage {
  const unite = (a: string[], b: string[]): string[] => [...new Set([...a, ...b])].sort();
  return {
    list: (folder) => unite(first.list(folder), second.list(folder)),
    listAll: (folder) => unite(first.listAll(folder), second.listAll(folder)),
    read: (path) => first.read(path) ?? second.read(path),
    write(path, content) {
      first.write(path, content);
      second.write(path, content);
    },
    remove(path) {
      first.remove(path);
      second.remove(path);
    },
  };
}

export function copyMissingFiles(from: Storage, to: Storage, folder: string): void {
  const present = new Set(to.listAll(folder));
  for (const path of from.listAll(folder)) {
    const content = present.has(path) ? undefined : from.read(path);
    if (content) to.write(path, content);
  }
}
