import { readFileSync, statSync } from 'node:fs';
import { parseCsv } from '../../formats/csv.ts';
import { error, type Loaded } from '../../formats/finding.ts';
import { HEAD, type KnownCells, type Row, type Table } from '../../formats/table.ts';
import { errorCode } from '../../workspace/failure.ts';
import { limitGarbage } from '../memory.ts';

export const MAX_ROWS = 200_000;
/** A shorter cell takes less memory than its entry in an index would. */
const LONG_CELL = 40;

interface Reader {
  maxMegabytes: number;
  parse(file: string, bytes: Buffer, named?: string, known?: KnownCells): Loaded<Table> | Promise<Loaded<Table>>;
}

const CSV: Reader = {
  maxMegabytes: 100,
  parse: (file, bytes, named, known) => parseCsv(file, bytes, named, MAX_ROWS + HEAD + 1, known),
};
const JSON_TABLE: Reader = {
  maxMegabytes: 100,
  parse: async (file, bytes, _, known) => (await import('./json.ts')).parseJsonTable(file, bytes, MAX_ROWS + 1, known),
};
const XLSX: Reader = {
  maxMegabytes: 20,
  parse: async (file, bytes, named) => (await import('./xlsx.ts')).parseXlsx(file, bytes, named),
};

function chooseReader(file: string): Reader {
  if (/\.xls[xm]$/i.test(file)) return XLSX;
  return /\.(jsonl?|ndjson)$/i.test(file) ? JSON_TABLE : CSV;
}

function indexCells(rows: Row[]): KnownCells {
  const known: KnownCells = new Map();
  for (const row of rows) for (const cell of Object.values(row)) if (cell.length >= LONG_CELL) known.set(cell, cell);
  return known;
}

/**
 * Reads a user's table. `named` is a column that it should have, which helps to find the header. What it has in common
 * with the `earlier` rows takes no memory again.
 */
export async function readTable(file: string, named?: string, earlier: Row[] = []): Promise<Loaded<Table>> {
  const refuse = (message: string): Loaded<Table> => ({ findings: [error({ file, line: 1 }, 'table', message)] });
  const { maxMegabytes, parse } = chooseReader(file);
  let bytes: Buffer;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return refuse('This is not a file. Name a CSV, TSV, JSON, JSONL or XLSX file.');
    if (stats.size > maxMegabytes * 1024 * 1024)
      return refuse(`The file is over the limit of ${maxMegabytes} MB. Save a random sample of its rows.`);
    bytes = readFileSync(file);
  } catch (cause) {
    if (errorCode(cause) === 'ENOENT') return refuse('There is no such file. Check the path.');
    return refuse(`The file cannot be read (${errorCode(cause)}). Check its path and its permissions.`);
  }
  limitGarbage(bytes.length);
  const table = await parse(file, bytes, named, indexCells(earlier));
  const rows = table.value?.rows.length;
  if (rows === 0) return refuse('The table has no rows. It needs a header, and a row for each example.');
  if (rows && rows > MAX_ROWS)
    return refuse(
      `The table is over the limit of ${MAX_ROWS.toLocaleString('en')} rows. Save a random sample of them.`,
    );
  return table;
}
