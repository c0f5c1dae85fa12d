// No message here quotes a cell: whoever reads it must not see a row that may be held out.
import { oneLine } from '../workspace/text.ts';
import { error, type Loaded } from './finding.ts';

export type Row = Record<string, string>;

/** One record of a file, and the line (in a workbook, the row) on which it starts. */
export interface Cells {
  line: number;
  cells: string[];
  /** See `Table`. */
  older?: Record<number, string>;
}

export interface Table {
  columns: string[];
  /** `older` has cells as release 225d8bf read them, where that may differ: without a format, and a date in ISO order. */
  rows: { line: number; row: Row; older?: Row }[];
}

/** Texts that are in memory already, each under itself. A reader gives these in place of equal ones. */
export type KnownCells = Map<string, string>;

/** How far down the header may stand. */
export const HEAD = 50;

const foldName = (name: string): string => oneLine(name).normalize().toLowerCase();
const countFilled = ({ cells }: Cells): number => cells.filter(Boolean).length;
const isRepeat = ({ cells }: Cells, header: string[]): boolean =>
  cells.length === header.length && cells.every((cell, at) => cell === header[at]);
/** A table that was copied from a chat keeps its code fence. */
const isFence = ({ cells }: Cells): boolean => cells.length === 1 && /^```\w*$/.test(cells.join());

/** The column with this name, in any letter case and spacing. */
export function findColumn(columns: string[], name: string): string | undefined {
  return columns.find((column) => column === name) ?? columns.find((column) => foldName(column) === foldName(name));
}

/** A cell as it is kept, whichever program saved it. */
export function cleanCell(text: string): string {
  return text.replaceAll('\0', '').replace(/\r\n?/g, '\n').trim();
}

/** Names are short, are no numbers or sentences, and do not come again in their column. */
function looksLikeNames({ cells }: Cells, below: Cells[]): boolean {
  const isName = (cell: string): boolean =>
    cell.length <= 40 &&
    cell.split(/\s+/).length <= 4 &&
    !/^[^\p{L}#]*$|\d{3}|\S@\S|\s\S+\s.*[.?!]$|[。？！]$/u.test(cell);
  const rows = below.filter((record) => !isRepeat(record, cells));
  const recurs = (cell: string, index: number): boolean => rows.some((record) => record.cells[index] === cell);
  return cells.every((cell, index) => cell === '' || (isName(cell) && !recurs(cell, index)));
}

/** A title fills fewer cells than the rows below it do. */
function findHeader(records: Cells[], named?: string): { index: number; isSure: boolean } {
  const head = records.slice(0, HEAD);
  const widths = head.map(countFilled).sort((a, b) => a - b);
  const usual = widths[widths.length >> 1] ?? 0;
  const first = head.findIndex((record) => countFilled(record) >= Math.max(Math.min(usual, 2), usual / 2));
  const isHeader = (index: number): boolean => looksLikeNames(head[index] as Cells, records.slice(index + 1));
  const full = head.findIndex((record) => countFilled(record) >= usual);
  const withName = head.findIndex(({ cells }, at) => at >= first && named !== undefined && findColumn(cells, named));
  if (withName === first || (withName > first && isHeader(withName))) return { index: withName, isSure: true };
  const index = [first, full].find(isHeader);
  return { index: index ?? first, isSure: index !== undefined };
}

/** Finds the header, and names the cells below it. `named` is a column that the header is known to have. */
export function buildTable(file: string, all: Cells[], named?: string): Loaded<Table> {
  const refuse = (line: number, message: string): Loaded<Table> => ({
    findings: [error({ file, line }, 'table', message)],
  });
  const records = all.filter((record) => countFilled(record) > 0 && !isFence(record));
  if (records.length === 0) return refuse(1, 'The table is empty. It needs a header, and a row for each example.');
  const { index, isSure } = findHeader(records, named);
  const header = records[index] as Cells;
  if (!isSure)
    return refuse(
      header.line,
      'This line looks like a row, so it is not shown. Put a line of column names above it. If it is the header, name one of its columns with --input.',
    );

  const body = records.slice(index + 1).filter((record) => !isRepeat(record, header.cells));
  const long = body.find(({ cells }) => cells.slice(header.cells.length).some(Boolean));
  if (long)
    return refuse(
      long.line,
      'This row has more cells than the header. Put quotes around a cell that holds the separator.',
    );
  const fields = header.cells.flatMap((name, at): [string, number][] =>
    name || body.some(({ cells }) => cells[at]) ? [[oneLine(name) || `Column ${at + 1}`, at]] : [],
  );
  const columns = fields.map(([name]) => name);
  const names = columns.map(foldName);
  const twice = fields.find(([name], at) => names.indexOf(foldName(name)) < at);
  if (twice) return refuse(header.line, `Column ${twice[1] + 1} has the name of an earlier one. Rename it.`);
  const rows = body.map(({ line, cells, older }) => ({
    line,
    row: Object.fromEntries(fields.map(([name, at]) => [name, cells[at] ?? ''])),
    ...(older && { older: Object.fromEntries(fields.flatMap(([name, at]) => (older[at] ? [[name, older[at]]] : []))) }),
  }));
  return { value: { columns, rows }, findings: [] };
}

/** The same table, in which a column that is among `known` is spelled as it is there. */
export function renameColumns(table: Table, known: string[]): Table {
  const columns = table.columns.map((column) => findColumn(known, column) ?? column);
  if (columns.every((column, at) => column === table.columns[at])) return table;
  const rename = (row: Row): Row =>
    Object.fromEntries(table.columns.map((column, at) => [columns[at], row[column] ?? '']));
  return {
    columns,
    rows: table.rows.map(({ line, row, older }) => ({ line, row: rename(row), older: older && rename(older) })),
  };
}
