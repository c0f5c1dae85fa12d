// What settles a number or a date that could be read in two ways, such as 1.283 or 03/04/2026.

export const DATE_ORDERS = ['day-first', 'month-first', 'year-first'] as const;
export const DECIMAL_MARKS = ['point', 'comma'] as const;

export type DateOrder = (typeof DATE_ORDERS)[number];
export type DecimalMark = (typeof DECIMAL_MARKS)[number];
export type FieldStyle = DateOrder | DecimalMark;

/** As the suite's front matter gives them. */
export interface FieldStyles {
  dates?: DateOrder;
  decimal?: DecimalMark;
}

/** The key of the front matter that bears on a kind of check. */
export function findStyleKey(kind: string): keyof FieldStyles | undefined {
  if (kind === 'field-is-date') return 'dates';
  return kind.startsWith('field-is-number') ? 'decimal' : undefined;
}
