// The fields of JSON answers as columns, named as a field check names them: `items[0].name`.
import { isLosslessNumber, stringify } from 'lossless-json';
import { readJsonReply } from '../checks/json-reply.ts';

/** An answer whose keys are data would otherwise make a column of each. The `answer` column still holds everything. */
const MOST_FIELDS = 200;

/** One answer's cells, by the name of their field. */
export type FieldCells = Map<string, string>;

const isNested = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !isLosslessNumber(value);

function toCell(value: unknown): string {
  return typeof value === 'string' ? value : value === null ? '' : (stringify(value) ?? '');
}

/** The key `a.b` must not share a column with the `b` inside `a`. */
function nameKey(parent: string, key: string): string {
  if (!/^[^.[\]\s]+( [^.[\]\s]+)*$/.test(key)) return `${parent}[${JSON.stringify(key)}]`;
  return parent ? `${parent}.${key}` : key;
}

function listCells(value: unknown, name: string, opensLists: boolean): [string, string][] {
  if (Array.isArray(value) && opensLists && value.some(isNested))
    return value.flatMap((item, at) => listCells(item, `${name}[${at}]`, opensLists));
  if (isNested(value) && !Array.isArray(value))
    return Object.entries(value).flatMap(([key, inner]) => listCells(inner, nameKey(name, key), opensLists));
  return name ? [[name, toCell(value)]] : [];
}

/** The fields' names in the order in which they first come, and each answer's cells. An answer in prose has none. */
export function readFields(answers: (string | undefined)[]): { names: string[]; cells: FieldCells[] } {
  const replies = answers.map((answer) => readJsonReply(answer ?? ''));
  const values = replies.map((reply) => ('value' in reply ? reply.value : undefined));
  const flatten = (opensLists: boolean): { names: string[]; cells: FieldCells[] } => {
    const cells = values.map((value) => new Map(listCells(value, '', opensLists)));
    return { names: [...new Set(cells.flatMap((fields) => [...fields.keys()]))], cells };
  };
  const opened = flatten(true);
  const { names, cells } = opened.names.length > MOST_FIELDS ? flatten(false) : opened;
  return { names: names.slice(0, MOST_FIELDS), cells };
}
