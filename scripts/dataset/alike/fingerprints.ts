// Knows a request again, under another greeting, number or signature, from a few hashes of it and none of its text.
import { listRequestClauses } from './request.ts';
import { forEachClause, hasFlag, hashWords, readWording, type Span, TEMPLATE, type Wording } from './wording.ts';

/** A shorter clause is a greeting or a name as often as a request, so it counts only as a part of the whole request. */
const LONG_CLAUSE = 4;
/** A word has too short a hash to be known by itself. */
const FEWEST_WORDS = 2;
/** The request comes before any footer or quoted thread. */
const FIRST_CLAUSES = 6;
/** A greeting or a signature with no punctuation is part of the request's clause, so a clause's ends are left out. */
const EDGE_WORDS = 3;
const FEWEST_INNER_WORDS = 6;
/** The rest may be a long greeting or signature that the table has too seldom to know it as one. */
const KNOWN_SHARE = 1 / 3;

/** Stored notes hold these numbers, so neither this nor the hashes of words may change. */
function hashSpan(wording: Wording, start: number, end: number): number {
  return (hashWords(wording, start, end) >>> 0) * 2 ** 16 + (hashWords(wording, start, end, 2) >>> 16);
}

const isLong = ([start, end]: Span): boolean => end - start >= LONG_CLAUSE;
const isShort = ([start, end]: Span): boolean => end - start >= FEWEST_WORDS && end - start < LONG_CLAUSE;

function listFirstClauses(wording: Wording, isWanted: (clause: Span) => boolean): Span[] {
  const clauses: Span[] = [];
  forEachClause(wording, (start, end) => {
    if (clauses.length < FIRST_CLAUSES && isWanted([start, end])) clauses.push([start, end]);
  });
  return clauses;
}

export function listFingerprints(input: string): number[] {
  const wording = readWording(input);
  return [...listFirstClauses(wording, isLong), ...listFirstClauses(wording, isShort)].map(([start, end]) => {
    const edge = Math.max(0, Math.min(EDGE_WORDS, Math.floor((end - start - FEWEST_INNER_WORDS) / 2)));
    return hashSpan(wording, start + edge, end - edge);
  });
}

/** The length of a part of the clause that has a known fingerprint, or 0. */
function countKnownWords(wording: Wording, [start, end]: Span, known: Set<number>): number {
  const shortest = Math.min(end - start, FEWEST_INNER_WORDS);
  for (let from = start; from <= start + 2 * EDGE_WORDS; from++)
    for (let to = end; to >= Math.max(from + shortest, end - 2 * EDGE_WORDS); to--)
      if (known.has(hashSpan(wording, from, to))) return to - from;
  return 0;
}

/** The wording's clauses must have been marked, so that a footer in common is no likeness. */
export function isKnownRequest(wording: Wording, known: Set<number>, hasLabels: boolean): boolean {
  if (known.size === 0) return false;
  const request = listRequestClauses(wording, hasLabels);
  if (request.length > 0 && request.every((clause) => isShort(clause) && known.has(hashSpan(wording, ...clause))))
    return true;
  const own = listFirstClauses(wording, isLong).filter(([start]) => !hasFlag(wording, start, TEMPLATE));
  const words = own.reduce((sum, [start, end]) => sum + end - start, 0);
  const knownWords = own.reduce((sum, clause) => sum + countKnownWords(wording, clause, known), 0);
  return knownWords > 0 && knownWords >= words * KNOWN_SHARE;
}
