// Reads the column that `--time` names.
import { CLOCK, readDay } from '../checks/dates.ts';
import { DATE_ORDERS, type DateOrder } from '../formats/field-style.ts';
import type { Row, Table } from '../formats/table.ts';
import { Failure } from '../workspace/failure.ts';
import { foldCell, readCell } from './groups.ts';

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
/** A spreadsheet counts days from here. */
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

/** Milliseconds since 1970. A time with no zone is read as UTC, which keeps the order of a column. */
function readDate(cell: string, order: DateOrder): number | undefined {
  const text = foldCell(cell);
  if (/^\d{5}(\.\d+)?$/.test(text)) return SPREADSHEET_EPOCH + Number(text) * DAY_MS;
  if (/^\d{10}(\.\d+)?$/.test(text)) return Number(text) * 1000;
  if (/^\d{13}$/.test(text)) return Number(text);
  const day = readDay(text, order);
  const [, hour = 0, minute = 0, second = '0', half, sign, zoneHours = 0, zoneMinutes = 0] = CLOCK.exec(text) ?? [];
  if (day === undefined || Number(hour) > 24 || Number(minute) > 59) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === 'p' ? 12 : 0) : Number(hour);
  const zone = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  return Date.parse(day) + (hours * 60 + Number(minute) - zone) * MINUTE_MS + Number(second.replace(',', '.')) * 1000;
}

/** For a row of an earlier table, whose order of day and month is no longer known. Infinite when it has no date. */
export function readLatestDate(cell: string): number {
  const dates = DATE_ORDERS.flatMap((order) => readDate(cell, order) ?? []);
  return dates.length > 0 ? Math.max(...dates) : Number.POSITIVE_INFINITY;
}

/** The time of each row. The column as a whole must settle the order of day, month and year. */
export function readTimes(file: string, entries: Table['rows'], column: string): Map<Row, number> {
  const refuse = (line: number, problem: string): never => {
    throw new Failure(
      'usage',
      `${file}:${line}: The date in "${column}" ${problem}. Write the dates as 2026-03-31 or 2026-03-31 14:05, or save the table as .xlsx.`,
    );
  };
  // A workbook knows the whole date, also where it shows `Mar-26` or `03/04/26`.
  const readDateCell = (row: Row, older: Row = {}): string =>
    /^\d{4}-/.test(readCell(older, column)) ? readCell(older, column) : readCell(row, column);
  let orders: DateOrder[] = [...DATE_ORDERS];
  for (const { line, row, older } of entries) {
    const cell = readDateCell(row, older);
    const fitting = DATE_ORDERS.filter((order) => readDate(cell, order) !== undefined);
    if (fitting.length === 0) refuse(line, cell ? 'cannot be read' : 'is missing');
    orders = orders.filter((order) => fitting.includes(order));
    if (orders.length === 0) refuse(line, 'has its day and month in another order than the dates above it');
  }
  const times = new Map<Row, number>();
  for (const { line, row, older } of entries) {
    const readings = orders.map((order) => readDate(readDateCell(row, older), order) as number);
    if (new Set(readings).size > 1) refuse(line, 'is ambiguous: nothing in the column tells which number is the day');
    times.set(row, readings[0] as number);
  }
  return times;
}
