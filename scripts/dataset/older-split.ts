// A split from before there were families stays as it is. This finds how much that may flatter its rate.
import type { SuiteCase } from '../formats/suite.ts';
import { count } from '../workspace/text.ts';
import type { Examples } from './examples.ts';
import { compareText, groupByInput } from './groups.ts';
import { findKinship } from './place.ts';
import { listExamRows } from './rows.ts';

/** Of the held-out rows that count. */
export interface SplitFlaws {
  /** How many have a look-alike among the practice rows. */
  exposed: number;
  /** How many count beside a repeat or a look-alike with the same label. */
  repeated: number;
}

/** Nothing for a newer split, or one that has no such rows. */
export function findSplitFlaws(examples: Examples, template: SuiteCase): SplitFlaws | undefined {
  const { time, olderRows = {} } = examples;
  if (Object.keys(olderRows).length === 0) return undefined;
  const practice = groupByInput(examples.practice, examples);
  const exam = groupByInput(listExamRows(examples, template), examples);
  // An input that itself stands among the practice rows is seen, and no exam counts it.
  const inputs = [...new Map([...exam, ...practice])]
    .map(([key, rows]) => ({ key, rows, isNew: false }))
    .sort((a, b) => compareText(a.key, b.key));
  const { families, together, readLabel } = findKinship(inputs, examples);
  const practised = new Set(inputs.flatMap(({ key }, at) => (practice.has(key) ? together.findRoot(at) : [])));
  const heldOut = inputs.flatMap(({ key, rows }, at) =>
    practice.has(key) ? [] : rows.map((row) => ({ key, row, at })),
  );
  // Under `--time`, a newer row may resemble practice rows.
  const exposed = heldOut.filter(
    ({ key, at }) => (time === undefined || key in olderRows) && practised.has(together.findRoot(at)),
  ).length;
  const different = new Set(heldOut.map(({ row, at }) => `${families.findRoot(at)} ${readLabel(row)}`));
  const repeated = heldOut.length - different.size;
  return exposed + repeated > 0 ? { exposed, repeated } : undefined;
}

/** For `lint` and for the verdict. */
export function describeSplitFlaws({ exposed, repeated }: SplitFlaws): string {
  const flaws = [
    exposed > 0 && `${count(exposed, 'held-out row')} with a look-alike among the practice rows`,
    repeated > 0 &&
      `${count(repeated, 'held-out row')} that ${repeated === 1 ? 'repeats' : 'repeat'} another's input, or nearly`,
  ].filter(Boolean);
  return `An earlier agentspawn split this table, and the exam counts ${flaws.join(', and ')}. Its rate may be too high. For a clean exam, end this one with \`agentspawn examples <name> --reveal\`, and add new rows. The rows that the agent has taken count until it changes.`;
}
