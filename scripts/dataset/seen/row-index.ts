import { readCell, readInput, splitInput } from '../columns.ts';
import type { Examples } from '../examples.ts';
import { foldCell } from '../groups.ts';
import { type Index, indexInputs } from './copies.ts';

/** A cell this long shows its row, even beside a longer one. */
const TELLING_LENGTH = 20;

export interface RowIndex {
  index: Index;
  /** Turns what a search of the index found into what it found for each input. */
  byInput<T>(found: Map<string, T>): Map<string, T>;
}

/**
 * The cells of an input may stand apart, or in any order, so each is looked for alone. One that the builder may read
 * among the practice rows shows nothing. Where all are such, only their combination does.
 */
function createTextLister(examples: Examples, columns: string[]): (input: string) => string[] {
  const open = new Set(examples.practice.flatMap((row) => Object.values(row).map(foldCell)));
  const rows = new Map(examples.heldOut.map((row) => [readInput(row, examples), row]));
  const places = columns.map((column) => examples.columns.indexOf(column));
  const span = examples.columns.slice(Math.min(...places), Math.max(...places) + 1);
  return (input) => {
    const own = splitInput(input)
      .filter((cell) => /[\p{L}\p{N}]/u.test(cell) && !open.has(foldCell(cell)))
      .sort((a, b) => b.length - a.length);
    if (own.length > 0) return own.filter(({ length }, at) => at === 0 || length >= TELLING_LENGTH);
    const row = rows.get(input);
    return [input, ...(row ? [span.map((column) => readCell(row, column)).join('\n')] : [])];
  };
}

/** It is as large as the table, so no search keeps it once it has ended. */
export function indexRows(inputs: string[], examples?: Examples): RowIndex {
  const practice = examples?.practice.map((row) => readInput(row, examples)) ?? [];
  if (!examples?.inputs) return { index: indexInputs(inputs, practice), byInput: (found) => found };
  const listTexts = createTextLister(examples, examples.inputs);
  const texts = inputs.map((input) => ({ input, own: listTexts(input) }));
  return {
    index: indexInputs(
      texts.flatMap(({ own }) => own),
      practice.flatMap(splitInput),
    ),
    byInput: (found) =>
      new Map(
        texts.flatMap(({ input, own }) => {
          const first = own.map((text) => found.get(text)).find((sighting) => sighting !== undefined);
          return first === undefined ? [] : [[input, first]];
        }),
      ),
  };
}
