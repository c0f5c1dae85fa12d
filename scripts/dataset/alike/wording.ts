// Reduces an input to its words and clauses, without its numbers, and marks the clauses that other inputs have too.
import { countLabels, foldCell, type LabelCounts } from '../groups.ts';

/**
 * A short hash for each word, whose low bits are the flags below. A large table has 20 million words, so each gets
 * two bytes. That is enough, since words are compared in runs.
 */
export type Wording = Uint16Array;

const FLAG_BITS = 4;
export const STARTS_CLAUSE = 1;
/** The clause stands in a few inputs or more. */
export const RECURS = 2;
/** It stands in many. */
export const FREQUENT = 4;
/** It says nothing about the label, as a greeting or a footer does not. */
export const TEMPLATE = 8;

const FEW = 3;
const MANY = 20;
/** With no labels to go by, a clause in half of a table this small may still be one ticket and its copies. */
const SMALL_TABLE = 20;
const MAIN_LABEL_SHARE = 3 / 4;

const SPACELESS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** Thai ends a clause with a space. */
const CLAUSE_END = /[.,:](?!\d)|[;!?()[\]"|>—。、،؟।]| - |(?<=[\u0E01-\u0E5B]) /;
const WORD = /[\p{L}\p{M}\p{N}\p{ExtPict}]+/gu;
const DIGIT = /\p{N}/u;

let segmenter: Intl.Segmenter | undefined;

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function hashWord(word: string): number {
  let hash = 1;
  for (let at = 0; at < word.length; at++) hash = mix(hash, word.charCodeAt(at));
  return hash << FLAG_BITS;
}

/** The segmenter's time grows with the square of a text's length, so it gets a piece at a time. */
function splitSpaceless(token: string): string[] {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  const words: string[] = [];
  for (const piece of token.match(/.{1,200}/gu) ?? [])
    for (const { segment } of segmenter.segment(piece)) words.push(segment);
  return words;
}

/** As a `Wording`, but with whole hashes, which tell any two words apart. */
export function readWords(text: string): number[] {
  const folded = foldCell(text.replaceAll('\n', '|'));
  const isSpaceless = SPACELESS.test(folded);
  const words: number[] = [];
  for (const clause of folded.split(CLAUSE_END)) {
    const tokens: string[] = clause.match(WORD) ?? [];
    const found = isSpaceless ? tokens.flatMap(splitSpaceless) : tokens;
    let flag = STARTS_CLAUSE;
    for (const word of DIGIT.test(clause) ? found.filter((word) => !DIGIT.test(word)) : found) {
      words.push(hashWord(word) | flag);
      flag = 0;
    }
  }
  return words;
}

export const readWording = (text: string): Wording => new Uint16Array(readWords(text));

/** In a file name, an address or a sum, the numbers are the content. */
export function isProse(text: string, words: number[]): boolean {
  return words.length >= 2 && (/\s/.test(text) || SPACELESS.test(text));
}

export const hasFlag = (wording: Wording, at: number, flag: number): boolean => ((wording[at] as number) & flag) !== 0;

export const extendHash = (hash: number, word: number): number => mix(hash, word >> FLAG_BITS);

export function hashWords(wording: ArrayLike<number>, start: number, end: number, seed = 1): number {
  let hash = seed;
  for (let at = start; at < end; at++) hash = extendHash(hash, wording[at] as number);
  return hash;
}

/** Long enough that no two texts of a large table share one by chance. */
export function hashWordsWidely(words: ArrayLike<number>): number {
  return hashWords(words, 0, words.length) * 2 ** 20 + (hashWords(words, 0, words.length, 2) >>> 12);
}

/** The hash of each run of `length` words, by where it starts. */
export function hashWordRuns(wording: Wording, length: number): number[] {
  const runs: number[] = [];
  for (let at = 0; at + length <= wording.length; at++) runs.push(hashWords(wording, at, at + length));
  return runs;
}

export type Span = [start: number, end: number];

export function forEachClause(wording: Wording, visit: (start: number, end: number) => void): void {
  let start = 0;
  for (let at = 1; at <= wording.length; at++) {
    if (at < wording.length && !hasFlag(wording, at, STARTS_CLAUSE)) continue;
    visit(start, at);
    start = at;
  }
}

export function findMainLabel(counts: LabelCounts): { label: string; count: number; total: number; isClear: boolean } {
  let main = { label: '', count: 0 };
  let total = 0;
  for (const [label, count] of counts) {
    total += count;
    if (count > main.count) main = { label, count };
  }
  return { ...main, total, isClear: main.count >= total * MAIN_LABEL_SHARE };
}

/** A clause is template when it goes with any label, or with most rows of the rarer labels too. */
function chooseFlags(counts: LabelCounts, table: LabelCounts, tableSize: number): number {
  const { label, count, total, isClear } = findMainLabel(counts);
  if (total < FEW) return 0;
  const others = tableSize - (table.get(label) ?? 0);
  const isEverywhere = others > 0 ? total - count > others / 2 : total > Math.max(tableSize, SMALL_TABLE) / 2;
  return RECURS | (total >= MANY ? FREQUENT : 0) | (isEverywhere || !isClear ? TEMPLATE : 0);
}

/** Sets the flags of every word. Each text is a different wording, with the different labels that it has. */
export function markClauses(texts: { wording: Wording; labels: string[] }[]): void {
  const forEach = (
    visit: (clause: number, labels: string[], words: Wording, start: number, end: number) => void,
  ): void => {
    for (const { wording, labels } of texts)
      forEachClause(wording, (start, end) => visit(hashWords(wording, start, end), labels, wording, start, end));
  };
  // Most clauses occur once. A rough count by hash finds the few whose labels are worth counting.
  const rough = new Uint8ClampedArray(texts.reduce((sum, { wording }) => sum + wording.length, 1));
  const toSlot = (clause: number): number => (clause >>> 0) % rough.length;
  forEach((clause, labels) => {
    rough[toSlot(clause)] = (rough[toSlot(clause)] as number) + labels.length;
  });
  const clauses = new Map<number, LabelCounts>();
  forEach((clause, labels) => {
    if ((rough[toSlot(clause)] as number) >= FEW) clauses.set(clause, countLabels(labels, clauses.get(clause)));
  });

  const table = countLabels(texts.flatMap(({ labels }) => labels));
  const { total } = findMainLabel(table);
  const flags = new Map([...clauses].map(([clause, counts]) => [clause, chooseFlags(counts, table, total)]));
  forEach((clause, _, words, start, end) => {
    const flag = flags.get(clause);
    if (flag) for (let at = start; at < end; at++) words[at] = (words[at] as number) | flag;
  });
}
