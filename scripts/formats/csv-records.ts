// Cuts CSV or TSV into records. Many programs write a cell's own quotes as they are, so a line may have to be read again
// without them, which the CSV libraries cannot do. It reads bytes, since a large table as one string takes twice the memory.
import { type Cells, cleanCell, type KnownCells } from './table.ts';

const LINE_FEED = 10;
const RETURN = 13;
const TAB = 9;
const SPACE = 32;
const QUOTE = 34;
const LINE_END = /\r\n?|\n/;

interface Scanned {
  cells: string[];
  older?: Cells['older'];
  /** Where the next record starts. */
  end: number;
  lines: number;
  /** A cell starts with a quote that does not end it. */
  hasStrayQuote: boolean;
  /** A quoted cell holds the separator. */
  hidesSeparator: boolean;
}

type Reading = 'rows' | 'cell' | 'neither';

export interface Records {
  records: Cells[];
  /** The line on which reading stopped, at a quote that does not close. */
  brokenLine?: number;
  /** Lines that are rows if their quotes are text, and one row if not. */
  doubts: { first: number; last: number; readAs: Reading }[];
}

const endsCell = (byte: number | undefined, separator: number): boolean =>
  byte === separator || byte === LINE_FEED || byte === RETURN || byte === undefined;

function skipSpaces(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at] === SPACE) at++;
  return at;
}

/** Nothing if the cell goes on after its closing quote, or has none. */
function findClosingQuote(bytes: Buffer, open: number, separator: number): number | undefined {
  let close = bytes.indexOf(QUOTE, open + 1);
  while (close >= 0 && bytes[close + 1] === QUOTE) close = bytes.indexOf(QUOTE, close + 2);
  if (close < 0) return undefined;
  let after = close + 1;
  while (bytes[after] !== separator && (bytes[after] === SPACE || bytes[after] === TAB || bytes[after] === 0)) after++;
  return endsCell(bytes[after], separator) ? close : undefined;
}

function scanRecord(bytes: Buffer, start: number, separator: string): Scanned {
  const code = separator.charCodeAt(0);
  const record: Scanned = { cells: [], end: start, lines: 1, hasStrayQuote: false, hidesSeparator: false };
  for (let from = start; ; ) {
    const open = skipSpaces(bytes, from);
    const close = bytes[open] === QUOTE ? findClosingQuote(bytes, open, code) : undefined;
    let to = close ?? from;
    while (!endsCell(bytes[to], code)) to++;
    if (close === undefined) {
      record.hasStrayQuote ||= bytes[from] === QUOTE;
      record.cells.push(cleanCell(bytes.toString('utf8', from, to)));
    } else {
      const text = bytes.toString('utf8', open + 1, close);
      record.lines += text.split(LINE_END).length - 1;
      record.hidesSeparator ||= text.includes(separator);
      if (open > from) record.older = { ...record.older, [record.cells.length]: cleanCell(`"${text}"`) };
      record.cells.push(cleanCell(text.split('""').join('"')));
    }
    from = to + 1;
    if (bytes[to] === code) continue;
    record.end = bytes[to] === RETURN && bytes[from] === LINE_FEED ? from + 1 : from;
    return record;
  }
}

/** The first line, with every quote as text. */
function scanLine(bytes: Buffer, start: number, separator: string): Scanned {
  let to = start;
  while (!endsCell(bytes[to], LINE_FEED)) to++;
  const cells = bytes.toString('utf8', start, to).split(separator).map(cleanCell);
  const end = to + (bytes[to] === RETURN && bytes[to + 1] === LINE_FEED ? 2 : 1);
  return { cells, end, lines: 1, hasStrayQuote: false, hidesSeparator: false };
}

/** How many of a record's lines would each be a whole row. A comma before a space is prose, unless the table pads its cells. */
function countRowLines(text: string, separator: string, width: number): { rows: number; lines: number } {
  const lines = text.split(LINE_END).filter((line) => line.trim());
  const isTab = separator === '\t';
  // A program that quotes other cells too knows how to quote.
  if (!isTab && text.split('"').length !== 3) return { rows: 0, lines: lines.length };
  const isPadded = text.slice(0, text.indexOf('"')).endsWith(`${separator} `);
  const isProse = (line: string): boolean => !isTab && !isPadded && `${line} `.includes(`${separator} `);
  const rows = lines.filter((line) => line.split(separator).length === width && !isProse(line));
  return { rows: rows.length, lines: lines.length };
}

/** A cell seldom holds a tab. Two of its lines may hold a row's commas by chance, but hardly more. */
function chooseReading(separator: string, { rows, lines }: { rows: number; lines: number }): Reading {
  if (rows < lines) return 'cell';
  if (separator === '\t') return 'rows';
  return lines > 2 ? 'neither' : 'cell';
}

/** `"Next day" took a week` is text. In CSV, an odd quote or one at each end is more likely a cell that was quoted wrongly. */
function isQuotedText({ cells }: Scanned, separator: string, width: number): boolean {
  if (cells.length < width) return false;
  const isText = (cell: string): boolean => cell.split('"').length % 2 === 1 && !/^".*"$/s.test(cell);
  return (separator === '\t' && cells.length > 1) || cells.every(isText);
}

/** Stops after `limit` records, and leaves out the empty ones. */
export function parseRecords(bytes: Buffer, separator: string, limit: number, known?: KnownCells): Records {
  const records: Cells[] = [];
  const doubts: Records['doubts'] = [];
  const joined: Records['doubts'] = [];
  let width = 0;
  let line = 1;
  const first = bytes.toString('utf8', 0, 3) === '\uFEFF' ? 3 : 0;
  let start = first;
  while (start < bytes.length && records.length < limit) {
    let record = scanRecord(bytes, start, separator);
    const isUneven = record.cells.length !== width;
    const maySwallow = record.lines > 1 ? record.hidesSeparator || isUneven : record.hidesSeparator && isUneven;
    if (maySwallow && width > 1) {
      const { rows, lines } = countRowLines(bytes.toString('utf8', start, record.end), separator, width);
      const readAs = chooseReading(separator, { rows, lines });
      if (rows > 1 && rows > lines / 2) doubts.push({ first: line, last: line + record.lines - 1, readAs });
      if (readAs === 'rows') record = scanLine(bytes, start, separator);
    }
    // With one column, any line could be a row. A program that quotes the header or doubles a quote knows how to quote.
    if (width === 1 && record.lines > 1 && bytes[first] !== QUOTE && !record.cells[0]?.includes('"'))
      joined.push({ first: line, last: line + record.lines - 1, readAs: 'cell' });
    if (record.hasStrayQuote && !isQuotedText(record, separator, width)) return { records, doubts, brokenLine: line };
    const cells = known ? record.cells.map((cell) => known.get(cell) ?? cell) : record.cells;
    if (cells.some(Boolean)) {
      records.push(record.older ? { line, cells, older: record.older } : { line, cells });
      width = Math.max(width, cells.length);
    }
    line += record.lines;
    start = record.end;
  }
  return { records, doubts: width === 1 ? joined : doubts };
}
