import { parse, stringify } from 'lossless-json';
import { checkEncoding } from '../../formats/csv.ts';
import { error, type Loaded } from '../../formats/finding.ts';
import { cleanCell, findColumn, type KnownCells, type Row, type Table } from '../../formats/table.ts';
import { parseObject } from '../../workspace/records.ts';
import { oneLine } from '../../workspace/text.ts';
import { isList, readLines, readListItems } from './json-items.ts';

const MAX_COLUMNS = 200;
const NUMBER = /[:,[]\s*(-?\d[\d.eE+-]*)/g;

function toCell(value: unknown, known?: KnownCells): string {
  if (value === null) return '';
  const cell = typeof value === 'string' ? cleanCell(value) : (stringify(value) as string);
  return known?.get(cell) ?? cell;
}

/** Nothing if `JSON.parse`, which is much faster, keeps the digits of every number. */
function parseExactly(text: string): object | undefined {
  const isKept = [...text.matchAll(NUMBER)].every(([, digits]) => String(Number(digits)) === digits);
  return isKept ? undefined : (parse(text, null, { onDuplicateKey: ({ newValue }) => newValue }) as object);
}

/** A list of objects, or one object on each line. Their keys are the columns. It stops after `limit` rows. */
export function parseJsonTable(file: string, bytes: Buffer, limit: number, cells?: KnownCells): Loaded<Table> {
  const refused = checkEncoding(file, bytes);
  if (refused) return refused;
  const table: Table = { columns: [], rows: [] };
  const nameColumn = (key: string): string => {
    const known = findColumn(table.columns, key);
    if (known === undefined) table.columns.push(oneLine(key));
    return known ?? oneLine(key);
  };
  const toRow = (object: object): Row =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [nameColumn(key), toCell(value, cells)]));

  for (const { line, text } of isList(bytes) ? readListItems(bytes) : readLines(bytes)) {
    if (table.rows.length >= limit) break;
    const refuse = (message: string): Loaded<Table> => ({ findings: [error({ file, line }, 'table', message)] });
    if (text === undefined)
      return refuse('The list is cut short here, or something follows it. Save one whole list of objects.');
    const object = parseObject(text);
    if (!object || Array.isArray(object))
      return refuse('This row is not a JSON object. Save one list of objects, or one object on each line.');
    const row = toRow(object);
    if (Object.keys(row).length < Object.keys(object).length)
      return refuse('Two keys of this row differ only in case or spacing. Rename one.');
    if (table.columns.length > MAX_COLUMNS)
      return refuse(`The rows have over ${MAX_COLUMNS} different keys. Give every row the same keys.`);
    const exact = parseExactly(text);
    table.rows.push(exact ? { line, row: toRow(exact), older: row } : { line, row });
  }
  return { value: table, findings: [] };
}
