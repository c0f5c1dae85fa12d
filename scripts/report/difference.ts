// What a paired test found, in words. It is always said of the user's present version.
import { groupBy } from '../dataset/groups.ts';
import {
  countLosses,
  countWins,
  type Difference,
  type GateChange,
  isSmall,
  SMALLEST_DIFFERENCE,
} from '../evals/results/paired.ts';
import type { SinceShipped } from '../evals/validation/shipped.ts';
import { clip, count } from '../workspace/text.ts';
import { describeShare, dollars } from './figures.ts';

type NameTask = (id: string) => string;

const listTasks = (ids: string[], name: NameTask): string => clip(ids.map(name).join(', '), 160);

function adviseOnRows(difference: Difference, noun: string): string {
  const { moreRows } = difference;
  const smallest = `a difference of ${SMALLEST_DIFFERENCE * 100} points`;
  if (moreRows === undefined) return '';
  if (moreRows === 0) return ` With this many ${noun}s, ${smallest} would most likely have shown.`;
  return ` About ${moreRows} more ${noun}s would tell${isSmall(difference) ? ` ${smallest}` : ''}.`;
}

/** For example: `1 fixed (a), 9 broken (b, c, …)`. `words` name the four kinds of change. */
function listChanges(difference: Difference, words: (amount: number) => string[], name: NameTask): string {
  const { fixed, broken, scoredHigher, scoredLower } = difference;
  return [fixed, broken, scoredHigher, scoredLower]
    .flatMap((ids, kind) => (ids.length > 0 ? `${words(ids.length)[kind]} (${listTasks(ids, name)})` : []))
    .join(', ');
}

function findLeaning(difference: Difference): 'better' | 'worse' | undefined {
  const lead = countWins(difference) - countLosses(difference);
  if (difference.moreRows !== undefined && lead !== 0) return lead > 0 ? 'better' : 'worse';
}

function describeGates(changes: GateChange[], name: NameTask): string {
  const byGate = [...groupBy(changes, ({ gate }) => gate)];
  return byGate
    .map(
      ([gate, same]) =>
        `the gate ${gate} (in ${listTasks(
          same.map(({ task }) => task),
          name,
        )})`,
    )
    .join(' and ');
}

/** For example: `current is better than shipped. Of 40 tasks, current alone passes 9 (a, b, …)`. `difference` is `own`'s. */
export function describeVersus(own: string, other: string, difference: Difference, name: NameTask): string {
  const { total, conclusion, gatesBroken, gatesFixed } = difference;
  if (total === 0) return `${own} against ${other} is unclear, since no task has a result on both sides.`;
  const leaning = findLeaning(difference);
  const changes = listChanges(
    difference,
    (amount) => [
      `alone passes ${amount}`,
      `alone fails ${amount}`,
      `scores higher on ${amount}`,
      `scores lower on ${amount}`,
    ],
    name,
  );
  const sentences = [
    conclusion === 'unclear'
      ? `${own} against ${other} is unclear${leaning ? `, and ${own} leans ${leaning}` : ''}.`
      : `${own} is ${conclusion} than ${other}.`,
    gatesBroken.length > 0 && `${own} breaks ${describeGates(gatesBroken, name)}, which outranks any gain.`,
    gatesFixed.length > 0 && `${other} breaks ${describeGates(gatesFixed, name)}, which outranks any gain.`,
    `Of ${count(total, 'task')}, ${changes ? `${own} ${changes}` : 'none changed'}.`,
  ];
  return sentences.filter(Boolean).join(' ') + adviseOnRows(difference, 'task');
}

function describeCaseChanges(difference: Difference, unknown: number): string {
  const { total, conclusion } = difference;
  if (total === 0) return 'unclear, since no case has a result on both sides.';
  const words = (amount: number): string[] =>
    ['fixed', 'broken', 'scored higher', 'scored lower'].map((word) => `${amount} ${word}`);
  const changes = listChanges(difference, words, String);
  if (!changes && unknown === 0) return 'no case changed.';
  const leaning = findLeaning(difference);
  return `${conclusion}${leaning ? `, leaning ${leaning}` : ''}. Of ${count(total, 'case')}, ${changes || 'none changed'}.${adviseOnRows(difference, 'case')}`;
}

export const MAY_BE_WORSE = 'This version may be worse than the installed one.';

/** The same words for `validate`, the report and `deliver`. */
export function describeSinceShipped({ changes, difference, exam }: SinceShipped, costKnown: boolean): string {
  const others = changes
    .filter(({ change }) => change === 'new' || change === 'removed')
    .map(({ id, change, after }) => `${id} ${change}${after ? ` (${after.status})` : ''}`);
  const unknown = changes.filter(({ change }) => change === 'no result').length;
  const both = changes.filter(({ before, after }) => before && after && after.status !== 'incomplete');
  const cost = (side: 'before' | 'after'): string =>
    dollars(both.reduce((sum, change) => sum + (change[side]?.costUsd ?? 0), 0));
  const sentences = [
    describeCaseChanges(difference, unknown),
    unknown > 0 && `No result for ${count(unknown, 'case')}.`,
    others.length > 0 && `Also: ${clip(others.join(', '), 600)}.`,
    exam &&
      `The exam went from ${describeShare(exam.before)} to ${describeShare(exam.after)}${exam.judged ? ", on the judge's grades alone" : ''}.`,
    both.length > 0 && costKnown && `One pass of the same cases cost ${cost('before')}, now ${cost('after')}.`,
  ];
  return `Since it shipped: ${sentences.filter(Boolean).join(' ')}`;
}
