// Reduces text to its words, so that a copy is recognised however it was quoted, wrapped or escaped.

/** Parallel lists, with an item for each word. */
export interface Words {
  hashes: number[];
  lines: number[];
  /** Whether the word is the first of a line, a cell or a quoted string. */
  opensField: boolean[];
}

/** A `sign` is a word by itself, as in scripts that are written without spaces. */
type Kind = 'letter' | 'sign' | 'separator' | 'comma' | 'other';

const KINDS: [Kind, RegExp][] = [
  ['sign', /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{ExtPict}]/u],
  ['letter', /[\p{L}\p{N}\p{M}]/u],
  ['separator', /[\n\r\t"`|]/],
  ['comma', /[,;]/],
];
const [NEWLINE, SPACE] = [10, 32];
const kinds = new Array<Kind | undefined>(0x20000);

function classify(code: number): Kind {
  kinds[code] ??= KINDS.find(([, pattern]) => pattern.test(String.fromCodePoint(code)))?.[0] ?? 'other';
  return kinds[code];
}

export function mixHash(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** Undoes JSON escapes at any depth. An escaped line break becomes `\r`, which does not count as a line of the file. */
export function unescapeJson(text: string): string {
  return text.replace(/\\+(?:u([0-9a-f]{4})|([nrt]))?/gi, (_, code?: string, letter?: string) => {
    if (code) return String.fromCharCode(Number.parseInt(code, 16)).replace('\n', '\r');
    return letter === 't' ? '\t' : letter ? '\r' : ' ';
  });
}

export function splitWords(source: string): Words {
  const text = unescapeJson(source)
    .replace(/^ *\d+[\t→]/gm, '')
    .normalize('NFKC')
    .toLowerCase();
  const words: Words = { hashes: [], lines: [], opensField: [] };
  let [line, opensField, inWord] = [1, true, false];
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at) as number;
    const kind = classify(code);
    if (code > 0xffff) at++;
    if (code === NEWLINE) line++;
    if (kind === 'letter' && inWord) words.hashes.push(mixHash(words.hashes.pop() as number, code));
    else if (kind === 'letter' || kind === 'sign') {
      words.hashes.push(mixHash(1, code));
      words.lines.push(line);
      words.opensField.push(opensField);
      opensField = false;
    } else opensField ||= kind === 'separator' || (kind === 'comma' && text.charCodeAt(at + 1) !== SPACE);
    inWord = kind === 'letter';
  }
  return words;
}
