// Strips an input down to its request. A request of two or three words is too short to be found by the runs of words
// that it shares, so it is known by being exactly the same.
import { forEachClause, hasFlag, RECURS, type Span, TEMPLATE, type Wording } from './wording.ts';

/** As "Good morning" and "Ann Lee" are. */
const LONGEST_ASIDE = 2;

/**
 * The clauses that are neither template nor an aside next to a longer one. With no labels to show that an aside
 * matters, only one that other inputs have too is left out. The wording's clauses must have been marked.
 */
export function listRequestClauses(wording: Wording, hasLabels: boolean): Span[] {
  const own: Span[] = [];
  forEachClause(wording, (start, end) => {
    if (!hasFlag(wording, start, TEMPLATE)) own.push([start, end]);
  });
  const isShort = ([start, end]: Span): boolean => end - start <= LONGEST_ASIDE;
  if (own.every(isShort)) return own;
  return own.filter((clause) => !isShort(clause) || !(hasLabels || hasFlag(wording, clause[0], RECURS)));
}
