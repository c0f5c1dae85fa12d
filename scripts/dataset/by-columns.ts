// The columns by which results are grouped, and which of their values a view of the exam may name.
import { FILE_TYPE } from '../formats/breakdown.ts';
import { findPlaceholders, listGivenTexts } from '../formats/placeholders.ts';
import type { Suite } from '../formats/suite.ts';
import { findColumn } from '../formats/table.ts';
import type { Examples, Row } from './examples.ts';
import { areCategories, compareText, foldCell, groupBy, hashCell, readCell } from './groups.ts';
import type { ExamDesign } from './rows.ts';

/** A smaller group has no rate worth telling, and would point at single rows. */
export const FEWEST_IN_GROUP = 5;
const LONGEST_CATEGORY = 40;

/** A row's value in each column by which results are grouped. */
export type RowGroups = Record<string, string>;

export function listGroupColumns({ by }: Suite, examples: Examples): string[] {
  const names = [...(by?.names ?? []), ...(examples.files ? [FILE_TYPE] : [])];
  return [...new Set(names.flatMap((name) => findColumn(examples.columns, name) ?? []))];
}

/** A row that was taken before the table had a column is in none of that column's groups. */
export function readRowGroups(row: Row, columns: string[]): RowGroups {
  return Object.fromEntries(
    columns.flatMap((column) => (Object.hasOwn(row, column) ? [[column, readCell(row, column).trim()]] : [])),
  );
}

/**
 * By the folded value. One that no practice row has is named only if it is a short category that the agent is not
 * given, since any other is part of a held-out row's text.
 */
function nameValues({ template, examples }: ExamDesign, column: string, rows: Row[]): Map<string, string> {
  const collect = (own: Row[]): Map<string, string[]> =>
    groupBy(
      own.map((row) => readCell(row, column).trim()),
      foldCell,
    );
  const open = collect(examples.practice);
  const held = collect(rows);
  const isGiven = findColumn(listGivenTexts(template).flatMap(findPlaceholders), column) !== undefined;
  const isCategory = column === FILE_TYPE || (!isGiven && areCategories(held.size, rows.length));
  let hidden = 0;
  const named = [...held]
    .filter(([key, same]) => open.has(key) || same.length >= FEWEST_IN_GROUP)
    .map(([key, same]) => ({ key, same, order: hashCell(key) }))
    .sort((a, b) => compareText(a.order, b.order))
    .map(({ key, same: [value = ''] }): [string, string] => {
      const mayShow = value === '' || (isCategory && value.length <= LONGEST_CATEGORY);
      return [key, open.get(key)?.[0] ?? (mayShow ? value : `(held-out value ${++hidden})`)];
    });
  return new Map(named);
}

/** Gives the groups of any of the exam's `rows`, in words that are safe to show and to keep in evidence. */
export function createGroupNamer(
  design: ExamDesign,
  columns: string[],
  rows: Row[],
): (row: Row) => RowGroups | undefined {
  const names = new Map(columns.map((column) => [column, nameValues(design, column, rows)]));
  return (row) => {
    if (columns.length === 0) return undefined;
    const entries = Object.entries(readRowGroups(row, columns)).flatMap(([column, value]) => {
      const name = names.get(column)?.get(foldCell(value));
      return name === undefined ? [] : [[column, name]];
    });
    return Object.fromEntries(entries);
  };
}
