// Finds, among today's held-out rows, those that an agent has taken before. The rest of the taken rows are its past rows.

import { listGivenTexts, RowError } from '../formats/placeholders.ts';
import { hashValue } from '../workspace/hash.ts';
import { numberRequests } from './alike/families.ts';
import { readInput } from './columns.ts';
import { foldCell, groupBy, hashCell } from './groups.ts';
import { type ExamDesign, listTaskCommits, type RowCase, toRowCase } from './rows.ts';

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
  const last = taken.filled.turns.length - 1;
  const turns = taken.filled.turns.map(({ prompt }, index) => ({
    prompt,
    // The row may have gained a later message since, and no check of that may be lost.
    checks: now.filled.turns.slice(index, index === last ? undefined : index + 1).flatMap(({ checks }) => checks),
  }));
  const { solution, hidden, hiddenFiles } = now.filled;
  return {
    ...now,
    ...(taken.file && { file: taken.file }),
    filled: { ...taken.filled, turns, solution, hidden, hiddenFiles },
  };
}

/**
 * A row that was revealed or removed keeps the label that it had while held out, since edits to practice rows need no
 * approval. If it lacks a column that today's checks use, it cannot be graded again.
 */
function recheckPastRow(design: ExamDesign, taken: RowCase): RowCase | undefined {
  try {
    const { input, expected } = taken;
    const { examples } = design;
    // Only a single column can have had another name, since several cannot be told apart.
    const renamed = {
      ...(!examples.inputs && { [examples.input]: input }),
      ...(examples.label && !examples.labels && expected && { [examples.label]: expected }),
    };
    const now = toRowCase(design, { ...renamed, ...taken.row });
    return recheck(taken, { ...now, input, expected: now.expected ?? expected });
  } catch (error) {
    if (error instanceof RowError) return undefined;
    throw error;
  }
}

/** After a split was deleted, a new export may bring its rows back with other ticket numbers or greetings. */
function pairLookAlikes({ examples }: ExamDesign, added: RowCase[], past: RowCase[]): Map<RowCase, RowCase> {
  if (added.length === 0 || past.length === 0 || examples.history) return new Map();
  const revealed = new Set(examples.practice.map((row) => hashCell(readInput(row, examples))));
  const removed = past.filter(({ input }) => !revealed.has(hashCell(input)));
  const rows = removed.length > 0 ? [...added, ...removed] : [];
  const requests = numberRequests(
    rows.map(({ input, expected = '' }) => ({ text: input, labels: [foldCell(expected)] })),
  );
  const keys = new Map(
    rows.map((row, at) => [row, hashValue([requests[at], foldCell(row.expected ?? ''), row.filled.ref])]),
  );
  return pairUp(added, removed, [(row) => keys.get(row) as string]);
}

/** A past row that cannot be graded again is given back as it is, with its old checks. */
export function mergeRows(
  design: ExamDesign,
  heldOut: RowCase[],
  taken: RowCase[],
): { present: RowCase[]; past: RowCase[] } {
  const pairs = pairUp(heldOut, taken, [
    ({ filled }) => filled.id,
    (row) => hashValue([listGivenTexts(row.filled), listTaskCommits(design.examples, row)]),
    (row) => hashCell(row.input) + listTaskCommits(design.examples, row).join(),
  ]);
  const listPast = (): RowCase[] => {
    const paired = new Set(pairs.values());
    return taken.filter((row) => !paired.has(row));
  };
  const added = heldOut.filter((row) => !pairs.has(row));
  for (const [row, earlier] of pairLookAlikes(design, added, listPast())) pairs.set(row, earlier);
  return {
    present: heldOut.map((row) => (pairs.has(row) ? recheck(pairs.get(row) as RowCase, row) : row)),
    past: listPast().map((row) => recheckPastRow(design, row) ?? row),
  };
}
