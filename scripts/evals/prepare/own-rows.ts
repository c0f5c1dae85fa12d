// A task that finds itself among the past rows is answered by copying, which says nothing of the agent.
import type { LoadedAgent } from '../../agent/load.ts';
import { readInput, toInputRow } from '../../dataset/columns.ts';
import type { Examples, Row } from '../../dataset/examples.ts';
import { groupByInput, hashCell } from '../../dataset/groups.ts';
import { findTies, listGroupTies } from '../../dataset/kin.ts';
import { selectPastRows } from '../../dataset/past-work.ts';
import { findCopies, type Index, indexInputs } from '../../dataset/seen/copies.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Case, Variant } from '../types.ts';
import { listUsedLookups } from './used.ts';

/** A case of the suite may hold a row anywhere: within a sentence of its own, or in a file. */
function createTaskReader(examples: Examples, blobs: BlobStore): (testCase: Case) => string[] {
  let index: Index | undefined;
  return ({ metadata, user, start }) => {
    if (metadata.input !== undefined) return [metadata.input];
    index ??= indexInputs(
      examples.practice.map((row) => readInput(row, examples)),
      [],
    );
    const files = Object.values({ ...start.files, ...start.mocks }).map((entry) => String(blobs.read(entry)));
    const texts = [...user.turns, ...(user.simulated ? [user.simulated.persona] : []), ...files];
    return [...texts, ...findCopies(index, texts.join('\n')).keys()];
  };
}

/** By the id of each case that has any, the places of the past rows that it must go without. */
function findOwnRows(cases: Case[], blobs: BlobStore, examples: Examples, today?: Examples): Record<string, number[]> {
  const { practice } = examples;
  const known = groupByInput([...new Set([...practice, ...(today?.practice ?? [])])], examples);
  const readTasks = createTaskReader(examples, blobs);
  const tasks = cases.map((testCase) =>
    readTasks(testCase).flatMap((text): Row[] => known.get(hashCell(text)) ?? [toInputRow(text, examples)]),
  );
  const own = new Set(practice);
  const listLikeness = findTies(
    examples,
    tasks.flat().filter((row) => !own.has(row)),
  );
  const listTies = (row: Row): string[] => [...listLikeness(row), ...listGroupTies(row, examples)];
  const places = new Map(
    tasks
      .flat()
      .flatMap(listTies)
      .map((tie) => [tie, [] as number[]]),
  );
  for (const [place, row] of selectPastRows(examples).rows.entries())
    for (const tie of listTies(row)) places.get(tie)?.push(place);

  const skipped = cases.flatMap(({ id }, at) => {
    const found = new Set(tasks[at]?.flatMap(listTies).flatMap((tie) => places.get(tie) ?? []));
    return found.size > 0 ? [[id, [...found].sort((a, b) => a - b)]] : [];
  });
  return Object.fromEntries(skipped);
}

/**
 * The variant, with the past rows that each of these cases must go without. `examples` are those that it looks up, and
 * `today` those that the cases come from.
 */
export function skipOwnRows(
  variant: Variant,
  cases: Case[],
  blobs: BlobStore,
  examples: Examples | undefined,
  today = examples,
): Variant {
  if (!variant.lookup || !examples || cases.length === 0) return variant;
  return { ...variant, skipped: { ...variant.skipped, ...findOwnRows(cases, blobs, examples, today) } };
}

/** The same for the past rows of the agents that it uses, which are often built from the same table. */
export function skipUsedRows(variant: Variant, cases: Case[], blobs: BlobStore, loaded: LoadedAgent): Variant {
  const found = (cases.length > 0 ? listUsedLookups(loaded) : []).map(({ folder, examples }) => [
    folder,
    { ...variant.usedSkipped?.[folder], ...findOwnRows(cases, blobs, examples) },
  ]);
  return found.length > 0 ? { ...variant, usedSkipped: Object.fromEntries(found) } : variant;
}
