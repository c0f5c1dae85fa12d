// Finds the words that many inputs open or close with. Without punctuation, nothing else shows where a greeting ends.
import { extendHash, type Wording } from './wording.ts';

const FEWEST_INPUTS = 5;
const LONGEST_EDGE = 12;
/** A signature may end in a name that no other input has. */
const LONGEST_NAME = 2;
/** Longer inputs share enough words to be compared by those. */
export const LONGEST_INPUT = 100;
/** Counts are kept in a count-min sketch of two slots each, since a `Map` of every edge would take far more memory. */
const SLOTS_PER_WORD = 8;
const FEWEST_SLOTS = 1 << 16;

/** Where an input's request may start and end, from the outside in. The first of each is the input's own. */
export interface Cuts {
  starts: number[];
  ends: number[];
}

/** The hashes of the first word, the first two and so on, reading forwards (1) or backwards (-1) from `first`. */
function hashEdges(wording: Wording, first: number, step: 1 | -1): number[] {
  const hashes: number[] = [];
  for (let at = first; at >= 0 && at < wording.length && hashes.length < LONGEST_EDGE; at += step)
    hashes.push(extendHash(hashes.at(-1) ?? step, wording[at] as number));
  return hashes;
}

const hashOpenings = (wording: Wording): number[] => hashEdges(wording, 0, 1);
/** One list for each length of a name, from 0. */
const hashClosings = (wording: Wording): number[][] =>
  Array.from({ length: LONGEST_NAME + 1 }, (_, name) => hashEdges(wording, wording.length - 1 - name, -1));

export function learnEdges(wordings: Wording[]): (wording: Wording) => Cuts {
  const short = wordings.filter(({ length }) => length <= LONGEST_INPUT);
  const counts = new Uint16Array(
    short.reduce((sum, { length }) => sum + SLOTS_PER_WORD * Math.min(length, LONGEST_EDGE), FEWEST_SLOTS),
  );
  const toSlot = (hash: number): number => (hash >>> 0) % counts.length;
  const readSlot = (hash: number): number => counts[toSlot(hash)] as number;
  const readCount = (hash: number | undefined): number =>
    hash === undefined ? 0 : Math.min(readSlot(hash), readSlot(extendHash(hash, 0)));
  for (const wording of short)
    for (const hashes of [hashOpenings(wording), ...hashClosings(wording)])
      for (const hash of hashes) {
        const count = Math.min(readCount(hash) + 1, 0xffff);
        counts[toSlot(hash)] = Math.max(readSlot(hash), count);
        counts[toSlot(extendHash(hash, 0))] = Math.max(readSlot(extendHash(hash, 0)), count);
      }

  /** An edge ends where the inputs that have it go on in different ways. */
  const listLengths = (hashes: number[]): number[] => {
    const lengths: number[] = [];
    for (let at = 0; readCount(hashes[at]) >= FEWEST_INPUTS; at++)
      if (readCount(hashes[at + 1]) < Math.max(FEWEST_INPUTS, readCount(hashes[at]) * 0.75)) lengths.push(at + 1);
    return lengths;
  };
  return (wording) => {
    const { length } = wording;
    if (length > LONGEST_INPUT) return { starts: [0], ends: [length] };
    const ends = hashClosings(wording).flatMap((hashes, name) =>
      listLengths(hashes).map((edge) => length - name - edge),
    );
    return {
      starts: [0, ...listLengths(hashOpenings(wording))],
      ends: [length, ...new Set(ends)].sort((a, b) => b - a),
    };
  };
}
