// Finds copies of many inputs in one pass over a text, by looking up each run of a few words.
import { hashRuns, type Index, type InputPattern, indexInputs, RUN_WORDS } from './patterns.ts';
import { splitWords, type Words } from './words.ts';

export { type Index, indexInputs };

/** What a text has shown of one input so far. It holds numbers only, so it can be stored. */
export interface Trace {
  /** The input's place in the index. */
  pattern: number;
  line: number;
  /** A bit for each of its samples that was met. A whole copy sets them all. */
  samples: number;
}

/** By pattern. */
export type Traces = Map<number, Trace>;

const ALL_SAMPLES = ~0;

/** A span of words in the text. */
interface Match extends Trace {
  start: number;
  end: number;
  isPractice: boolean;
}

/** The run at `at` is the probe's, and not merely of the same hash. */
function matchProbe({ patterns, hashes, probes }: Index, probe: number, words: Words, at: number): Match | undefined {
  const pattern = probes.pattern[probe] as number;
  const offset = probes.offset[probe] as number;
  const { start: first, length, anchor, isCommon, isPractice } = patterns[pattern] as InputPattern;
  const isWhole = probe === anchor;
  const shift = at - offset;
  const start = isWhole ? shift : at;
  const end = start + (isWhole ? length : RUN_WORDS);
  if (start < 0 || end > words.hashes.length) return undefined;
  for (let word = start; word < end; word++) if (words.hashes[word] !== hashes[first + word - shift]) return undefined;
  if (isCommon && !(words.opensField[start] && (words.opensField[end] ?? true))) return undefined;
  const samples = isWhole ? ALL_SAMPLES : 1 << (probe - anchor - 1);
  return { pattern, line: words.lines[start] as number, samples, start, end, isPractice };
}

function listMatches(index: Index, words: Words, from: number, to: number): Match[] {
  const { buckets, next, run } = index.probes;
  const start = Math.max(0, from);
  const matches: Match[] = [];
  for (const length of index.runLengths) {
    const runs = hashRuns(words.hashes.subarray(start, to + length), length);
    for (let at = 0; at < runs.length; at++) {
      let probe = buckets[(runs[at] as number) & (buckets.length - 1)] as number;
      for (; probe !== 0; probe = next[probe] as number) {
        const match = run[probe] === runs[at] && matchProbe(index, probe, words, start + at);
        if (match) matches.push(match);
      }
    }
  }
  return matches;
}

/** Leaves out practice inputs, and whatever lies within a longer one. */
function dropPractice(matches: Match[]): Match[] {
  const ordered = matches.toSorted(
    (a, b) => a.start - b.start || b.end - a.end || Number(a.isPractice) - Number(b.isPractice),
  );
  let practiceEnd = 0;
  return ordered.filter(({ isPractice, end }) => {
    if (isPractice) practiceEnd = Math.max(practiceEnd, end);
    return end > practiceEnd;
  });
}

/** Adds the matches that start from word `from` and before word `to`. The words within reach of those must be there. */
export function addTraces(traces: Traces, index: Index, words: Words, from: number, to: number): void {
  const matches = dropPractice(listMatches(index, words, from - index.reach, to + index.reach));
  for (const { pattern, line, samples, start } of matches) {
    if (start < from || start >= to) continue;
    const earlier = traces.get(pattern);
    traces.set(pattern, { pattern, line: earlier?.line ?? line, samples: samples | (earlier?.samples ?? 0) });
  }
}

const countBits = (bits: number): number => (bits === 0 ? 0 : 1 + countBits(bits & (bits - 1)));

/** The inputs of which the traces show enough, each with its first line. */
export function toCopies({ patterns }: Index, traces: Iterable<Trace>): Map<string, number> {
  const copies = new Map<string, number>();
  for (const { pattern, line, samples } of traces) {
    const { input, samplesNeeded } = patterns[pattern] as InputPattern;
    if (countBits(samples) >= samplesNeeded) copies.set(input, line);
  }
  return copies;
}

/** The inputs that were copied into `text`, whole or in large part, each with its first line. */
export function findCopies(index: Index, text: string): Map<string, number> {
  const words = splitWords(text);
  const traces: Traces = new Map();
  addTraces(traces, index, words, 0, words.hashes.length);
  return toCopies(index, traces.values());
}
