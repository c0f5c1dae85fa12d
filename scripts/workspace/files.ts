import {
  closeSync,
  type Dirent,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from './failure.ts';

/** What file managers, editors and interpreters leave behind. It is no part of an agent. */
const LITTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini|__pycache__|\._.*|\..*\.sw[a-p]|.*~)$/;

const CR = 13;
const LF = 10;
const BLOCK_BYTES = 64 * 1024;

export function isLitter(name: string): boolean {
  return LITTER.test(name);
}

/** The result of `read`, or nothing when the path it reads is not there. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function statIfPresent(path: string): Stats | undefined {
  return ifPresent(() => statSync(path, { throwIfNoEntry: false }));
}

/** Done on the bytes, since `replace` takes four times the memory of a text that has many lines. */
function unifyLineEnds(bytes: Buffer): Buffer {
  const unified = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte !== CR || bytes[at + 1] !== LF) unified[length++] = byte === CR ? LF : byte;
  }
  return unified.subarray(0, length);
}

/** Text as we compare it: without a BOM, and with LF line ends. */
export function toText(bytes: Buffer): string {
  return (bytes.includes(CR) ? unifyLineEnds(bytes) : bytes).toString().replace(/^\uFEFF/, '');
}

/** An edit of `toText(original)`, with the original's BOM and line ends. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const mark = original.toString('utf8', 0, 3) === '\uFEFF' ? '\uFEFF' : '';
  return Buffer.from(mark + (original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text));
}

export function readText(file: string): string | undefined {
  return ifPresent(() => toText(readFileSync(file)));
}

/** Up to `length` bytes from `offset`: fewer where the file ends. */
export function readRange(file: string, offset: number, length: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset));
  } finally {
    closeSync(descriptor);
  }
}

export function* splitBlocks(content: Buffer): Generator<Buffer> {
  for (let at = 0; at < content.length; at += BLOCK_BYTES) yield content.subarray(at, at + BLOCK_BYTES);
}

let block: Buffer | undefined;

/** Reads a file of any size in little memory. All blocks share one buffer, so each is valid until the next is read. */
export function* readBlocks(file: string): Generator<Buffer> {
  block ??= Buffer.allocUnsafeSlow(BLOCK_BYTES);
  const descriptor = openSync(file, 'r');
  try {
    for (let length = readSync(descriptor, block); length > 0; length = readSync(descriptor, block))
      yield block.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

/** Not atomic: for drafts. Node's error for a full disk names no file, so this adds it. */
export function writeInPlace(file: string, content: string | Buffer, mode = 0o644): void {
  try {
    writeFileSync(file, content, { mode });
  } catch (error) {
    throw Object.assign(error as Error, { path: file });
  }
}

export function writeAtomic(file: string, content: string | Buffer, mode = 0o644): void {
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}~`;
  try {
    writeInPlace(draft, content, mode);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function listEntries(dir: string): Dirent[] {
  const entries = ifPresent(() => readdirSync(dir, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => !isLitter(entry.name)).sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Every file and link below `root/under`, sorted, as `/` paths relative to `root`. Links are not followed. */
export function listFiles(root: string, under = ''): string[] {
  return listEntries(join(root, under)).flatMap((entry) => {
    const path = under ? `${under}/${entry.name}` : entry.name;
    if (entry.isDirectory()) return listFiles(root, path);
    return entry.isFile() || entry.isSymbolicLink() ? [path] : [];
  });
}
