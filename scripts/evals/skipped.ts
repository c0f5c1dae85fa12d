// The files of a variant as one case's trial finds them: without the past rows that would give its answer away.
import { LOOKUP_FILES } from '../lookup/types.ts';
import { hash } from '../workspace/hash.ts';
import type { BlobStore } from './store/blobs.ts';
import type { Entry, Tree } from './tree.ts';
import type { Case, CellAddress, Variant } from './types.ts';

export function listSkipped({ lookup, skipped = {} }: Variant, { id }: Case): number[] {
  return lookup && Object.hasOwn(skipped, id) ? (skipped[id] as number[]) : [];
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
export function layVariantFiles({ variant, testCase }: Omit<CellAddress, 'key'>, blobs: BlobStore): Tree {
  const places = listSkipped(variant, testCase);
  if (places.length === 0) return variant.files;
  const path = `${variant.lookup}/${LOOKUP_FILES.rows}`;
  // Made again when it is read: a copy of a large table for each case would fill the memory.
  const readRows = (): Buffer => blankLines(blobs.read(variant.files[path] as Entry), new Set(places));
  const list = { path: `${variant.lookup}/${LOOKUP_FILES.skipped}`, content: Buffer.from(JSON.stringify(places)) };
  return {
    ...variant.files,
    ...blobs.addAll([list]),
    [path]: { hash: blobs.addReader(hash(readRows()), readRows), kind: 'file' },
  };
}
