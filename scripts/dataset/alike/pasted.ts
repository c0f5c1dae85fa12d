import { markShared } from './compare.ts';
import { forEachClause, hasFlag, hashWordRuns, markClauses, readWording, TEMPLATE, type Wording } from './wording.ts';

const RUN = 5;
/** This many of a row's own words are a paste, however long the row is. */
const ENOUGH_WORDS = 8;

function holdsCore(wording: Wording, added: Set<number>): boolean {
  const isShared = markShared(hashWordRuns(wording, RUN), added, RUN);
  let longestClause = RUN;
  let pasted = 0;
  forEachClause(wording, (start, end) => {
    if (hasFlag(wording, start, TEMPLATE)) return;
    longestClause = Math.max(longestClause, end - start);
    pasted += isShared.slice(start, end).filter(Boolean).length;
  });
  return pasted >= Math.min(longestClause, ENOUGH_WORDS);
}

/** Whether a text has gained the request of an input, with or without its greeting, numbers and signature. */
export function gainsRequest(inputs: string[], before: string, after: string): boolean {
  const had = new Set(hashWordRuns(readWording(before), RUN));
  const added = new Set(hashWordRuns(readWording(after), RUN).filter((run) => !had.has(run)));
  const texts = inputs.map((input) => ({ wording: readWording(input), labels: [''] }));
  markClauses(texts);
  return texts.some(({ wording }) => holdsCore(wording, added));
}
