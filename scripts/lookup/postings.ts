// For each term, the rows that have it. This finds the few rows that are worth a full comparison.
// biome-ignore-all lint/style/noNonNullAssertion: the tables are read within their lengths, in the hottest loops.
import { visitTerms } from './features.ts';
import type { SearchIndex } from './index-file.ts';
import { sizeTable } from './weights.ts';

/** At two or three bytes each. Where the rows have more terms, each is listed under its rarest. */
const MOST_POSTINGS = 12_000_000;

type Postings = Pick<SearchIndex, 'rowLengths' | 'termStarts' | 'postings'>;

/** The rows' inputs, folded. */
interface Texts {
  total: number;
  /** A bound on the length of them all. */
  size: number;
  read(place: number): string;
  /** Some of them. */
  sample: string[];
}

/** The slots of each row's terms, one row after another. */
function listTerms({ total, size, read, sample }: Texts, slots: number, mostPostings: number) {
  const mask = slots - 1;
  const uses = new Uint32Array(slots);
  const mostInRow = Math.ceil(mostPostings / Math.max(1, total));
  for (const text of sample) visitTerms(text, (term) => uses[term & mask]!++);
  const terms = new Uint32Array(Math.min(total * mostInRow, size * 2));
  const rowLengths = new Uint32Array(total);
  const lastRows = new Int32Array(slots).fill(-1);
  const own = new Uint32Array(slots);
  let length = 0;
  let place = 0;
  const add = (term: number): void => {
    const slot = term & mask;
    if (lastRows[slot] === place) return;
    lastRows[slot] = place;
    // The slot is in the low bits, so that sorting these numbers puts the rarest terms first.
    own[length++] = Math.min(uses[slot]!, 0xfff) * slots + slot;
  };
  for (let end = 0; place < total; place++) {
    length = 0;
    visitTerms(read(place), add);
    if (length > mostInRow) own.subarray(0, length).sort();
    length = Math.min(length, mostInRow, terms.length - end);
    for (let at = 0; at < length; at++) terms[end++] = own[at]! & mask;
    rowLengths[place] = length;
  }
  return { terms, rowLengths };
}

export function buildPostings(texts: Texts, mostPostings = MOST_POSTINGS): Postings {
  const slots = sizeTable(texts.size / 2);
  const { terms, rowLengths } = listTerms(texts, slots, mostPostings);
  const visitGaps = (visit: (slot: number, gap: number) => void): void => {
    const lastRows = new Int32Array(slots).fill(-1);
    for (let place = 0, at = 0; place < texts.total; place++) {
      for (const end = at + rowLengths[place]!; at < end; at++) {
        const slot = terms[at]!;
        visit(slot, place - lastRows[slot]!);
        lastRows[slot] = place;
      }
    }
  };
  const termStarts = new Uint32Array(slots + 1);
  visitGaps((slot, gap) => {
    for (let rest = gap; rest > 0; rest >>>= 7) termStarts[slot + 1]!++;
  });
  for (let slot = 0; slot < slots; slot++) termStarts[slot + 1]! += termStarts[slot]!;
  const postings = new Uint8Array(termStarts[slots]!);
  const ends = termStarts.slice();
  visitGaps((slot, gap) => {
    for (let rest = gap; rest > 0; rest >>>= 7) postings[ends[slot]!++] = rest > 127 ? (rest & 127) | 128 : rest;
  });
  return { rowLengths, termStarts, postings };
}

/** Writes the rows of a slot into `places`, and gives their number. */
function readPlaces({ termStarts, postings }: Postings, slot: number, places: Uint32Array): number {
  let found = 0;
  for (let at = termStarts[slot]!, end = termStarts[slot + 1]!, place = -1, shift = 0; at < end; at++) {
    const byte = postings[at]!;
    place += (byte & 127) << shift;
    shift = byte > 127 ? shift + 7 : 0;
    if (shift === 0) places[found++] = place;
  }
  return found;
}

/** The places of at most `most` rows, those that share the most and the rarest terms with the text first. */
export function findCandidates(index: Postings, folded: string, most: number, skipped: number[]): number[] {
  const { rowLengths, termStarts } = index;
  const total = rowLengths.length;
  const slots = new Set<number>();
  visitTerms(folded, (term) => slots.add(term & (termStarts.length - 2)));
  const scores = new Float32Array(total);
  const places = new Uint32Array(total);
  for (const slot of slots) {
    const found = readPlaces(index, slot, places);
    const weight = Math.log(1 + total / found);
    for (let at = 0; at < found; at++) scores[places[at]!]! += weight;
  }
  for (const place of skipped) scores[place] = 0;
  const best: number[] = [];
  const keepBest = (): number[] => best.sort((a, b) => scores[b]! - scores[a]! || a - b).splice(most);
  for (let place = 0, bar = 0; place < total; place++) {
    if (scores[place] === 0) continue;
    scores[place]! /= Math.sqrt(rowLengths[place]!);
    if (scores[place]! > bar && best.push(place) === most * 2) bar = scores[keepBest()[0]!]!;
  }
  keepBest();
  return best;
}
