import { isRight, readLastReply, type TrialResult } from '../../evals/policy/trials.ts';
import { clip, count, oneLine } from '../../workspace/text.ts';
import { describeTrouble } from '../failures.ts';
import { type Content, markup } from '../markup.ts';
import { renderDiff } from './diff.ts';
import { badge, paragraph, verbatim } from './elements.ts';
import type { Transcripts } from './transcripts.ts';

const MOST_PAIRS = 20;
const MAX_CHARS = 1500;

export interface ReplyPair {
  /** Of a case. A row is known by its input. */
  name?: string;
  change: string;
  before: TrialResult;
  after: TrialResult;
}

export function renderPromptDiff(before: string | undefined, after: string | undefined): Content {
  if (before === undefined || after === undefined) return undefined;
  return before === after ? paragraph('The prompt is the same.', 'muted') : renderDiff(before, after);
}

/** Old and new replies, side by side. */
export function renderPairs(pairs: ReplyPair[], transcripts: Transcripts): Content {
  const renderSide = (result: TrialResult): Content =>
    markup`<div><p><span class="label">${result.variant.label}</span> ${transcripts.link(result)}</p>${verbatim(readLastReply(result), MAX_CHARS)}<p class="muted">${describeTrouble(result)}</p></div>`;
  return [
    pairs
      .slice(0, MOST_PAIRS)
      .map(
        ({ name, change, before, after }) =>
          markup`<div class="pair ${isRight(before) && isRight(after) && 'fine'}"><p>${badge(change)} ${name && markup`<b>${name}</b>`} ${clip(oneLine(after.testCase.user.turns.at(-1) ?? ''), 200)}</p>${renderSide(before)}${renderSide(after)}</div>`,
      ),
    pairs.length > MOST_PAIRS &&
      paragraph(
        `And ${count(pairs.length - MOST_PAIRS, 'more change')}. Every failure has a transcript below.`,
        'muted',
      ),
  ];
}
