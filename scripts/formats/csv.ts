import { isUtf8 } from 'node:buffer';
import Papa from 'papaparse';
import { parseRecords, type Records } from './csv-records.ts';
import { error, type FileFinding, type Loaded, warning } from './finding.ts';
import { buildTable, findColumn, HEAD, type KnownCells, type Row, type Table } from './table.ts';

const SEPARATORS = ['\t', ';', ',', '|'];

/** What a spreadsheet would run, as a negative number is not. Apostrophes before it count too, so that adding one can always be undone. */
const FORMULA = /^(?!-\d+([.,]\d+)?$)'*[=+\-@]/;

/** A large table is written in pieces, since its text as one string can take twice its bytes, once for each copy. */
const PIECE_ROWS = 200;
const MOST_DOUBTS = 10;

/**
 * The separator that cuts the most lines into one number of cells. One that sets the column `named` apart comes first.
 * A table of one column has none.
 */
function chooseSeparator(bytes: Buffer, named?: string): string {
  const scores = SEPARATORS.map((separator) => {
    const { records } = parseRecords(bytes, separator, HEAD);
    const widths = records.map(({ cells }) => cells.length);
    const most = Math.max(
      0,
      ...widths.map((width) => (width > 1 ? widths.filter((other) => other === width).length : 0)),
    );
    const hasName = named !== undefined && records.some(({ cells }) => cells.length > 1 && findColumn(cells, named));
    return most > widths.length / 2 ? most + (hasName ? HEAD : 0) : 0;
  });
  const best = Math.max(...scores);
  return best > 0 ? (SEPARATORS[scores.indexOf(best)] as string) : ',';
}

export function checkEncoding(file: string, bytes: Buffer): Loaded<Table> | undefined {
  if (isUtf8(bytes)) return undefined;
  const message = 'The file is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.';
  return { findings: [error({ file, line: 1 }, 'table', message)] };
}

function describeDoubt(file: string, { first, last, readAs }: Records['doubts'][number]): FileFinding {
  const place = { file, line: first };
  const cause = `A quote opens on line ${first} and closes on line ${last}, and those lines look like rows.`;
  if (readAs === 'rows')
    return warning(place, 'table', `${cause} They were read as rows. If they are one cell, save the table as .xlsx.`);
  const fix = 'If they are rows, put quotes around those two cells, and double each quote inside them.';
  return readAs === 'neither'
    ? error(place, 'table', `${cause} ${fix} If they are one cell, save the table as .xlsx.`)
    : warning(place, 'table', `${cause} They were read as one row. ${fix}`);
}

/** Reads CSV or TSV. It stops after `limit` records, so that a caller can refuse a huge file quickly. */
export function parseCsv(
  file: string,
  bytes: Buffer,
  named?: string,
  limit = Number.POSITIVE_INFINITY,
  known?: KnownCells,
): Loaded<Table> {
  const refused = checkEncoding(file, bytes);
  if (refused) return refused;
  const { records, brokenLine, doubts } = parseRecords(bytes, chooseSeparator(bytes, named), limit, known);
  const undecided = doubts.find(({ readAs }) => readAs === 'neither');
  if (undecided) return { findings: [describeDoubt(file, undecided)] };
  if (!brokenLine) {
    const { value, findings } = buildTable(file, records, named);
    // In a table of one column, every cell of several lines is in doubt.
    const most = value?.columns.length === 1 ? 1 : MOST_DOUBTS;
    const notes = doubts.slice(0, most).map((doubt) => describeDoubt(file, doubt));
    const rest = doubts.slice(most);
    if (rest[0]) notes.push(warning({ file, line: rest[0].first }, 'table', `More quotes like these: ${rest.length}.`));
    return { value, findings: [...findings, ...notes] };
  }
  const message = 'A quoted cell does not end where it should. Close it, and double each quote inside it.';
  return { findings: [error({ file, line: brokenLine }, 'table', message)] };
}

/** The byte-order mark tells Excel that this is UTF-8. Every cell is quoted, so the separator is never in doubt. */
export function* formatCsvPieces(columns: string[], rows: Row[]): Generator<string> {
  const format = (records: string[][]): string =>
    `${Papa.unparse(
      records.map((cells) => cells.map(escapeFormula)),
      { newline: '\n', quotes: true },
    )}\n`;
  yield `\uFEFF${format([columns])}`;
  for (let at = 0; at < rows.length; at += PIECE_ROWS)
    yield format(rows.slice(at, at + PIECE_ROWS).map((row) => columns.map((column) => row[column] ?? '')));
}

export function formatCsv(columns: string[], rows: Row[]): string {
  return [...formatCsvPieces(columns, rows)].join('');
}

/** The pieces are made twice, first for their size, so that the bytes are in memory only once. */
export function joinPieces(makePieces: () => Iterable<string>): Buffer {
  let size = 0;
  for (const piece of makePieces()) size += Buffer.byteLength(piece);
  const bytes = Buffer.allocUnsafe(size);
  let written = 0;
  for (const piece of makePieces()) written += bytes.write(piece, written);
  return bytes;
}

export function escapeFormula(cell: string): string {
  return FORMULA.test(cell) ? `'${cell}` : cell;
}

/** Undoes what `escapeFormula` does. */
export function unescapeFormula(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
