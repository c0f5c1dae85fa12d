// Decides whether two inputs are nearly the same. The share of words in common cannot: in a short ticket, a greeting
// and a signature weigh as much as the request. So it asks where the other words stand, and what kind they are.
import { FREQUENT, forEachClause, hasFlag, hashWordRuns, RECURS, TEMPLATE, type Wording } from './wording.ts';

/** A word is shared when it lies in a run of this many that both inputs have. */
const SHARED_RUN = 3;
/** With fewer shared words outside the template, two inputs have no request in common. */
const FEWEST_CORE_WORDS = 4;
/** As "Good morning" and "Ann Lee, Head of Sales" are. */
const SHORT_CLAUSE = 4;
/** A longer clause may be a request in itself. */
const LONGEST_COURTESY = 7;
/** Short questions on one topic share a few words by nature: "What is the refund policy?", "…process?". */
const FEWEST_REWORDED_WORDS = 8;
const FEWEST_QUOTED_WORDS = 5;
const FEWEST_QUOTED_IN_PASSING = 10;

export interface Likeness {
  /** They differ in little. */
  isNear: boolean;
  /** They differ only in whole clauses, so that no sentence has been reworded. */
  isSameRequest: boolean;
  /** The longer holds all of the shorter. */
  isQuote: boolean;
  /** It does so and says more, even if so many inputs hold that text that it may be a form. */
  mayBeReply: boolean;
}

interface Overlap {
  shared: number;
  /** The shared words outside the template. */
  core: number;
  /** The shared words that few other inputs have. */
  rare: number;
  /** The words that only this input has, each weighed by how likely it is to change the request. */
  difference: number;
  isReworded: boolean;
}

/** Which words of a text lie in one of the `others`. Both lists are of runs of `length` words. */
export function markShared(runs: number[], others: Set<number>, length: number): boolean[] {
  const isShared = new Array<boolean>(runs.length + length - 1).fill(false);
  for (const [at, run] of runs.entries()) if (others.has(run)) isShared.fill(true, at, at + length);
  return isShared;
}

function measureOverlap(wording: Wording, isShared: boolean[]): Overlap {
  const shared = [...wording.keys()].filter((at) => isShared[at]);
  const core = shared.filter((at) => !hasFlag(wording, at, TEMPLATE));
  const hasCore = core.length >= FEWEST_CORE_WORDS;
  const span = hasCore ? core : shared;
  const longestCourtesy = Math.min(LONGEST_COURTESY, core.length - 1);
  let difference = 0;
  let isReworded = false;

  const weigh = (at: number, length: number, clauseLength: number): number => {
    const isAtEdge = at < (span[0] ?? 0) || at > (span.at(-1) ?? 0);
    if (isAtEdge && hasCore && hasFlag(wording, at, TEMPLATE)) return 0;
    const isCourtesy = hasCore && hasFlag(wording, at, RECURS) && length === clauseLength && length <= longestCourtesy;
    if (isAtEdge && isCourtesy) return 1 / 8;
    if (clauseLength <= SHORT_CLAUSE) return isAtEdge ? 1 / 4 : 1 / 2;
    isReworded ||= length < clauseLength;
    if (isAtEdge) return length <= SHORT_CLAUSE ? 1 / 3 : 1;
    return length < clauseLength ? 2 : 1;
  };
  forEachClause(wording, (start, end) => {
    let length = 0;
    for (let at = start; at <= end; at++) {
      if (at < end && !isShared[at]) length++;
      else if (length > 0) {
        difference += length * weigh(at - length, length, end - start);
        length = 0;
      }
    }
  });
  const rare = shared.filter((at) => !hasFlag(wording, at, FREQUENT)).length;
  return { shared: shared.length, core: core.length, rare, difference, isReworded };
}

/** A text that many inputs share may be a form, in which the few other words are the request. So it allows less. */
function findAllowance({ shared, core, rare, isReworded }: Overlap, hasLabels: boolean): number {
  if (isReworded && shared < FEWEST_REWORDED_WORDS) return 0;
  // With no labels to tell them apart, what most rows share may be an automatic reply as well as a footer.
  if (core < FEWEST_CORE_WORDS) return hasLabels ? 0 : Math.min(shared / 8, 1);
  const most = rare >= core / 2 ? LONGEST_COURTESY : SHORT_CLAUSE;
  return Math.max(Math.min(core / 3, most), Math.min(core, rare) / 8);
}

export function compareWordings(shorter: Wording, longer: Wording, hasLabels: boolean): Likeness {
  const shorterRuns = hashWordRuns(shorter, SHARED_RUN);
  const longerRuns = hashWordRuns(longer, SHARED_RUN);
  const first = measureOverlap(shorter, markShared(shorterRuns, new Set(longerRuns), SHARED_RUN));
  const second = measureOverlap(longer, markShared(longerRuns, new Set(shorterRuns), SHARED_RUN));
  const areNear = [first, second].every((overlap) => overlap.difference <= findAllowance(overlap, hasLabels));
  const isWhole = !first.isReworded && first.difference <= first.shared / 10;
  return {
    isNear: areNear,
    isSameRequest: areNear && !first.isReworded && !second.isReworded,
    isQuote: isWhole && first.rare >= (second.isReworded ? FEWEST_QUOTED_IN_PASSING : FEWEST_QUOTED_WORDS),
    mayBeReply: !areNear && !second.isReworded && first.shared >= Math.max(shorter.length, FEWEST_QUOTED_WORDS),
  };
}
