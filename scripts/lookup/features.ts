// What is compared of a text, as hashes. Characters are classed by fixed ranges and not by \p{…}, whose tables grow with
// each Node: the index must have the same bytes on every machine.

/** Blocks in which Unicode adds no more case pairs or decompositions. */
const SETTLED =
  /[\0-\u06ff\u0900-\u097f\u10a0-\u11ff\u1c90-\u1cbf\u1e00-\u206f\u2100-\u218b\u3000-\u30ff\uac00-\ud7a3\ufb00-\ufb4f\ufe70-\uffef\u{1d400}-\u{1d7ff}]+/gu;
/** Accents, the vowel points of Hebrew and Arabic, and characters that have no width. */
const IGNORED = /[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]|[\xad\u0640\u200c-\u200f\u2060\ufeff]|[\ufe00-\ufe0f]/g;
/** Letters that do not decompose, with what people type for them. */
const PLAIN: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ', '’': "'" };
const UNPLAIN = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');

const SEPARATOR = 0;
const LETTER = 1;
/** A character of a script that puts no spaces between words, or an emoji. Each counts as a word. */
const SIGN = 2;

/** For each UTF-16 unit. A range is its first and its last character, and a later one overrules an earlier one. */
const KINDS = new Uint8Array(0x10000).fill(LETTER);
for (const [kind, ranges] of [
  [SIGN, ['\u0e00\u109f', '\u1780\u17ff', '\u20a0\u2bff', '\u2e80\ua4cf', '\uac00\ufaff']],
  [SEPARATOR, ['\0/', ':@', '[`', '{\xbf', '\u060c\u060c', '\u061f\u061f', '\u0964\u0965', '\u2000\u206f']],
  [SEPARATOR, ['\u3000\u3003', '\u3008\u301f']],
] as const) {
  for (const range of ranges) KINDS.fill(kind, range.charCodeAt(0), range.charCodeAt(1) + 1);
}

const STEM = 4;
const LONGEST_RUN = 4;
const SEED = 0x811c9dc5 | 0;

export const FEATURE_BITS = 20;

/** A step of FNV-1a. */
const mix = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193);
/** Makes a feature of a hash, with every bit well mixed. */
const spread = (hash: number): number => Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> (32 - FEATURE_BITS);

export type Visit = (feature: number) => void;

/** Without case, accents and the variant forms of a character. */
export function fold(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  return text
    .replace(SETTLED, (run) => run.normalize('NFKD').toLowerCase().replace(IGNORED, '').normalize('NFC'))
    .replace(IGNORED, '')
    .replace(UNPLAIN, (letter) => PLAIN[letter] as string);
}

/** The few features that the index lists a row under: words, their stems, signs and pairs of signs. */
export function visitTerms(folded: string, visit: Visit): void {
  let word = SEED;
  let length = 0;
  let lastSign = 0;
  for (let at = 0; at <= folded.length; at++) {
    const code = at < folded.length ? folded.charCodeAt(at) : 0;
    const kind = KINDS[code];
    if (kind === LETTER) {
      if (length++ === STEM) visit(spread(word));
      word = mix(word, code);
      lastSign = 0;
      continue;
    }
    if (length > 0) visit(spread(word));
    word = SEED;
    length = 0;
    const sign = kind === SIGN ? (folded.codePointAt(at) as number) : 0;
    if (sign) visit(spread(mix(SEED, sign)));
    if (sign && lastSign) visit(spread(mix(mix(SEED, lastSign), sign)));
    if (sign > 0xffff) at++;
    lastSign = sign;
  }
}

/** What two texts are compared by: every short run of characters, across words and punctuation, and each sign. */
export function visitRuns(folded: string, visit: Visit): void {
  const text = ` ${folded.replace(/\s+/g, ' ').trim()} `;
  for (let start = 0; start < text.length; start++) {
    const first = text.charCodeAt(start);
    let run = mix(SEED, first);
    if (KINDS[first] === SIGN) visit(spread(run));
    for (let at = start + 1; at < start + LONGEST_RUN && at < text.length; at++) {
      run = mix(run, text.charCodeAt(at));
      visit(spread(run));
    }
  }
}
