// Reduces text to its words, so that a copy is recognised however it was quoted, wrapped or escaped.

/** Parallel lists, with an item for each word. */
export interface Words {
  hashes: Int32Array;
  lines: Int32Array;
  /** 1 when the word is the first of a line, a cell or a quoted string. */
  opensField: Uint8Array;
}

/** What one piece of a text hands on to the next. */
export interface TextPosition {
  line: number;
  opensField: boolean;
}

export const TEXT_START: TextPosition = { line: 1, opensField: true };

const LETTER = 1;
/** A word by itself, as in scripts that are written without spaces. */
const SIGN = 2;
const LINE_BREAK = 3;
const SEPARATOR = 4;
const COMMA = 5;
const OTHER = 6;

const KINDS: [number, RegExp][] = [
  [SIGN, /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{ExtPict}]/u],
  [LETTER, /[\p{L}\p{N}\p{M}]/u],
  [LINE_BREAK, /[\n\r]/],
  [SEPARATOR, /[\t"`|]/],
  [COMMA, /[,;]/],
];
const kinds = new Uint8Array(0x110000);

const NEWLINE = 10;
const SPACE = 32;
const BACKSLASH = 92;
/** The kind of what each of JSON's one-letter escapes stands for. */
const ESCAPES = new Map([
  ['n', LINE_BREAK],
  ['r', LINE_BREAK],
  ['t', SEPARATOR],
]);
const UNICODE_ESCAPE = /(?<!\\)\\+u([0-9a-f]{4})/gi;
/** As the Read tool puts before each line. */
const LINE_NUMBER = / *\d+(?:[\t→]|\\+t)/y;

function learnKind(code: number): number {
  kinds[code] = KINDS.find(([, pattern]) => pattern.test(String.fromCodePoint(code)))?.[0] ?? OTHER;
  return kinds[code];
}

const classify = (code: number): number => kinds[code] || learnKind(code);

/** As `codePointAt`, which is much slower. */
function readCode(text: string, at: number): number {
  const unit = text.charCodeAt(at);
  return unit < 0xd800 ? unit : (text.codePointAt(at) as number);
}

const countUnits = (code: number): number => (code > 0xffff ? 2 : 1);

export function mixHash(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** Undoes `\u00e9` at any depth of JSON. An escaped line break becomes `\r`, which is not a line of the file. */
export function unescapeUnicode(text: string): string {
  if (!text.includes('\\u')) return text;
  return text.replace(UNICODE_ESCAPE, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)).replace('\n', '\r'),
  );
}

function skipLineNumber(text: string, at: number): number {
  LINE_NUMBER.lastIndex = at;
  return LINE_NUMBER.test(text) ? LINE_NUMBER.lastIndex : at;
}

function createWords(length: number): Words {
  return { hashes: new Int32Array(length), lines: new Int32Array(length), opensField: new Uint8Array(length) };
}

/** Reused by every split, since the number of words is not known beforehand. */
let draft = createWords(0);

/** Gigabytes of conversations pass through this loop, so it also reads JSON's short escapes as it goes. */
export function splitWords(source: string, start = TEXT_START): Words & { end: TextPosition } {
  const text = unescapeUnicode(source).normalize('NFKC').toLowerCase();
  if (draft.hashes.length < text.length) draft = createWords(2 * text.length);
  const { hashes, lines, opensField: openers } = draft;
  let { line, opensField } = start;
  let count = 0;
  for (let at = skipLineNumber(text, 0); at < text.length; ) {
    let code = readCode(text, at);
    let kind = classify(code);
    at += countUnits(code);
    if (kind === LETTER || kind === SIGN) {
      let hash = mixHash(1, code);
      for (; kind === LETTER && at < text.length; at += countUnits(code)) {
        code = readCode(text, at);
        if (classify(code) !== LETTER) break;
        hash = mixHash(hash, code);
      }
      hashes[count] = hash;
      lines[count] = line;
      openers[count++] = opensField ? 1 : 0;
      opensField = false;
    } else if (code !== SPACE) {
      if (code === BACKSLASH) {
        kind = ESCAPES.get(text.charAt(at)) ?? OTHER;
        if (kind !== OTHER) at++;
      }
      if (code === NEWLINE) line++;
      if (kind === LINE_BREAK) at = skipLineNumber(text, at);
      opensField ||= kind === COMMA ? text.charAt(at) !== ' ' : kind !== OTHER;
    }
  }
  return {
    hashes: hashes.slice(0, count),
    lines: lines.slice(0, count),
    opensField: openers.slice(0, count),
    end: { line, opensField },
  };
}

export function joinWords(parts: Words[]): Words {
  const whole = createWords(parts.reduce((sum, { hashes }) => sum + hashes.length, 0));
  let at = 0;
  for (const { hashes, lines, opensField } of parts) {
    whole.hashes.set(hashes, at);
    whole.lines.set(lines, at);
    whole.opensField.set(opensField, at);
    at += hashes.length;
  }
  return whole;
}
