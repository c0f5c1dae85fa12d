import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { decode, encode } from './encoding.ts';
import { ifPresent, listEntries, listFiles, writeAtomic } from './files.ts';

/** Files by `/` path. Trials, grades and contents are kept in one. */
export interface Storage {
  /** The names in a folder, sorted. */
  list(folder: string): string[];
  /** The paths of all the files below a folder, from the top. */
  listAll(folder: string): string[];
  read(path: string): Buffer | undefined;
  write(path: string, content: string | Buffer): void;
  remove(path: string): void;
}

export function openFolder(root: string): Storage {
  return {
    list: (folder) => listEntries(join(root, folder)).map(({ name }) => name),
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
