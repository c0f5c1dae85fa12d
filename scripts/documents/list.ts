// The documents in a user's folder.
import { lstatSync, opendirSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, Failure } from '../workspace/failure.ts';
import { isLitter, readRange, statIfPresent } from '../workspace/files.ts';
import { shortPath } from '../workspace/paths.ts';
import { type FileKind, HEAD_BYTES, identifyFile } from './kinds.ts';

const MB = 1024 * 1024;

export const DOCUMENT_LIMITS = { files: 10_000, totalBytes: 2000 * MB, fileBytes: 50 * MB };

export interface ListedDocument {
  /** From the folder, with `/`. */
  path: string;
  size: number;
  kind: FileKind;
  /** Such as PNG or PDF. */
  type: string;
  /** Only for an unreadable file or a link: the cause, then the fix. */
  problem?: string;
}

const isIgnored = (name: string): boolean => /^(\.|~\$|__MACOSX$)/.test(name) || isLitter(name);

/** Entry by entry, so that a huge folder is refused before it has been listed. */
function* walk(root: string, under = ''): Generator<string> {
  const folder = opendirSync(join(root, under));
  try {
    for (let entry = folder.readSync(); entry; entry = folder.readSync()) {
      if (isIgnored(entry.name)) continue;
      const path = under ? `${under}/${entry.name}` : entry.name;
      if (entry.isDirectory()) yield* walk(root, path);
      else yield path;
    }
  } finally {
    folder.closeSync();
  }
}

function describeFile(folder: string, path: string): ListedDocument {
  const file = join(folder, path);
  const stats = lstatSync(file);
  const { size } = stats;
  const refuse = (problem: string): ListedDocument => {
    return { path, size, kind: 'unreadable', type: identifyFile(path, Buffer.alloc(0)).type, problem };
  };
  if (stats.isSymbolicLink())
    return refuse('This is a link, which could lead anywhere. Put a copy of its target here.');
  if (!stats.isFile()) return refuse('This is not a regular file. Move it out of the folder.');
  if (size === 0) return refuse('The file is empty. Save a new copy of it, or move it out of the folder.');
  if (size > DOCUMENT_LIMITS.fileBytes)
    return refuse(`The file is over the limit of ${DOCUMENT_LIMITS.fileBytes / MB} MB. Split it, or save it smaller.`);
  try {
    const { kind, type, problem } = identifyFile(path, readRange(file, 0, HEAD_BYTES));
    return { path, size, kind, type, ...(problem && { problem }) };
  } catch (error) {
    return refuse(`The file cannot be opened (${errorCode(error)}). Fix its permissions.`);
  }
}

/** Every file below the folder, sorted. No file is opened until the folder is known to be within the limits. */
export function listDocuments(folder: string): ListedDocument[] {
  const refuse = (message: string): Failure => new Failure('usage', `${shortPath(folder)} ${message}`);
  if (!statIfPresent(folder)?.isDirectory()) throw refuse('is not a folder. Name the folder that holds the files.');
  const { files, totalBytes } = DOCUMENT_LIMITS;
  const paths: string[] = [];
  let total = 0;
  for (const path of walk(folder)) {
    total += lstatSync(join(folder, path)).size;
    if (paths.push(path) > files)
      throw refuse(`holds more than the limit of ${files.toLocaleString('en')} files. Use a folder with fewer.`);
    if (total > totalBytes)
      throw refuse(
        `holds more than the limit of ${(totalBytes / MB).toLocaleString('en')} MB. Use a folder with less.`,
      );
  }
  return paths.sort().map((path) => describeFile(folder, path));
}
