// A rate by check and by group of rows, and its cells in a table.
import { clip, count, oneLine } from '../workspace/text.ts';
import { PLACEHOLDER } from './placeholder-syntax.ts';

export interface PassCount {
  passed: number;
  total: number;
}

/** `check` is spelled as in the suite, so it holds no row's value. */
export interface CheckTally extends PassCount {
  check: string;
}

/** The rows that have `value` in `column`. */
export interface GroupTally extends PassCount {
  column: string;
  value: string;
  /** Present when the rows have several checks. */
  checks?: CheckTally[];
}

export interface Breakdown {
  /** A model decided some of the results. No mark corrects these figures. */
  judged?: boolean;
  checks?: CheckTally[];
  groups?: GroupTally[];
}

export interface TextTable {
  headings: string[];
  rows: string[][];
}

/** Every row with a file has this column, which holds PNG, PDF or the like. */
export const FILE_TYPE = 'file type';

const FIELD_CHECK = /^(turn \d+: )?field `([^`]+)`/;

const tidy = (text: string, length: number): string =>
  clip(oneLine(text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ')), length);

export const describeTally = ({ passed, total }: PassCount): string => `${passed} of ${total}`;

/** A field's check goes by the name of the field, unless that has another among `all`. */
export function nameCheck(check: string, all: Pick<CheckTally, 'check'>[]): string {
  const findField = (text: string): string | undefined => FIELD_CHECK.exec(text)?.slice(1).join('');
  const field = findField(check);
  const isAlone = all.every((other) => other.check === check || findField(other.check) !== field);
  const name = field && isAlone ? field : check;
  return tidy(name.replace(PLACEHOLDER, (_, column: string) => `<${column.trim()}>`).replaceAll('`', '"'), 100);
}

/** To follow "on". */
export function nameGroup({ column, value }: Pick<GroupTally, 'column' | 'value'>): string {
  if (value === '') return `rows with no ${tidy(column, 40)}`;
  return column === FILE_TYPE ? `${tidy(value, 40)} files` : `rows with ${tidy(column, 40)} "${tidy(value, 40)}"`;
}

export function sortLowestFirst<T extends PassCount>(tallies: T[]): T[] {
  return tallies.toSorted((a, b) => a.passed / a.total - b.passed / b.total || b.total - a.total);
}

/** One check, or a group that has every row, would only repeat the rate of all `rows`. */
export function dropRepeats(
  { checks = [], groups = [] }: Breakdown,
  rows: number,
): Required<Omit<Breakdown, 'judged'>> {
  return { checks: checks.length > 1 ? checks : [], groups: groups.filter(({ total }) => total < rows) };
}

/** Rows in groups too small for a rate are counted, so that the groups shown do not pass for all that there are. */
function countUngrouped(groups: GroupTally[], rows: number): string[][] {
  const left = new Map<string, number>();
  for (const { column, total } of groups) left.set(column, (left.get(column) ?? rows) - total);
  return [...left]
    .filter(([, rest]) => rest > 0)
    .map(([column, rest]) => [`rows with a rarer ${tidy(column, 40)}`, `no rate for ${count(rest, 'row')}`]);
}

/** A table of the checks and one of the groups, where they add something to the rate of all `rows`. */
export function tabulateBreakdown(breakdown: Breakdown, rows: number): TextTable[] {
  const { checks, groups } = dropRepeats(breakdown, rows);
  const listMissed = (own: CheckTally[] = []): string =>
    sortLowestFirst(own.filter(({ passed, total }) => passed < total))
      .map((tally) => `${nameCheck(tally.check, checks)}: ${describeTally(tally)}`)
      .join('; ');
  const hasChecks = checks.length > 0;
  const right = breakdown.judged ? 'Right with a model as judge' : 'Right';
  const tables = [
    {
      headings: ['Check', right],
      rows: checks.map((tally) => [nameCheck(tally.check, checks), describeTally(tally)]),
    },
    {
      headings: ['Group', right, ...(hasChecks ? ['Checks with misses'] : [])],
      rows: [
        ...sortLowestFirst(groups).map((group) => [
          nameGroup(group),
          describeTally(group),
          ...(hasChecks ? [listMissed(group.checks)] : []),
        ]),
        ...countUngrouped(groups, rows).map((row) => (hasChecks ? [...row, ''] : row)),
      ],
    },
  ];
  return tables.filter((table) => table.rows.length > 0);
}
