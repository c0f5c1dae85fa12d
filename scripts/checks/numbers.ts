// Reads a number as people write it. `parseFloat` would take 1,283.50 for 1, and "5 million" for 5.
import Big from 'big.js';
import type { DecimalMark } from '../formats/field-style.ts';
import { listCodes } from './currencies.ts';
import { foldText } from './text.ts';

const LONGEST = 200;

/** The whole part, its separator, the fraction and the exponent. Digits are grouped in threes, as in India, or not at all. */
const PATTERNS: Record<DecimalMark, RegExp> = {
  point: /^(\d*|[1-9]\d{0,2}([, '])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?(e[+-]?\d{1,3})?$/,
  comma: /^(\d*|[1-9]\d{0,2}([. '])\d{3}(?:\2\d{3})*)(?:,(\d+))?(e[+-]?\d{1,3})?$/,
};

/** What stands before the digits, the digits with their marks, and what follows. The dot of "Rs.5" is no decimal point. */
const PARTS = /^(\D*?)((?:(?<!\p{L})[.,])?\d(?:[\d.,' ]*\d)?(?:e[+-]?\d+)?)(\D*)$/u;

/** Any other word may change the value, as "million" and "CR" do. So may one letter after the digits, as in 5K. */
function isCurrency(word: string, isAfter: boolean): boolean {
  if (word === '' || (isAfter ? /^(\p{Sc}|(us|ca|au)\$|\$(us|ca|au))$/u : /^(\p{Sc}|[a-z]{1,3}[$¥£])$/u).test(word))
    return !word.endsWith('¢');
  if (isAfter && /^[a-z]$/.test(word)) return false;
  return listCodes(word.replace(/\.$/, '')).length > 0;
}

/** The sign and the percent sign, or nothing if more than those and a currency stands around the digits. */
function readAround(before: string, after: string): { sign: string; unit: string } | undefined {
  // In "12,-" the dash stands for no cents.
  const around = `${before}#${after.replace(/^[.,]-+/, '')}`;
  const marks = around.replace(/[^-+()#]/g, '');
  const unit = /^[ )]*%/.test(after) ? '%' : '';
  const [left = [], right = []] = around.split('#').map((side) => side.split(/[-+() ]+/).filter(Boolean));
  const isKnown =
    left.every((word) => isCurrency(word, false)) && right.slice(unit.length).every((word) => isCurrency(word, true));
  if (!isKnown || (unit && right[0] !== '%') || !['#', '+#', '-#', '#-', '(#)'].includes(marks)) return undefined;
  return { sign: /[-(]/.test(marks) ? '-' : '', unit };
}

/** The value in its one spelling, such as `-1283.5` or `15%`, if the text is a number with that decimal mark. */
export function readNumber(written: string, mark: DecimalMark): string | undefined {
  if (written.length > LONGEST) return undefined;
  const text = foldText(written).replace(/\s+/g, ' ').trim().toLowerCase();
  // A spreadsheet's accounting format shows zero as a dash.
  if (/^(\p{Sc} ?-|- ?\p{Sc})$/u.test(text)) return '0';
  const [, before = '', digits = '', after = ''] = PARTS.exec(text) ?? [];
  const [isNumber, whole = '', , fraction = '', exponent = ''] = PATTERNS[mark].exec(digits) ?? [];
  const around = isNumber ? readAround(before, after) : undefined;
  if (!around) return undefined;
  const value = new Big(`${around.sign}0${whole.replace(/\D/g, '')}.${fraction}0${exponent}`);
  return `${value.eq(0) ? '0' : value.toFixed()}${around.unit}`;
}

export const toAmount = (value: string): Big => new Big(value.replace('%', ''));

/** For values from `readNumber`. A reply may leave out a percent sign, but one that it adds makes another value. */
export function isWithin(got: string, expected: string, margin = '0'): boolean {
  if (got.endsWith('%') && !expected.endsWith('%')) return false;
  return toAmount(got).minus(toAmount(expected)).abs().lte(margin);
}
