// Indexes inputs by runs of a few words, so that one pass over a text finds copies of them all.
import { mixHash, splitWords } from './words.ts';

export const RUN_WORDS = 6;
/** A part of an input counts once it has half of the input's distinctive runs, kept within these bounds. */
const PART_RUNS = { least: 8, most: 50 };
/** One for each bit of a number. */
const SAMPLES_PER_INPUT = 32;
const RUN_BASE = 0x01000193;
const MOST_COUNTERS = 2 ** 26;
const FEWEST_BUCKETS = 2 ** 16;

export interface InputPattern {
  input: string;
  hashes: Int32Array;
  isPractice: boolean;
  /** It could occur in any prose, so it counts only as a whole line, cell or quoted string. */
  isCommon: boolean;
  /** Its first probe, which leads to a comparison of the whole. Those that follow are samples of its runs. */
  anchor: number;
  /** How many of its samples make a copy. */
  samplesNeeded: number;
}

/**
 * A hash table of runs. A large exam has millions, so a probe is a position in these lists, and not an object.
 * Probes are numbered from 1, and 0 ends a bucket.
 */
interface Probes {
  buckets: Int32Array;
  next: Int32Array;
  pattern: Int32Array;
  /** Where the run starts in its pattern. */
  offset: Int32Array;
}

export interface Index {
  patterns: InputPattern[];
  probes: Probes;
  runLengths: number[];
  /** No word further than this from the start of a copy has a bearing on it. */
  reach: number;
}

/** A hash of each run of `length` words, by where it starts. Each is worked out from the one before. */
export function hashRuns(hashes: Int32Array, length: number): Int32Array {
  const runs = new Int32Array(Math.max(0, hashes.length - length + 1));
  let oldestWeight = 1;
  let sum = 0;
  for (let at = 0; at < length - 1; at++) {
    sum = (Math.imul(sum, RUN_BASE) + (hashes[at] as number)) | 0;
    oldestWeight = Math.imul(oldestWeight, RUN_BASE);
  }
  for (let at = 0; at < runs.length; at++) {
    sum = (Math.imul(sum, RUN_BASE) + (hashes[at + length - 1] as number)) | 0;
    runs[at] = mixHash(length, sum) >>> 2;
    sum = (sum - Math.imul(hashes[at] as number, oldestWeight)) | 0;
  }
  return runs;
}

export const chooseRunLength = ({ hashes: { length } }: InputPattern): number =>
  length >= RUN_WORDS ? RUN_WORDS : Math.min(length, 3);

const listRuns = (pattern: InputPattern): Int32Array => hashRuns(pattern.hashes, chooseRunLength(pattern));

function isCommonPhrase(input: string, words: number): boolean {
  if (words > RUN_WORDS) return false;
  const letters = input.replace(/[^\p{L}\p{N}]/gu, '');
  return (words <= 2 ? letters.length < 20 : letters.length <= 4) && !/\d{4}/.test(letters);
}

function createPattern(input: string, isPractice: boolean): InputPattern {
  const { hashes } = splitWords(input);
  const isCommon = isCommonPhrase(input, hashes.length);
  return { input, hashes, isPractice, isCommon, anchor: 0, samplesNeeded: SAMPLES_PER_INPUT };
}

/** How many times each run occurs in all the patterns. A collision can only make a run look less distinctive. */
function countRuns(patterns: InputPattern[]): (run: number) => number {
  const total = patterns.reduce((sum, { hashes }) => sum + hashes.length, 0);
  const counts = new Uint8ClampedArray(Math.min(MOST_COUNTERS, 1 + 32 * total));
  const count = (run: number): number => counts[run % counts.length] as number;
  for (const pattern of patterns) for (const run of listRuns(pattern)) counts[run % counts.length] = count(run) + 1;
  return count;
}

function createProbes(patterns: InputPattern[]): Probes {
  const size = patterns.reduce(
    (sum, { hashes, isPractice }) => sum + 1 + (isPractice ? 0 : Math.min(hashes.length, SAMPLES_PER_INPUT)),
    1,
  );
  return {
    buckets: new Int32Array(2 ** Math.ceil(Math.log2(Math.max(FEWEST_BUCKETS, size)))),
    next: new Int32Array(size),
    pattern: new Int32Array(size),
    offset: new Int32Array(size),
  };
}

/** The builder may copy `practice` inputs, so what an input shares with one of them is no sign of a copy. */
export function indexInputs(inputs: string[], practice: string[]): Index {
  const patterns = [
    ...[...new Set(inputs)].map((input) => createPattern(input, false)),
    ...[...new Set(practice)].map((input) => createPattern(input, true)),
  ].filter(({ hashes }) => hashes.length > 0);
  const count = countRuns(patterns);
  const probes = createProbes(patterns);
  let probe = 0;
  for (const [number, pattern] of patterns.entries()) {
    const runs = listRuns(pattern);
    const add = (offset: number): number => {
      const bucket = (runs[offset] as number) & (probes.buckets.length - 1);
      probe++;
      probes.next[probe] = probes.buckets[bucket] as number;
      probes.buckets[bucket] = probe;
      probes.pattern[probe] = number;
      probes.offset[probe] = offset;
      return probe;
    };
    const counts = runs.map(count);
    pattern.anchor = add(counts.indexOf(counts.reduce((a, b) => Math.min(a, b))));
    if (pattern.isPractice) continue;

    const distinctive = [...counts.keys()].filter((offset) => counts[offset] === 1);
    if (distinctive.length < PART_RUNS.least) continue;
    const step = Math.ceil(distinctive.length / SAMPLES_PER_INPUT);
    const runsNeeded = Math.max(PART_RUNS.least, Math.min(PART_RUNS.most, distinctive.length / 2));
    pattern.samplesNeeded = Math.max(3, Math.floor(runsNeeded / step));
    for (let at = 0; at < distinctive.length; at += step) add(distinctive[at] as number);
  }
  const reach = 1 + patterns.reduce((most, { hashes }) => Math.max(most, hashes.length), 0);
  return { patterns, probes, runLengths: [...new Set(patterns.map(chooseRunLength))], reach };
}
