// Indexes inputs by runs of a few words, so that one pass over a text finds copies of them all.
import { mixHash, splitWords } from './words.ts';

export const RUN_WORDS = 6;
/** A part of an input counts once it has half of the input's distinctive runs, kept within these bounds. */
const PART_RUNS = { least: 8, most: 50 };
/** One for each bit of a number. */
const SAMPLES_PER_INPUT = 32;
/** The samples of a very large exam would take more memory than its text, so each input gets fewer. */
const MOST_SAMPLES = 800_000;
const FEWEST_SAMPLES = 8;
const RUN_BASE = 0x01000193;
const MOST_COUNTERS = 2 ** 26;
const FEWEST_BUCKETS = 2 ** 16;

export interface InputPattern {
  input: string;
  /** Where its words are in the index's `hashes`. */
  start: number;
  length: number;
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
  run: Int32Array;
  pattern: Int32Array;
  /** Where the run starts in its pattern. */
  offset: Int32Array;
}

export interface Index {
  patterns: InputPattern[];
  /** The words of all the patterns, one after another. */
  hashes: Int32Array;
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

const chooseRunLength = ({ length }: InputPattern): number => (length >= RUN_WORDS ? RUN_WORDS : Math.min(length, 3));

function listRuns(hashes: Int32Array, pattern: InputPattern): Int32Array {
  return hashRuns(hashes.subarray(pattern.start, pattern.start + pattern.length), chooseRunLength(pattern));
}

function isCommonPhrase(input: string, words: number): boolean {
  if (words > RUN_WORDS) return false;
  const letters = input.replace(/[^\p{L}\p{N}]/gu, '');
  return (words <= 2 ? letters.length < 20 : letters.length <= 4) && !/\d{4}/.test(letters);
}

function growTo(list: Int32Array, length: number): Int32Array<ArrayBuffer> {
  const longer = new Int32Array(length);
  longer.set(list);
  return longer;
}

const toPowerOfTwo = (least: number): number => 2 ** Math.ceil(Math.log2(least));

function createPatterns(inputs: string[], practice: string[]): Pick<Index, 'patterns' | 'hashes'> {
  const heldOut = new Set(inputs);
  const all = [...heldOut, ...new Set(practice)];
  // Room for a word in each character. The part that is never written takes no memory.
  let hashes = new Int32Array(all.reduce((sum, input) => sum + input.length, 0));
  const patterns: InputPattern[] = [];
  let start = 0;
  for (const [position, input] of all.entries()) {
    const words = splitWords(input).hashes;
    const { length } = words;
    if (length === 0) continue;
    // One character can stand for several words, as the sign for a company does in Japanese.
    if (start + length > hashes.length) hashes = growTo(hashes, 2 * (start + length));
    hashes.set(words, start);
    const isPractice = position >= heldOut.size;
    const isCommon = isCommonPhrase(input, length);
    patterns.push({ input, start, length, isPractice, isCommon, anchor: 0, samplesNeeded: SAMPLES_PER_INPUT });
    start += length;
  }
  return { patterns, hashes: hashes.subarray(0, start) };
}

/** How many times each run occurs in all the patterns. A collision can only make a run look less distinctive. */
function countRuns(hashes: Int32Array, patterns: InputPattern[]): (run: number) => number {
  const counts = new Uint8ClampedArray(toPowerOfTwo(Math.min(MOST_COUNTERS, 1 + 32 * hashes.length)));
  const mask = counts.length - 1;
  const count = (run: number): number => counts[run & mask] as number;
  for (const pattern of patterns) for (const run of listRuns(hashes, pattern)) counts[run & mask] = count(run) + 1;
  return count;
}

function findRarest(runs: Int32Array, count: (run: number) => number): number {
  const unique = runs.findIndex((run) => count(run) === 1);
  if (unique >= 0) return unique;
  const counts = runs.map(count);
  return counts.indexOf(counts.reduce((a, b) => Math.min(a, b)));
}

function createProbes(patterns: InputPattern[], samples: number): Probes {
  const size = patterns.reduce(
    (sum, { length, isPractice }) => sum + 1 + (isPractice ? 0 : Math.min(length, samples)),
    1,
  );
  return {
    buckets: new Int32Array(toPowerOfTwo(Math.max(FEWEST_BUCKETS, size))),
    next: new Int32Array(size),
    run: new Int32Array(size),
    pattern: new Int32Array(size),
    offset: new Int32Array(size),
  };
}

/** The builder may copy `practice` inputs, so what an input shares with one of them is no sign of a copy. */
export function indexInputs(inputs: string[], practice: string[]): Index {
  const { patterns, hashes } = createPatterns(inputs, practice);
  const count = countRuns(hashes, patterns);
  const samples = Math.max(FEWEST_SAMPLES, Math.min(SAMPLES_PER_INPUT, Math.floor(MOST_SAMPLES / inputs.length)));
  const probes = createProbes(patterns, samples);
  let probe = 0;
  for (const [number, pattern] of patterns.entries()) {
    const runs = listRuns(hashes, pattern);
    const add = (offset: number): number => {
      const run = runs[offset] as number;
      const bucket = run & (probes.buckets.length - 1);
      probe++;
      probes.next[probe] = probes.buckets[bucket] as number;
      probes.buckets[bucket] = probe;
      probes.run[probe] = run;
      probes.pattern[probe] = number;
      probes.offset[probe] = offset;
      return probe;
    };
    pattern.anchor = add(findRarest(runs, count));
    if (pattern.isPractice) continue;

    const distinctive: number[] = [];
    for (let offset = 0; offset < runs.length; offset++)
      if (count(runs[offset] as number) === 1) distinctive.push(offset);
    if (distinctive.length < PART_RUNS.least) continue;
    const step = Math.ceil(distinctive.length / samples);
    const runsNeeded = Math.max(PART_RUNS.least, Math.min(PART_RUNS.most, distinctive.length / 2));
    pattern.samplesNeeded = Math.max(3, Math.floor(runsNeeded / step));
    for (let at = 0; at < distinctive.length; at += step) add(distinctive[at] as number);
  }
  const reach = 1 + patterns.reduce((most, { length }) => Math.max(most, length), 0);
  return { patterns, hashes, probes, runLengths: [...new Set(patterns.map(chooseRunLength))], reach };
}
