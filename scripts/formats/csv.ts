import { isUtf8 } from 'node:buffer';
import Papa from 'papaparse';
import { toText } from '../workspace/files.ts';
import { error, type Loaded } from './finding.ts';
import { buildTable, type Cells, cleanCell, HEAD, type Row, type Table } from './table.ts';

const SEPARATORS = ['\t', ';', ',', '|'];

/** What a spreadsheet would run, as a negative number is not. Apostrophes before it count too, so that adding one can always be undone. */
const FORMULA = /^(?!-\d+([.,]\d+)?$)'*[=+\-@]/;

function parseRecords(text: string, delimiter: string, limit: number): { records: Cells[]; brokenLine?: number } {
  const records: Cells[] = [];
  let brokenLine: number | undefined;
  let line = 1;
  let filled = 0;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    step: ({ data, errors }, parser) => {
      const cells = data.map(cleanCell);
      if (errors.length > 0) brokenLine = line;
      else if (cells.some(Boolean)) filled = records.push({ line, cells });
      if (brokenLine || filled >= limit) parser.abort();
      line += data.join('').split('\n').length;
    },
  });
  return { records, brokenLine };
}

/** The separator that cuts the most lines into one number of cells. A table of one column has none. */
function chooseSeparator(text: string): string {
  const scores = SEPARATORS.map((separator) => {
    const widths = parseRecords(text, separator, HEAD).records.map(({ cells }) => cells.length);
    const counts = widths.map((width) => (width > 1 ? widths.filter((other) => other === width).length : 0));
    return Math.max(0, ...counts);
  });
  const best = Math.max(...scores);
  const lines = parseRecords(text, ',', HEAD).records.length;
  return best > lines / 2 ? (SEPARATORS[scores.indexOf(best)] as string) : ',';
}

export function decodeTable(file: string, bytes: Buffer): Loaded<string> {
  if (isUtf8(bytes)) return { value: toText(bytes), findings: [] };
  const message = 'The file is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.';
  return { findings: [error({ file, line: 1 }, 'table', message)] };
}

/** Reads CSV or TSV. It stops after `limit` records, so that a caller can refuse a huge file quickly. */
export function parseCsv(file: string, bytes: Buffer, named?: string, limit = Number.POSITIVE_INFINITY): Loaded<Table> {
  const { value: text, findings } = decodeTable(file, bytes);
  if (text === undefined) return { findings };
  const { records, brokenLine } = parseRecords(text, chooseSeparator(text), limit);
  if (!brokenLine) return buildTable(file, records, named);
  const message = 'A quoted cell does not end where it should. Close it, and double each quote inside it.';
  return { findings: [error({ file, line: brokenLine }, 'table', message)] };
}

/** The byte-order mark tells Excel that this is UTF-8. Every cell is quoted, so the separator is never in doubt. */
export function formatCsv(columns: string[], rows: Row[]): string {
  const records = [columns, ...rows.map((row) => columns.map((column) => row[column] ?? ''))];
  const escaped = records.map((cells) => cells.map(escapeFormula));
  return `\uFEFF${Papa.unparse(escaped, { newline: '\n', quotes: true })}\n`;
}

export function escapeFormula(cell: string): string {
  return FORMULA.test(cell) ? `'${cell}` : cell;
}

/** Undoes what `escapeFormula` does. */
export function unescapeFormula(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
