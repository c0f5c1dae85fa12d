import { checkEncoding, readPieces } from '../../formats/csv.ts';
import { error, type Loaded } from '../../formats/finding.ts';
import { cleanCell, findColumn, type KnownCells, type Table } from '../../formats/table.ts';
import { parseObject } from '../../workspace/records.ts';
import { oneLine } from '../../workspace/text.ts';

const MAX_COLUMNS = 200;

const losesDigits = (value: unknown): boolean => Number.isInteger(value) && !Number.isSafeInteger(value);

function toCell(value: unknown, known?: KnownCells): string {
  if (value === null) return '';
  const cell = typeof value === 'string' ? cleanCell(value) : JSON.stringify(value);
  return known?.get(cell) ?? cell;
}

function* readLines(bytes: Buffer): Generator<string> {
  for (const piece of readPieces(bytes)) yield* piece.replace(/\n$/, '').split('\n');
}

/** One object on each line. Its keys are the columns. It stops after `limit` rows. */
export function parseJsonl(file: string, bytes: Buffer, limit: number, cells?: KnownCells): Loaded<Table> {
  const refused = checkEncoding(file, bytes);
  if (refused) return refused;
  const table: Table = { columns: [], rows: [] };
  const nameColumn = (key: string): string => {
    const known = findColumn(table.columns, key);
    if (known === undefined) table.columns.push(oneLine(key));
    return known ?? oneLine(key);
  };

  let line = 0;
  for (const content of readLines(bytes)) {
    line++;
    if (table.rows.length >= limit) break;
    if (content.trim() === '') continue;
    const refuse = (message: string): Loaded<Table> => ({ findings: [error({ file, line }, 'table', message)] });
    const object = parseObject(content);
    if (!object || Array.isArray(object)) return refuse('This line is not a JSON object. Put one object on each line.');
    if (Object.values(object).some(losesDigits))
      return refuse('A number on this line is too long to read exactly. Put it in quotes.');
    const row = Object.fromEntries(
      Object.entries(object).map(([key, value]) => [nameColumn(key), toCell(value, cells)]),
    );
    if (Object.keys(row).length < Object.keys(object).length)
      return refuse('Two keys on this line differ only in case or spacing. Rename one.');
    if (table.columns.length > MAX_COLUMNS)
      return refuse(`The lines have over ${MAX_COLUMNS} different keys. Give every line the same keys.`);
    table.rows.push({ line, row });
  }
  return { value: table, findings: [] };
}
