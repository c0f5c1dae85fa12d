// What the text of a cell, or of a reply's field, stands for.
import type { Check } from '../formats/checks.ts';
import { DATE_ORDERS, DECIMAL_MARKS, type FieldStyle, findStyleKey } from '../formats/field-style.ts';
import { readDay } from './dates.ts';
import { readNumber } from './numbers.ts';
import { foldText } from './text.ts';

export type ValueType = 'text' | 'number' | 'date';

/** A value in its one spelling. It is empty where there is none. */
export type FieldValue = { value: string } | { fault: 'unreadable' | 'ambiguous' };

export const isFieldCheck = ({ kind }: Pick<Check, 'kind'>): boolean => kind.startsWith('field-');

export function findValueType({ kind }: Pick<Check, 'kind'>): ValueType {
  const key = findStyleKey(kind);
  return key === 'dates' ? 'date' : key === 'decimal' ? 'number' : 'text';
}

/** A space between two digits stays, since 1 1/2 is not 11/2. Going by way of capitals makes ß and SS the same. */
function foldValue(text: string): string {
  return foldText(text)
    .replace(/\s+/g, ' ')
    .replace(/(?<!\d) | (?!\d)/g, '')
    .toUpperCase()
    .toLowerCase();
}

const isNone = (text: string): boolean => text.length < 100 && ['', 'null'].includes(foldValue(text));

/** The value in each style that can read the text. */
export function listReadings(type: 'number' | 'date', text: string, known?: FieldStyle): Map<FieldStyle, string> {
  const readings: [FieldStyle, string | undefined][] =
    type === 'number'
      ? DECIMAL_MARKS.map((mark) => [mark, readNumber(text, mark)])
      : DATE_ORDERS.map((order) => [order, readDay(text, order, order === known)]);
  return new Map(readings.filter((reading): reading is [FieldStyle, string] => reading[1] !== undefined));
}

/** A text never has two values: where the style does not choose between its readings, it has none. */
export function readValue(type: ValueType, text: string, style?: FieldStyle): FieldValue {
  if (isNone(text)) return { value: '' };
  if (type === 'text') return { value: foldValue(text) };
  const readings = listReadings(type, text, style);
  const chosen = style && readings.get(style);
  const [value, ...others] = chosen ? [chosen] : new Set(readings.values());
  if (value === undefined) return { fault: 'unreadable' };
  return others.length > 0 ? { fault: 'ambiguous' } : { value };
}

/** The styles that can read all of these numbers or dates. None, where they are mixed. */
export function listFittingStyles(type: 'number' | 'date', texts: Iterable<string>): FieldStyle[] {
  let styles: FieldStyle[] = [...(type === 'number' ? DECIMAL_MARKS : DATE_ORDERS)];
  for (const text of texts) {
    const readings = listReadings(type, text);
    if (readings.size > 0) styles = styles.filter((style) => readings.has(style));
  }
  return styles;
}
