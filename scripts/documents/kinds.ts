// What a file is. Its first bytes decide, because scanners and downloads often give a file the wrong ending.
import { extname } from 'node:path';

export type FileKind = 'text' | 'markdown' | 'email' | 'pdf' | 'image' | 'docx' | 'unreadable';

export interface FileFormat {
  kind: FileKind;
  /** What people call it, such as PNG or PDF. */
  type: string;
  /** The endings by which a host knows it. */
  endings?: string[];
  /** Only for an unreadable file: the cause, then the fix. It never holds the file's name or content. */
  problem?: string;
}

/** How much of a file's start `classifyFile` needs. */
export const HEAD_BYTES = 4096;

const SIGNATURES: [RegExp, FileFormat][] = [
  [/^89504e470d0a1a0a/, { kind: 'image', type: 'PNG', endings: ['.png'] }],
  [/^ffd8ff/, { kind: 'image', type: 'JPEG', endings: ['.jpg', '.jpeg'] }],
  [/^474946383[79]61/, { kind: 'image', type: 'GIF', endings: ['.gif'] }],
  [/^52494646.{8}57454250/, { kind: 'image', type: 'WebP', endings: ['.webp'] }],
];
const PDF: FileFormat = { kind: 'pdf', type: 'PDF', endings: ['.pdf'] };
const ZIP = '504b0304';
/** Office wraps a file that has a password in its older container. */
const OFFICE_CONTAINER = 'd0cf11e0';

const SAVE_AS: [RegExp, string][] = [
  [/^\.(xls[xmb]?|ods|numbers)$/, 'CSV'],
  [/^\.(doc|odt|rtf|pages)$/, 'DOCX or PDF'],
  [/^\.(pptx?|odp)$/, 'PDF'],
  [/^\.msg$/, 'an .eml file or PDF'],
  [/^\.(hei[cf]|avif|tiff?|bmp)$/, 'PNG or JPEG'],
];

export const DAMAGED = 'The file is damaged or incomplete. Save a new copy of it.';
export const ENCRYPTED = 'The file is protected by a password. Save a copy without one.';

/** The encoding that a text's byte order mark names. */
export function findEncoding(head: Buffer): string {
  return { fffe: 'utf-16le', feff: 'utf-16be' }[head.toString('hex', 0, 2)] ?? 'utf-8';
}

export function identifyFile(name: string, start: Buffer): FileFormat {
  const head = start.subarray(0, HEAD_BYTES);
  const ending = extname(name).toLowerCase();
  const hex = head.toString('hex', 0, 12);
  const type = ending.slice(1).toUpperCase() || 'TXT';
  const refuse = (problem: string): FileFormat => ({ kind: 'unreadable', type, problem });

  const image = SIGNATURES.find(([signature]) => signature.test(hex));
  if (image) return image[1];
  // Readers accept a few stray bytes before a PDF's header, but a text may also quote one.
  const pdfAt = head.indexOf('%PDF-');
  if (pdfAt === 0 || (pdfAt > 0 && ending === '.pdf')) return PDF;
  if (ending === '.docx' && hex.startsWith(ZIP)) return { kind: 'docx', type };
  if (ending === '.docx' && hex.startsWith(OFFICE_CONTAINER)) return refuse(ENCRYPTED);
  const known = [PDF, ...SIGNATURES.map(([, format]) => format)].flatMap(({ endings }) => endings ?? []);
  if ([...known, '.docx'].includes(ending)) return refuse(DAMAGED);

  const other = SAVE_AS.find(([endings]) => endings.test(ending))?.[1];
  if (other) return refuse(`An agent cannot read ${type} files. Save it as ${other}.`);
  if (findEncoding(head) === 'utf-8' && head.includes(0))
    return refuse('An agent cannot read this kind of file. Save it as text, PDF, DOCX, PNG or JPEG.');
  if (ending === '.eml') return { kind: 'email', type };
  return ['.md', '.markdown'].includes(ending) ? { kind: 'markdown', type: 'MD' } : { kind: 'text', type };
}

export function classifyFile(name: string, head: Buffer): FileKind {
  return identifyFile(name, head).kind;
}
