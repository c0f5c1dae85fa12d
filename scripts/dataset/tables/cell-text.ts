// The text of a workbook's cell.
import { type CellValue, dateToSerial } from 'hucre';
import { format } from 'numfmt';
import { cleanCell } from '../../formats/table.ts';

/** Excel shows 15 digits, and stores more: 0.1 + 0.2 is shown as 0.3. */
const EXCEL_DIGITS = 15;
const DAY_MS = 86_400_000;
const FIRST_DAY = Date.UTC(1899, 11, 30);
/** From the first day of the 1900 date system to that of the 1904 one. */
const DAYS_TO_1904 = 1462;

/** Excel shows these two as the reader's computer is set, which the file does not say. ISO order is never in doubt. */
const REGIONAL = new Map([
  ['m/d/yyyy', 'yyyy-mm-dd'],
  ['m/d/yyyy h:mm', 'yyyy-mm-dd hh:mm'],
]);
/** How many digits General shows depends on the column's width, so all are kept. */
const NO_FORMAT = /^(general|@)?$/i;
/** `[h]:mm` counts the hours from zero, whatever the date system. */
const DURATION = /\[(h+|m+|s+)\]/i;

/** The value without its format. */
export function toPlainText(value: CellValue | undefined, is1904: boolean): string {
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) return '';
    const date = is1904 ? value : new Date(FIRST_DAY + Math.round(dateToSerial(value) * DAY_MS));
    return date
      .toISOString()
      .replace(/(T00:00:00)?\.\d+Z$/, '')
      .replace('T', ' ');
  }
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value === 'number' && !Number.isInteger(value)) return String(Number(value.toPrecision(EXCEL_DIGITS)));
  return cleanCell(String(value ?? ''));
}

/** Nothing where the format changes nothing, or cannot be read. */
export function toShownText(value: CellValue | undefined, pattern: string, is1904: boolean): string | undefined {
  if (NO_FORMAT.test(pattern) || value === null || value === undefined) return undefined;
  const shift = is1904 && !DURATION.test(pattern) ? DAYS_TO_1904 : 0;
  const stored = value instanceof Date ? dateToSerial(value, is1904) + shift : value;
  try {
    const show = (part: CellValue): string => cleanCell(format(REGIONAL.get(pattern) ?? pattern, part));
    const shown = show(stored);
    // Some formats mark a negative amount by its colour alone, which text does not keep.
    const hasLostSign = typeof value === 'number' && value < 0 && /[1-9]/.test(shown) && shown === show(-value);
    return hasLostSign ? `-${shown}` : shown;
  } catch {
    return undefined;
  }
}
