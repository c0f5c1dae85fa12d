// The files of a variant as one case's trial finds them: without the past rows that would give its answer away.

import { decodeIndex, encodeIndex } from '../lookup/index-file.ts';
import { LOOKUP_FILES } from '../lookup/types.ts';
import { hash } from '../workspace/hash.ts';
import { layInstructions } from './prepare/instructions.ts';
import type { BlobStore } from './store/blobs.ts';
import type { Entry, Tree } from './tree.ts';
import type { Case, CellAddress, Variant } from './types.ts';

export function listSkipped({ lookup, skipped = {} }: Variant, { id }: Case): number[] {
  return lookup && Object.hasOwn(skipped, id) ? (skipped[id] as number[]) : [];
}

/** For each folder of a used agent's past rows that has any, the places that this case goes without. */
export function listUsedSkipped({ usedSkipped = {} }: Variant, { id }: Case): [string, number[]][] {
  return Object.entries(usedSkipped).flatMap(([folder, byCase]): [string, number[]][] =>
    Object.hasOwn(byCase, id) ? [[folder, byCase[id] as number[]]] : [],
  );
}

/** Spaces take the place of these lines, so that every other row stays where the index expects it. */
function blankLines(original: Buffer, places: Set<number>): Buffer {
  const content = Buffer.from(original);
  for (let start = 0, place = 0; start < content.length; place++) {
    const end = content.indexOf(10, start);
    if (end < 0) break;
    if (places.has(place)) content.fill(' ', start, end);
    start = end + 1;
  }
  return content;
}

/** The search is told to skip the rows, and they are erased as well, since an agent with Read or a shell needs no search. */
function eraseRows(variant: Variant, folder: string, places: number[], blobs: BlobStore): Tree {
  const locate = (name: string): string => `${folder}/${name}`;
  const read = (name: string): Buffer => blobs.read(variant.files[locate(name)] as Entry);
  const readRows = (): Buffer => blankLines(read(LOOKUP_FILES.rows), new Set(places));
  // The index has a digest of its rows.
  const readIndex = (): Buffer => {
    const index = decodeIndex(read(LOOKUP_FILES.index), read(LOOKUP_FILES.rows));
    if (!index) throw new Error(`The index of ${variant.label} does not fit its rows.`);
    return encodeIndex(index, readRows());
  };
  // These are made again when they are read: a copy of a large table for each case would fill the memory.
  const toEntry = (make: () => Buffer): Entry => ({ hash: blobs.addReader(hash(make()), make), kind: 'file' });
  return {
    ...blobs.addAll([{ path: locate(LOOKUP_FILES.skipped), content: Buffer.from(JSON.stringify(places)) }]),
    [locate(LOOKUP_FILES.rows)]: toEntry(readRows),
    [locate(LOOKUP_FILES.index)]: toEntry(readIndex),
  };
}

export function layVariantFiles({ variant, testCase }: Omit<CellAddress, 'key'>, blobs: BlobStore): Tree {
  const own = listSkipped(variant, testCase);
  const erased = [
    ...(own.length > 0 ? [eraseRows(variant, String(variant.lookup), own, blobs)] : []),
    ...listUsedSkipped(variant, testCase).map(([folder, places]) => eraseRows(variant, folder, places, blobs)),
  ];
  const files = layInstructions(variant, testCase.start.repository, blobs);
  return erased.length > 0 ? Object.assign({}, files, ...erased) : files;
}
