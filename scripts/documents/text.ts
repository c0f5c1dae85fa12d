import { findEncoding } from './kinds.ts';

export const NOT_UNICODE = 'The file is not UTF-8 or UTF-16 text. Save it as UTF-8.';

/** Without a byte order mark, and with LF line ends. Nothing when the bytes are not Unicode text. */
export function decodeText(bytes: Buffer): string | undefined {
  try {
    return new TextDecoder(findEncoding(bytes), { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    return undefined;
  }
}
