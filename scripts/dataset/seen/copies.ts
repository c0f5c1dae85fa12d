// Finds copies of many inputs in one pass over a text, by looking up each run of a few words.
import { mixHash, splitWords, type Words } from './words.ts';

const RUN_WORDS = 6;
/** A part of an input counts once it has half of the input's distinctive runs, kept within these bounds. */
const PART_RUNS = { least: 8, most: 50 };
const SAMPLES_PER_INPUT = 32;

interface Pattern {
  input: string;
  hashes: number[];
  isPractice: boolean;
  /** It could occur in any prose, so it counts only as a whole line, cell or quoted string. */
  isCommon: boolean;
  /** How many of its sampled runs make a copy. */
  samplesNeeded: number;
}

/** A run of a pattern's words. An `anchor` leads to a comparison of the whole; a `sample` counts towards a part. */
interface Probe {
  kind: 'anchor' | 'sample';
  pattern: Pattern;
  offset: number;
}

export interface Index {
  probes: Map<number, Probe[]>;
  runLengths: number[];
}

/** A span of words in the text. */
interface Match {
  pattern: Pattern;
  start: number;
  end: number;
}

function hashRun(hashes: number[], start: number, length: number): number {
  let hash = length;
  for (let at = start; at < start + length; at++) hash = mixHash(hash, hashes[at] as number);
  return hash >>> 2;
}

const chooseRunLength = ({ hashes: { length } }: Pattern): number =>
  length >= RUN_WORDS ? RUN_WORDS : Math.min(length, 3);

function listRuns(pattern: Pattern): number[] {
  const length = chooseRunLength(pattern);
  return pattern.hashes.slice(length - 1).map((_, offset) => hashRun(pattern.hashes, offset, length));
}

function createPattern(input: string, isPractice: boolean): Pattern {
  const { hashes } = splitWords(input);
  const letters = input.replace(/[^\p{L}\p{N}]/gu, '');
  const isShort = hashes.length <= 2 ? letters.length < 20 : letters.length <= 4;
  return { input, hashes, isPractice, isCommon: isShort && !/\d{4}/.test(letters), samplesNeeded: 0 };
}

/** How many times each run occurs in all the patterns. A collision can only make a run look less distinctive. */
function countRuns(patterns: Pattern[]): (run: number) => number {
  const total = patterns.reduce((sum, { hashes }) => sum + hashes.length, 0);
  const counts = new Uint8ClampedArray(Math.min(2 ** 28, 1 + 32 * total));
  const count = (run: number): number => counts[run % counts.length] as number;
  for (const pattern of patterns) for (const run of listRuns(pattern)) counts[run % counts.length] = count(run) + 1;
  return count;
}

/** The builder may copy `practice` inputs, so what an input shares with one of them is no sign of a copy. */
export function indexInputs(inputs: string[], practice: string[]): Index {
  const patterns = [
    ...[...new Set(inputs)].map((input) => createPattern(input, false)),
    ...[...new Set(practice)].map((input) => createPattern(input, true)),
  ].filter(({ hashes }) => hashes.length > 0);
  const count = countRuns(patterns);
  const probes: Index['probes'] = new Map();
  for (const pattern of patterns) {
    const runs = listRuns(pattern);
    const add = (kind: Probe['kind'], offset: number): void => {
      const [run, probe] = [runs[offset] as number, { kind, pattern, offset }];
      if (!probes.get(run)?.push(probe)) probes.set(run, [probe]);
    };
    const counts = runs.map(count);
    add('anchor', counts.indexOf(counts.reduce((a, b) => Math.min(a, b))));

    const distinctive = [...counts.keys()].filter((offset) => counts[offset] === 1);
    if (pattern.isPractice || distinctive.length < PART_RUNS.least) continue;
    const step = Math.ceil(distinctive.length / SAMPLES_PER_INPUT);
    const runsNeeded = Math.max(PART_RUNS.least, Math.min(PART_RUNS.most, distinctive.length / 2));
    pattern.samplesNeeded = Math.max(3, Math.floor(runsNeeded / step));
    for (let at = 0; at < distinctive.length; at += step) add('sample', distinctive[at] as number);
  }
  return { probes, runLengths: [...new Set(patterns.map(chooseRunLength))] };
}

/** The words at `at` are the probe's, and not merely of the same hash. */
function matchProbe({ kind, pattern, offset }: Probe, words: Words, at: number): Match | undefined {
  const [from, to] = kind === 'anchor' ? [0, pattern.hashes.length] : [offset, offset + RUN_WORDS];
  const shift = at - offset;
  for (let word = from; word < to; word++) if (words.hashes[shift + word] !== pattern.hashes[word]) return undefined;
  const [start, end] = [shift + from, shift + to];
  const isField = words.opensField[start] && (words.opensField[end] ?? true);
  return pattern.isCommon && !isField ? undefined : { pattern, start, end };
}

/** Leaves out practice inputs, and whatever lies within a longer one. */
function dropPractice(matches: Match[]): Match[] {
  const ordered = matches.toSorted(
    (a, b) => a.start - b.start || b.end - a.end || Number(a.pattern.isPractice) - Number(b.pattern.isPractice),
  );
  let practiceEnd = 0;
  return ordered.filter(({ pattern, end }) => {
    if (pattern.isPractice) practiceEnd = Math.max(practiceEnd, end);
    return end > practiceEnd;
  });
}

/** The inputs that were copied into `text`, whole or in large part, each with its first line. */
export function findCopies({ probes, runLengths }: Index, text: string): Map<string, number> {
  const words = splitWords(text);
  const matches: Match[] = [];
  const parts = new Map<Pattern, { first: Match; samples: Set<Probe> }>();
  for (const length of runLengths) {
    for (let at = 0; at + length <= words.hashes.length; at++) {
      for (const probe of probes.get(hashRun(words.hashes, at, length)) ?? []) {
        const match = matchProbe(probe, words, at);
        if (match && probe.kind === 'anchor') matches.push(match);
        else if (match) {
          const part = parts.get(probe.pattern) ?? { first: match, samples: new Set() };
          parts.set(probe.pattern, part);
          part.samples.add(probe);
        }
      }
    }
  }
  for (const [pattern, { first, samples }] of parts) if (samples.size >= pattern.samplesNeeded) matches.push(first);
  const copies = new Map<string, number>();
  for (const { pattern, start } of dropPractice(matches))
    if (!copies.has(pattern.input)) copies.set(pattern.input, words.lines[start] as number);
  return copies;
}
