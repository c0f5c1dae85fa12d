// The text that an agent could get out of a file, whatever the file is called, in pieces that are small enough to search.
import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { decodeHTML } from 'entities';
import { type UnzipFileInfo, unzipSync } from 'fflate';
import { decode } from '../../workspace/encoding.ts';
import { readRange } from '../../workspace/files.ts';
import { batchBySize } from './batches.ts';
import { isLargeBinary } from './pieces.ts';

const PIECE_BYTES = 2 ** 20;
/** So that a row on the border of two pieces is whole in one of them. */
const OVERLAP_BYTES = 2 ** 14;
/** More than any table that `examples` reads. It bounds the memory that one part of an archive takes. */
const MAX_UNPACKED_BYTES = 200 * 2 ** 20;
const MAX_NESTING = 3;
/** How held-out.bin begins. */
const ENCODED = '\0agentspawn';
/** The same for a zip and a gzip. */
const PACKED = ['PK\x03\x04', '\x1f\x8b', ENCODED];
const SHARED_STRINGS = 'xl/sharedStrings.xml';

export interface FileText {
  text: string;
  /** The same piece as a search of plain text sees it. Empty inside an archive. */
  plain: string;
}

const isPacked = (bytes: Buffer): boolean =>
  PACKED.some((start) => bytes.toString('latin1', 0, start.length) === start);

const readStart = (file: string): Buffer => readRange(file, 0, ENCODED.length);

export const isEncodedFile = (file: string): boolean => readStart(file).toString('latin1') === ENCODED;

/** A large binary file that is no archive, such as a video. */
export const isOpaque = (file: string, size: number): boolean =>
  isLargeBinary(file) && !(size <= MAX_UNPACKED_BYTES && isPacked(readStart(file)));

/** Each element becomes a cell. A change of style in an Office file may fall inside a word, so that one does not. */
function removeMarkup(text: string): string {
  const joined = text.replace(/<\/(?:w:)?t><\/(?:w:)?r><(?:w:)?r\b[^>]*>.{0,500}?<(?:w:)?t\b[^>]*>/g, '');
  return decodeHTML(joined.replace(/(<[^<>]{1,500}>)+/g, '\t'));
}

function* readPiece(piece: Buffer): Generator<FileText> {
  const plain = piece.toString();
  yield { text: plain, plain };
  if (/<\/\w|&#?\w+;/.test(plain)) yield { text: removeMarkup(plain), plain };
}

function* cutIntoPieces(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES)
    yield bytes.subarray(start, start + PIECE_BYTES + OVERLAP_BYTES);
}

/** What cannot be unpacked here, an agent cannot read either. */
function ifIntact<T>(unpack: () => T): T | undefined {
  try {
    return unpack();
  } catch {
    return undefined;
  }
}

/** Large parts are unpacked one at a time, to save memory. Small ones go together, since each call reads the whole index. */
function* unzip(zip: Buffer): Generator<[string, Buffer]> {
  const parts: { name: string; size: number }[] = [];
  const listPart = ({ name, originalSize: size }: UnzipFileInfo): boolean => {
    if (size > 0 && size <= MAX_UNPACKED_BYTES) parts.push({ name, size });
    return false;
  };
  ifIntact(() => unzipSync(zip, { filter: listPart }));
  parts.sort((a, b) => Number(b.name === SHARED_STRINGS) - Number(a.name === SHARED_STRINGS));
  for (const batch of batchBySize(parts)) {
    const names = new Set(batch.map(({ name }) => name));
    const unpacked = ifIntact(() => unzipSync(zip, { filter: ({ name }) => names.has(name) }));
    for (const name of names) {
      const part = unpacked?.[name];
      if (part?.length) yield [name, Buffer.from(part.buffer, part.byteOffset, part.length)];
    }
  }
}

/** A workbook keeps each text once, and its sheets refer to it by number. Put back, a label stands beside its input. */
function* readZip(zip: Buffer, depth: number): Generator<FileText> {
  let strings: string[] = [];
  for (const [name, part] of unzip(zip)) {
    if (strings.length > 0 && name.startsWith('xl/worksheets/')) {
      for (const piece of cutIntoPieces(part)) {
        const filled = String(piece).replace(/(t="s"[^>]*>\s*<v>)(\d+)/g, (_, tag, at) => tag + (strings[at] ?? ''));
        yield { text: removeMarkup(filled), plain: '' };
      }
    } else yield* readUnpacked(part, depth);
    if (name === SHARED_STRINGS)
      strings = String(part)
        .split(/<si\b[^>]*>/)
        .slice(1);
  }
}

function* readUnpacked(bytes: Buffer | undefined, depth: number): Generator<FileText> {
  for (const { text } of bytes ? listTexts(bytes, depth + 1) : []) yield { text, plain: '' };
}

export function* listTexts(bytes: Buffer, depth = 0): Generator<FileText> {
  if (!isPacked(bytes) || depth > MAX_NESTING) for (const piece of cutIntoPieces(bytes)) yield* readPiece(piece);
  else if (bytes.toString('latin1', 0, 2) === 'PK') yield* readZip(bytes, depth);
  else {
    const unpacked = decode(bytes) ?? ifIntact(() => gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }));
    yield* readUnpacked(unpacked, depth);
  }
}

/** Only an archive is read whole. */
export function* listFileTexts(file: string, size: number): Generator<FileText> {
  const descriptor = openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(Math.min(size, PIECE_BYTES + OVERLAP_BYTES));
    for (let start = 0; start < size; start += PIECE_BYTES) {
      const piece = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
      if (start === 0 && size <= MAX_UNPACKED_BYTES && isPacked(piece)) return yield* listTexts(readFileSync(file));
      yield* readPiece(piece);
    }
  } finally {
    closeSync(descriptor);
  }
}
