// Reads a date as people write it. `Date.parse` would guess at 01/02/2026, and at "ticket 5" too.
import type { DateOrder } from '../formats/field-style.ts';
import { foldText } from './text.ts';

/** The time of day at the end of a date in lower case: hour, minute, second, a.m. or p.m., and the zone's offset. */
export const CLOCK =
  /(?:t|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt)? ?(?:([+-])(\d\d):?(\d\d)?)?$/;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const FILLER = /(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:the|of|del?)\b|[年月日]/g;
const LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'sv', 'da', 'nb', 'pl', 'tr', 'id', 'ms'];
const LONGEST = 200;

const namesByLanguage = new Map<string, string[]>();

function listMonths(language: string): string[] {
  if (!namesByLanguage.has(language)) {
    const format = new Intl.DateTimeFormat(language, { day: 'numeric', month: 'long', timeZone: 'UTC' });
    const nameMonth = (_: unknown, month: number): string =>
      format.formatToParts(Date.UTC(2000, month, 15)).find(({ type }) => type === 'month')?.value ?? '';
    namesByLanguage.set(
      language,
      Array.from({ length: 12 }, nameMonth).map((name) => name.toLowerCase()),
    );
  }
  return namesByLanguage.get(language) as string[];
}

/** By the first language that has it. The start of two months' names, as "jui" is in French, is neither. */
function readMonth(word: string): string | undefined {
  if (word.length < 3) return undefined;
  for (const language of LANGUAGES) {
    const months = listMonths(language).flatMap((name, at) => (name.startsWith(word) ? String(at + 1) : []));
    if (months.length > 0) return months.length === 1 ? months[0] : undefined;
  }
}

function toDay(year = '', month = '', day = ''): string | undefined {
  if (!/^([1-9]\d)?\d\d \d\d? \d\d?$/.test(`${year} ${month} ${day}`)) return undefined;
  const century = year.length === 4 ? 0 : Number(year) < 70 ? 2000 : 1900;
  const date = new Date(Date.UTC(century + Number(year), Number(month) - 1, Number(day)));
  return date.getUTCMonth() === Number(month) - 1 ? date.toISOString().slice(0, 10) : undefined;
}

/** In eight digits the year can be at one end only, since no month is the 19th or the 20th. */
function splitParts(text: string): string[] {
  const compact = /^(\d\d)(\d\d)((?:19|20)\d\d)$/.exec(text) ?? /^((?:19|20)\d\d)(\d\d)(\d\d)$/.exec(text);
  return compact?.slice(1) ?? text.replace(FILLER, ' ').match(/\p{L}+|\d+|[^-./,' ]/gu) ?? [];
}

/**
 * The day as 2026-03-31, if the text is a date in that order. A month's name or a leading full year sets its own order,
 * so 18-Mar-25 starts with the day, unless the year is known to come first.
 */
export function readDay(written: string, order: DateOrder, isOrderKnown = false): string | undefined {
  if (written.length > LONGEST) return undefined;
  const text = foldText(written).replace(/\s+/g, ' ').trim().toLowerCase();
  const parts = splitParts(
    text
      .replace(/^\((.*)\)$/, '$1')
      .replace(WEEKDAY, '')
      .replace(CLOCK, ''),
  );
  if (parts.length !== 3) return undefined;
  const [first = '', second = '', third = ''] = parts;
  if (/\D/.test(first)) return toDay(third, readMonth(first), second);
  const isNamed = /\D/.test(second);
  const middle = isNamed ? readMonth(second) : second;
  const mayStartWithYear = !isNamed || (isOrderKnown && first.length === 2 && third.length <= 2);
  if (first.length === 4 || (order === 'year-first' && mayStartWithYear)) return toDay(first, middle, third);
  return order === 'day-first' || isNamed ? toDay(third, middle, first) : toDay(third, first, second);
}
