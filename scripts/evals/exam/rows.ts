// Which rows a rate counts: all that the unchanged agent ever took unseen, and the held-out ones that it has yet to take.
import { groupBy, hashCell } from '../../dataset/groups.ts';
import { type ExamDesign, type RowCase, toRowCase } from '../../dataset/rows.ts';
import { fillText, listGivenTexts, RowError } from '../../formats/placeholders.ts';
import { hashValue } from '../../workspace/hash.ts';
import { hashFixture } from '../cells.ts';
import type { CaseSource } from '../prepare/cases.ts';
import type { Variant } from '../types.ts';

/** Names the agent and its model. An older release's notes have this hash too. */
export function nameVersion({ identity, model, defaultEndpoint }: Variant): string {
  return hashValue([identity, model, defaultEndpoint]).slice(0, 16);
}

/** A new prompt, model, fixture, mock or wording of the task starts a new rate. So do real rows after model-written ones. */
export function nameRate(variant: Variant, { template, examples }: ExamDesign, { fixture, suite }: CaseSource): string {
  const names = examples.columns.map((column) => [column, `{{${column === examples.input ? '' : hashCell(column)}}}`]);
  const wording = listGivenTexts(template).map((text) => fillText(text, Object.fromEntries(names)));
  return hashValue([nameVersion(variant), hashFixture(fixture), wording, suite.mocks, examples.modelWritten]).slice(
    0,
    16,
  );
}

/** Pairs items with earlier ones, each at most once. A key is tried only for those that the keys before it left over. */
export function pairUp<T>(items: T[], earlier: T[], keys: ((item: T) => string)[]): Map<T, T> {
  const pairs = new Map<T, T>();
  for (const toKey of keys) {
    if (pairs.size === Math.min(items.length, earlier.length)) break;
    const used = new Set(pairs.values());
    const free = groupBy(
      earlier.filter((item) => !used.has(item)),
      toKey,
    );
    for (const item of items) {
      const match = pairs.has(item) ? undefined : free.get(toKey(item))?.shift();
      if (match) pairs.set(item, match);
    }
  }
  return pairs;
}

/** The row as it was put to the agent, so that its first reply is found, with the label and the checks of `now`. */
function recheck(taken: RowCase, now: RowCase): RowCase {
  const turns = taken.filled.turns.map(({ prompt }, index) => ({
    prompt,
    checks: now.filled.turns[index]?.checks ?? [],
  }));
  return { ...now, filled: { ...taken.filled, turns } };
}

/**
 * A row that was revealed or removed keeps the label that it had while held out, since edits to practice rows need no
 * approval. If it lacks a column that today's checks use, it cannot be graded again.
 */
function recheckPastRow(design: ExamDesign, taken: RowCase): RowCase | undefined {
  try {
    const { input, expected } = taken;
    const { examples } = design;
    const renamed = { [examples.input]: input, ...(examples.label && expected && { [examples.label]: expected }) };
    const now = toRowCase(design, { ...renamed, ...taken.row });
    return recheck(taken, { ...now, input, expected: now.expected ?? expected });
  } catch (error) {
    if (error instanceof RowError) return undefined;
    throw error;
  }
}

/** A past row that cannot be graded again is given back as it is, with its old checks. */
export function mergeRows(
  design: ExamDesign,
  heldOut: RowCase[],
  taken: RowCase[],
): { present: RowCase[]; past: RowCase[] } {
  const pairs = pairUp(heldOut, taken, [
    ({ filled }) => filled.id,
    ({ filled }) => hashValue(listGivenTexts(filled)),
    ({ input }) => hashCell(input),
  ]);
  const paired = new Set(pairs.values());
  return {
    present: heldOut.map((row) => (pairs.has(row) ? recheck(pairs.get(row) as RowCase, row) : row)),
    past: taken.filter((row) => !paired.has(row)).map((row) => recheckPastRow(design, row) ?? row),
  };
}
