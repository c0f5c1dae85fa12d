// Reads a file of any size in pieces that can each be split into words on their own.
import { statSync } from 'node:fs';
import { readRange } from '../../workspace/files.ts';

export const PIECE_BYTES = 64 * 1024;

/** A binary file up to this size is searched like any other, since a small database can hold rows in plain text. */
export const LARGE_BYTES = 20 * 1024 * 1024;
const SPOT_CHECKS = 32;

/** Where to cut a line that is longer than a piece, best first: before a word, punctuation, or any whole character. */
const CUTS = [/^.* (?=[^ \d])/s, /^.*[^\\](?=[^\w\x80-\xff-])/s, /^.+(?=[\xc0-\xff])/s];

/** The first `size` bytes of a file. What is written to it meanwhile is left for the next search. */
export interface FileExtent {
  file: string;
  size: number;
}

export interface Piece {
  offset: number;
  bytes: Buffer;
  /** Only the last piece changes when the file grows. It may be empty. */
  isLast: boolean;
}

function findCut(bytes: Buffer): number {
  const lineEnd = bytes.lastIndexOf('\n');
  if (lineEnd >= 0) return lineEnd + 1;
  const text = bytes.toString('latin1');
  for (const cut of CUTS) {
    const match = cut.exec(text);
    if (match) return match[0].length;
  }
  return bytes.length;
}

export function* readFilePieces({ file, size }: FileExtent, from: number, pieceBytes: number): Generator<Piece> {
  for (let offset = from; ; ) {
    const block = readRange(file, offset, Math.min(pieceBytes, size - offset));
    const isLast = block.length < pieceBytes;
    const bytes = isLast ? block : block.subarray(0, findCut(block));
    yield { offset, bytes, isLast };
    if (isLast) return;
    offset += bytes.length;
  }
}

/** It must be binary from start to end, so that a few odd bytes cannot keep a text from being searched. */
export function isLargeBinary(file: string): boolean {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size <= LARGE_BYTES) return false;
  const step = Math.floor((size - PIECE_BYTES) / (SPOT_CHECKS - 1));
  return Array.from({ length: SPOT_CHECKS }, (_, spot) => spot * step).every((offset) =>
    readRange(file, offset, PIECE_BYTES).includes(0),
  );
}
