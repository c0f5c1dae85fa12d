// Finds the few inputs that are worth comparing with each one, so that the work grows only linearly with the table.
import { hasFlag, hashWordRuns, TEMPLATE, type Wording } from './wording.ts';

const RUN = 4;
/** A text is filed under at most this many of its runs of words. */
const ANCHORS = 12;
/** Texts that share a signature would all be compared with each other, if one run could lead to them all. */
const TEXTS_PER_RUN = 8;
const MOST_CANDIDATES = 8;

function spread(runs: number[], most: number): number[] {
  if (runs.length <= most) return runs;
  return Array.from({ length: most }, (_, at) => runs[Math.floor((at * runs.length) / most)] as number);
}

function chooseAnchors(wording: Wording, runs: number[]): Set<number> {
  const own = runs.filter((_, at) => !hasFlag(wording, at, TEMPLATE) && !hasFlag(wording, at + RUN - 1, TEMPLATE));
  return new Set(own.length > 2 ? spread(own, ANCHORS) : [...own, ...spread(runs, ANCHORS / 3)]);
}

/** A hash table from a run to the texts that are filed under it. A `Map` of lists takes five times the memory. */
class RunIndex {
  private readonly runs: Int32Array;
  /** One more than the text's number, since 0 marks a free slot. */
  private readonly texts: Int32Array;

  constructor(texts: number) {
    this.runs = new Int32Array(1.5 * ANCHORS * texts + 1);
    this.texts = new Int32Array(this.runs.length);
  }

  /** Visits each text that is filed under the run, and gives the next free slot. */
  find(run: number, visit: (text: number) => void): number {
    let slot = (run >>> 0) % this.runs.length;
    for (; this.texts[slot]; slot = (slot + 1) % this.runs.length)
      if (this.runs[slot] === run) visit((this.texts[slot] as number) - 1);
    return slot;
  }

  add(run: number, text: number): void {
    let filed = 0;
    const slot = this.find(run, () => filed++);
    if (filed >= TEXTS_PER_RUN) return;
    this.runs[slot] = run;
    this.texts[slot] = text + 1;
  }
}

/** Pairs of positions, the earlier first. The wordings come shortest first, so that a quote finds what it quotes. */
export function* listCandidates(wordings: Wording[]): Generator<[number, number]> {
  const index = new RunIndex(wordings.length);
  const hitsNeeded = new Uint8Array(wordings.length);
  for (const [at, wording] of wordings.entries()) {
    const runs = hashWordRuns(wording, RUN);
    const hits = new Map<number, number>();
    const countHit = (text: number): void => void hits.set(text, (hits.get(text) ?? 0) + 1);
    for (const run of runs) index.find(run, countHit);
    const best = [...hits]
      .filter(([text, count]) => count >= (hitsNeeded[text] as number))
      .sort(([a, hitsOfA], [b, hitsOfB]) => hitsOfB - hitsOfA || a - b);
    for (const [text] of best.slice(0, MOST_CANDIDATES)) yield [text, at];

    const anchors = chooseAnchors(wording, runs);
    hitsNeeded[at] = anchors.size === ANCHORS ? 2 : 1;
    for (const run of anchors) index.add(run, at);
  }
}
