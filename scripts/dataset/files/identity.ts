import { isUtf8 } from 'node:buffer';
import { toText } from '../../workspace/files.ts';
import { hash } from '../../workspace/hash.ts';

/**
 * A text is the same file with other line ends or a BOM. The letters keep a spreadsheet from reading the id as a
 * number. Stored notes name a row by it, so it must stay as it is.
 */
export function computeFileId(content: Buffer): string {
  return `id-${hash(isUtf8(content) ? toText(content) : content).slice(0, 20)}`;
}
