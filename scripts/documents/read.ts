// What an agent gets of a file, and the words that it holds.
import { isUtf8 } from 'node:buffer';
import { extname } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import { convertDocument } from './convert.ts';
import type { Conversion } from './converter/types.ts';
import { DAMAGED, type FileFormat, type FileKind, findEncoding, identifyFile } from './kinds.ts';
import { decodeText, NOT_UNICODE } from './text.ts';

export interface ReadableFile {
  name: string;
  content: Buffer;
}

/** What decides whether a host can read a file. It holds nothing of the file's name or content. */
export interface FileFacts
  extends Pick<FileFormat, 'kind' | 'type' | 'problem'>,
    Pick<Conversion, 'pages' | 'omitted'> {
  size: number;
}

/** A download that was cut short lacks its format's closing mark. */
const IS_WHOLE: Record<string, (bytes: Buffer) => boolean> = {
  PNG: (bytes) => bytes.includes('IEND'),
  JPEG: (bytes) => bytes.includes(Buffer.from([0xff, 0xd9])),
  WebP: (bytes) => bytes.length >= bytes.readUInt32LE(4) + 8,
};

function openFile({ kind, type, problem }: FileFormat, bytes: Buffer): Conversion {
  if (kind === 'unreadable') return { problem };
  if (kind === 'image') return IS_WHOLE[type]?.(bytes) === false ? { problem: DAMAGED } : {};
  if (kind === 'pdf' || kind === 'docx') return convertDocument(kind, bytes);
  const isWide = findEncoding(bytes) !== 'utf-8';
  // An e-mail names its own character sets.
  if (kind === 'email' && !isWide && !isUtf8(bytes)) return convertDocument(kind, bytes);
  const text = decodeText(bytes);
  if (text === undefined) return { problem: NOT_UNICODE };
  return kind === 'email' ? convertDocument(kind, Buffer.from(text)) : { text };
}

/** Lint does this for every doc, so it builds no text that it can do without. */
function checkFile(format: FileFormat, bytes: Buffer): Conversion {
  if (format.kind === 'pdf') return convertDocument('pdf-pages', bytes);
  return ['text', 'markdown'].includes(format.kind) && isUtf8(bytes) ? {} : openFile(format, bytes);
}

/** Opens the whole file, so it also finds damage and passwords that its first bytes do not show. */
export function inspectFile(name: string, bytes: Buffer): FileFacts {
  const format = identifyFile(name, bytes);
  const { text: _, ...found } = checkFile(format, bytes);
  return { kind: found.problem ? 'unreadable' : format.kind, type: format.type, size: bytes.length, ...found };
}

/** Nothing for an image, a scan or an unreadable file. */
export function extractText(name: string, bytes: Buffer): string | undefined {
  return openFile(identifyFile(name, bytes), bytes).text || undefined;
}

function isEncodedMail(bytes: Buffer): boolean {
  const encoded = /^content-transfer-encoding:\s*(base64|quoted-printable)|=\?[\w-]+\?[bq]\?|charset="?iso-2022/im;
  return !isUtf8(bytes) || encoded.test(bytes.toString('latin1'));
}

/** The name under which an agent gets the file. Hosts go by the ending, so a wrong one is followed by the right one. */
export function nameReadable(name: string, head: Buffer): string {
  const { kind, endings } = identifyFile(name, head);
  if (kind === 'docx') return `${name}.txt`;
  return !endings || endings.includes(extname(name).toLowerCase()) ? name : `${name}${endings[0]}`;
}

function isEncoded(kind: FileKind, bytes: Buffer): boolean {
  return kind === 'docx' || findEncoding(bytes) !== 'utf-8' || (kind === 'email' && isEncodedMail(bytes));
}

/** Whether `toReadable` would change the file or its name. */
export function needsConversion(name: string, bytes: Buffer): boolean {
  return isEncoded(identifyFile(name, bytes).kind, bytes) || nameReadable(name, bytes) !== name;
}

/** DOCX, encoded e-mail and UTF-16 become UTF-8 text. Other files keep their bytes. Fails on an unreadable one. */
export function toReadable(name: string, bytes: Buffer): ReadableFile {
  const format = identifyFile(name, bytes);
  const { text = '', problem } = checkFile(format, bytes);
  if (problem) throw new Failure('usage', problem);
  return { name: nameReadable(name, bytes), content: isEncoded(format.kind, bytes) ? Buffer.from(text) : bytes };
}
