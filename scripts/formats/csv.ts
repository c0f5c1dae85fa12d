import { isUtf8 } from 'node:buffer';
import Papa from 'papaparse';
import { toText } from '../workspace/files.ts';
import { error, type Loaded } from './finding.ts';
import { buildTable, type Cells, cleanCell, HEAD, type KnownCells, type Row, type Table } from './table.ts';

const SEPARATORS = ['\t', ';', ',', '|'];

/** What a spreadsheet would run, as a negative number is not. Apostrophes before it count too, so that adding one can always be undone. */
const FORMULA = /^(?!-\d+([.,]\d+)?$)'*[=+\-@]/;

/** A large table is read and written in pieces, since its text as one string can take twice its bytes, once for each copy. */
const PIECE_BYTES = 1 << 18;
const PIECE_ROWS = 200;
const LINE_FEED = 10;

/** The text of a table, in pieces that end with a line. */
export function* readPieces(bytes: Buffer): Generator<string> {
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(LINE_FEED, start + PIECE_BYTES) + 1 || bytes.length;
    yield toText(bytes.subarray(start, end));
    start = end;
  }
}

/** A cell that is cut from a piece keeps it in memory, at two bytes a character if any cell of it needs them. */
const copyCell = (cell: string): string => Buffer.from(cell).toString();

function parseRecords(
  bytes: Buffer,
  delimiter: string,
  limit: number,
  known?: KnownCells,
): { records: Cells[]; brokenLine?: number } {
  const records: Cells[] = [];
  let brokenLine: number | undefined;
  let line = 1;
  /** Gives the text of a last record whose quoted cell goes on in the next piece. */
  const parse = (text: string, isLast: boolean): string => {
    let done = 0;
    Papa.parse<string[]>(text, {
      delimiter,
      newline: '\n',
      step: ({ data, errors, meta }, parser) => {
        if (done === text.length || (!isLast && errors[0]?.code === 'MissingQuotes')) return parser.abort();
        const cells = data.map(cleanCell).map((cell) => known?.get(cell) ?? copyCell(cell));
        if (errors.length > 0) brokenLine = line;
        else if (cells.some(Boolean)) records.push({ line, cells });
        if (brokenLine || records.length >= limit) parser.abort();
        line += data.join('').split('\n').length;
        done = meta.cursor;
      },
    });
    return text.slice(done);
  };
  let rest = '';
  let tried = 0;
  for (const piece of readPieces(bytes)) {
    rest += piece;
    // A quote that never closes would otherwise be searched again for every piece.
    if (rest.length < 2 * tried) continue;
    rest = parse(rest, false);
    tried = rest.length;
    if (brokenLine || records.length >= limit) return { records, brokenLine };
  }
  parse(rest, true);
  return { records, brokenLine };
}

/** The separator that cuts the most lines into one number of cells. A table of one column has none. */
function chooseSeparator(bytes: Buffer): string {
  const scores = SEPARATORS.map((separator) => {
    const widths = parseRecords(bytes, separator, HEAD).records.map(({ cells }) => cells.length);
    const counts = widths.map((width) => (width > 1 ? widths.filter((other) => other === width).length : 0));
    return Math.max(0, ...counts);
  });
  const best = Math.max(...scores);
  const lines = parseRecords(bytes, ',', HEAD).records.length;
  return best > lines / 2 ? (SEPARATORS[scores.indexOf(best)] as string) : ',';
}

export function checkEncoding(file: string, bytes: Buffer): Loaded<Table> | undefined {
  if (isUtf8(bytes)) return undefined;
  const message = 'The file is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.';
  return { findings: [error({ file, line: 1 }, 'table', message)] };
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
  const { records, brokenLine } = parseRecords(bytes, chooseSeparator(bytes), limit, known);
  if (!brokenLine) return buildTable(file, records, named);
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
