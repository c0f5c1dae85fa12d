// Finds a short request again when words were put around it, whatever the punctuation.
import { type Cuts, LONGEST_INPUT, learnEdges } from './edges.ts';
import {
  extendHash,
  hasFlag,
  hashWords,
  hashWordsWidely,
  RECURS,
  readWording,
  TEMPLATE,
  type Wording,
} from './wording.ts';

const FEWEST_WORDS = 2;
/** A longer request is found in another frame by the runs of words that it shares. */
const LONGEST_REFRAMED = 30;
/** So few words may stand in another request by chance, so nothing but a greeting or a signature may be added. */
const SHORT_PHRASE = 3;
/** At each end, as "Hi team" and "thanks Ann" are. More words of its own may make an input another request. */
const MOST_ADDED = 2;
/** More inputs than this that hold one text have a form or a stock phrase in common. */
const MOST_COPIES = 20;
/** Bounds the work for a row that is a stock phrase. */
const MOST_HOLDERS = 200;
const FEWEST_REQUESTS = 3;

const INNER_PUNCTUATION = /(?<=[\p{L}\p{M}])[\p{P}´`]+(?=\p{L})/gu;

interface Text {
  wording: Wording;
  labels: string[];
}

type FindCuts = (wording: Wording) => Cuts;

/** An input with no label may be like one of any. */
const shareLabel = (a: Text, b: Text): boolean =>
  a.labels.length === 0 || b.labels.length === 0 || a.labels.some((label) => b.labels.includes(label));

/** How many words in the span lack the flag. */
function countWithout(flag: number, wording: Wording, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (!hasFlag(wording, at, flag)) count++;
  return count;
}

/** A frame is the words before a request and the first word after it, which leaves out any name. 0 is no frame. */
function hashFrame(wording: Wording, start: number, end: number): number {
  return end - start === wording.length ? 0 : extendHash(hashWords(wording, 0, start), wording[end] ?? 0);
}

/** All the words of one text, in order and together, within another that has the same label. */
interface Held {
  held: number;
  holder: number;
  start: number;
  end: number;
  frame: number;
}

function listHeld(texts: Text[]): Held[] {
  const requests = new Map<number, number>();
  const openings = new Set<number>();
  for (const [at, { wording }] of texts.entries()) {
    if (wording.length > LONGEST_INPUT || countWithout(TEMPLATE, wording, 0, wording.length) === 0) continue;
    requests.set(hashWords(wording, 0, wording.length), at);
    openings.add(hashWords(wording, 0, FEWEST_WORDS));
  }
  if (requests.size === 0) return [];

  const found = new Map<number, Held[]>();
  for (const [holder, text] of texts.entries()) {
    const { wording } = text;
    for (let start = 0; start + FEWEST_WORDS <= wording.length; start++) {
      let hash = hashWords(wording, start, start + FEWEST_WORDS);
      if (!openings.has(hash)) continue;
      const last = Math.min(wording.length, start + LONGEST_INPUT);
      for (let end = start + FEWEST_WORDS; end <= last; hash = extendHash(hash, wording[end++] ?? 0)) {
        const held = requests.get(hash);
        if (held === undefined || held === holder) continue;
        const request = texts[held] as Text;
        if (request.wording.length !== end - start || !shareLabel(request, text)) continue;
        const all = found.get(held) ?? [];
        if (all.length <= MOST_HOLDERS) all.push({ held, holder, start, end, frame: hashFrame(wording, start, end) });
        found.set(held, all);
      }
    }
  }
  return [...found.values()].flat();
}

/** How many words a holder adds at each end. A frame that many inputs have, and that holds several others, adds none. */
function countAdded(wording: Wording, { start, end }: Held, cuts: Cuts | undefined): [before: number, after: number] {
  return [
    cuts?.starts.includes(start) ? 0 : countWithout(TEMPLATE, wording, 0, start),
    cuts?.ends.includes(end) ? 0 : countWithout(TEMPLATE, wording, end, wording.length),
  ];
}

function forEachRequest(
  texts: Text[],
  findCuts: FindCuts,
  visit: (text: number, request: number, frame: number) => void,
): void {
  for (const [at, { wording }] of texts.entries()) {
    const { starts, ends } = findCuts(wording);
    for (const start of starts)
      for (const end of ends) {
        const length = end - start;
        // A clause that recurs is judged as a clause, since it may be the greeting itself.
        if (length > LONGEST_REFRAMED || countWithout(RECURS, wording, start, end) < FEWEST_WORDS) continue;
        visit(at, hashWordsWidely(wording.subarray(start, end)), hashFrame(wording, start, end));
      }
  }
}

/**
 * Texts that are the same inside their frames. Many inputs open with "How do I" as well as with "Hi team". What tells
 * a greeting is that most of the requests in it also come without it, or in another.
 */
function listReframed(texts: Text[], findCuts: FindCuts): number[][] {
  // Most requests occur once. A rough count by hash finds the few that are worth listing.
  const rough = new Uint8ClampedArray(texts.length * 64 + 1);
  const toSlot = (request: number): number => Math.abs(request) % rough.length;
  forEachRequest(texts, findCuts, (_, request) => {
    rough[toSlot(request)] = (rough[toSlot(request)] as number) + 1;
  });
  const uses = new Map<number, number>();
  const found = new Map<number, { text: number; frame: number }[]>();
  forEachRequest(texts, findCuts, (text, request, frame) => {
    uses.set(frame, (uses.get(frame) ?? 0) + 1);
    const count = rough[toSlot(request)] as number;
    if (count > 1 && count <= MOST_COPIES && !found.get(request)?.push({ text, frame }))
      found.set(request, [{ text, frame }]);
  });

  const copies = [...found.values()].filter(
    (all) =>
      all.length > 1 && all.every(({ text }) => shareLabel(texts[text] as Text, texts[all[0]?.text ?? text] as Text)),
  );
  const repeats = new Map<number, { inputs: number; requests: number }>();
  for (const all of copies)
    for (const [at, { frame }] of all.entries()) {
      const { inputs, requests } = repeats.get(frame) ?? { inputs: 0, requests: 0 };
      const isFirst = all.findIndex((copy) => copy.frame === frame) === at;
      repeats.set(frame, { inputs: inputs + 1, requests: requests + Number(isFirst) });
    }
  const isGreeting = (frame: number, copies: number): boolean => {
    const { inputs = 0, requests = 0 } = repeats.get(frame) ?? {};
    return frame === 0 || (requests >= Math.max(FEWEST_REQUESTS, copies) && inputs > (uses.get(frame) as number) / 2);
  };
  return copies
    .map((all) => all.filter(({ frame }) => isGreeting(frame, all.length)).map(({ text }) => text))
    .filter((members) => members.length > 1);
}

/** As it reads with its punctuation deleted, so that "don't" is "dont". The same text where that changes no word. */
function joinWords(text: Text, input: string): Text {
  if (text.wording.length > LONGEST_INPUT) return text;
  const joined = input.replace(INNER_PUNCTUATION, '');
  return joined === input ? text : { wording: readWording(joined), labels: text.labels };
}

/**
 * Sets of positions: `copies` have one request, and in `extended` one text holds the other and says more. The texts'
 * clauses must have been marked.
 */
export function findWrapped<T extends Text>(
  texts: T[],
  readInput: (text: T) => string,
): { copies: number[][]; extended: number[][] } {
  const joined = texts.map((text) => joinWords(text, readInput(text)));
  const findCuts = learnEdges(joined.map(({ wording }) => wording));
  // A copy of "top-up" may have "top up" as well as "topup", so both readings are tried.
  const changed = [...texts.keys()].filter((at) => joined[at] !== texts[at]);
  const toPosition = (at: number): number => changed[at - texts.length] ?? at;
  const copies = listReframed(joined, findCuts);
  const extended: number[][] = [];
  const readings = [...joined, ...changed.map((at) => texts[at] as Text)];
  const found = listHeld(readings);
  const framed = new Map<number, Set<number>>();
  for (const { frame, held } of found)
    framed.set(frame, (framed.get(frame) ?? new Set<number>()).add(toPosition(held)));
  for (const pair of found) {
    const { wording } = readings[pair.holder] as Text;
    const isCommon = (framed.get(pair.frame)?.size ?? 0) >= FEWEST_REQUESTS;
    const [before, after] = countAdded(wording, pair, isCommon ? findCuts(wording) : undefined);
    const length = pair.end - pair.start;
    if (before + after > (length > SHORT_PHRASE ? length : 0)) continue;
    (Math.max(before, after) <= MOST_ADDED ? copies : extended).push([pair.held, pair.holder].map(toPosition));
  }
  return { copies, extended };
}
