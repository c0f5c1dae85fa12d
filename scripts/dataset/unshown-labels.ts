// The builder learns the labels from the practice rows, so it must be told when the exam has others.
import { clip, count } from '../workspace/text.ts';
import { listSome } from './clean.ts';
import { listLabels, listRightAnswers } from './columns.ts';
import type { Examples } from './examples.ts';
import { listKnownLabels } from './rows.ts';

/** A label with one row is not named, since that would give the row's answer away. */
export function describeUnshownLabels(examples: Examples): string[] {
  return listLabels(examples).flatMap((label) => {
    const own = { ...examples, label, labels: undefined };
    const known = listKnownLabels(own);
    if (known.length === 0 || examples.practice.length === 0) return [];
    const shown = new Set(examples.practice.flatMap((row) => listRightAnswers(row, own))).add('');
    const rows = examples.heldOut
      .map((row) => listRightAnswers(row, own))
      .filter((answers) => !answers.some((answer) => shown.has(answer)));
    if (rows.length === 0) return [];
    const unshown = new Set(rows.flat());
    const names = known.filter((name) => unshown.has(name)).map((name) => `"${clip(name, 60)}"`);
    const among = names.length > 0 ? `, such as ${listSome(names)}` : '';
    return `The exam has ${count(unshown.size, 'label')} in "${label}" that no practice row has (${count(rows.length, 'row')})${among}. The builder has no example to go by, and those rows count all the same. Name every label in the brief, or add rows with the rare ones.`;
  });
}
