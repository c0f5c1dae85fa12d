// Cuts a JSON table into the texts of its rows, so that each has a line number and the whole is never one string.
import { toText } from '../../workspace/files.ts';

export interface JsonItem {
  line: number;
  /** Nothing where a list is not closed, or something follows it. */
  text?: string;
}

const PIECE_BYTES = 1 << 18;
const [LINE_FEED, QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('\n"\\,[]{}');
const SPACE = 32;

export const isList = (bytes: Buffer): boolean => /^\s*\[/.test(bytes.toString('utf8', 0, PIECE_BYTES));

export function* readLines(bytes: Buffer): Generator<JsonItem> {
  let line = 0;
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf('\n', start + PIECE_BYTES) + 1 || bytes.length;
    for (const text of toText(bytes.subarray(start, end)).replace(/\n$/, '').split('\n')) {
      line++;
      if (text.trim()) yield { line, text };
    }
    start = end;
  }
}

export function* readListItems(bytes: Buffer): Generator<JsonItem> {
  let line = 1;
  let depth = 0;
  let isInText = false;
  let item: { line: number; start: number } | undefined;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte === LINE_FEED) line++;
    if (isInText) {
      if (byte === BACKSLASH) at++;
      isInText = byte !== QUOTE;
    } else if (depth === 1 && (byte === COMMA || byte === CLOSE_LIST)) {
      if (item) yield { line: item.line, text: bytes.toString('utf8', item.start, at) };
      item = undefined;
      if (byte === COMMA) continue;
      if (bytes.toString('utf8', at + 1).trim()) yield { line };
      return;
    } else if (byte > SPACE) {
      if (depth > 0) item ??= { line, start: at };
      isInText = byte === QUOTE;
      if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
      if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    }
  }
  yield { line: item?.line ?? line };
}
