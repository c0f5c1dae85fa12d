// The layout of examples.index: a mark, a digest of the rest and of the rows, a line of JSON, then the tables.
import { createHash } from 'node:crypto';
import { endianness } from 'node:os';
import type { LookupSettings } from './types.ts';

/** The NUL makes git take the file for binary, and leave its line ends alone. */
const MARK = Buffer.from('\0lookup1');
const BODY = MARK.length + 32;

/** No weights: a logarithm may differ in its last bit between machines. */
export interface SearchIndex extends LookupSettings {
  /** The folded lines that are left out of every comparison. */
  boilerplate: string[];
  /** The median length of a row's input without them. */
  usualLength: number;
  /** How many rows were counted for `frequencies`. */
  sampled: number;
  /** Where each row starts in the rows' file, and where the last one ends. */
  rowStarts: Uint32Array;
  /** The number of terms in each row. */
  rowLengths: Uint32Array;
  /** For each slot of features, how many of the sampled rows have one. */
  frequencies: Uint32Array;
  /** For each slot of terms, where its rows start in `postings`. */
  termStarts: Uint32Array;
  /** The gaps between the rows that have a term, in groups of seven bits. */
  postings: Uint8Array;
}

const TABLES = ['rowStarts', 'rowLengths', 'frequencies', 'termStarts'] as const;

const digest = (body: Buffer, rows: Buffer): Buffer => createHash('sha256').update(body).update(rows).digest();

function swapIfBigEndian(bytes: Buffer): Buffer {
  return endianness() === 'BE' ? Buffer.from(bytes).swap32() : bytes;
}

export function encodeIndex(index: SearchIndex, rows: Buffer): Buffer {
  const { count, hasLabels, boilerplate, usualLength, sampled, postings } = index;
  const tables = TABLES.map((name) => index[name]);
  const head = JSON.stringify({
    count,
    hasLabels,
    boilerplate,
    usualLength,
    sampled,
    lengths: tables.map(({ length }) => length),
  });
  const file = Buffer.concat([
    Buffer.alloc(BODY),
    Buffer.from(`${head}\n`),
    ...tables.map((table) => swapIfBigEndian(Buffer.from(table.buffer, table.byteOffset, table.byteLength))),
    postings,
  ]);
  file.set(MARK);
  file.set(digest(file.subarray(BODY), rows), MARK.length);
  return file;
}

/** Nothing unless this is the whole index of exactly these rows. */
export function decodeIndex(file: Buffer, rows: Buffer): SearchIndex | undefined {
  if (!file.subarray(0, BODY).equals(Buffer.concat([MARK, digest(file.subarray(BODY), rows)]))) return undefined;
  let at = file.indexOf('\n', BODY) + 1;
  const { lengths, ...head } = JSON.parse(file.toString('utf8', BODY, at));
  const tables = TABLES.map((name, place) => {
    const table = new Uint32Array(lengths[place]);
    Buffer.from(table.buffer).set(swapIfBigEndian(file.subarray(at, at + table.byteLength)));
    at += table.byteLength;
    return [name, table];
  });
  return { ...head, ...Object.fromEntries(tables), postings: file.subarray(at) };
}
