import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readTimes } from '../../scripts/dataset/dates.ts';
import { holds } from '../support/property.ts';

const read = (...cells) => [
  ...readTimes(
    't.csv',
    cells.map((Day, at) => ({ line: at + 2, row: { Day } })),
    'Day',
  ).values(),
];

test('a date reads the same however it is written', () => {
  const minutes = fc.integer({ min: 17_000_000, max: 35_000_000 });
  holds(
    minutes,
    (minute) => {
      const date = new Date(minute * 60_000);
      const local = (locale, style = {}) => date.toLocaleString(locale, { timeZone: 'UTC', ...style });
      const columns = [
        [date.toISOString()],
        [date.toUTCString()],
        [`${minute * 60}`],
        [local('en-US', { dateStyle: 'long', timeStyle: 'short' })],
        [local('en-US'), '12/31/2026'],
        [local('en-GB'), '31/12/2026'],
        [local('de-DE'), '31.12.2026'],
        [local('ja-JP')],
      ];
      for (const cells of columns) expect(read(...cells)[0], cells[0]).toBe(date.getTime());
    },
    40,
  );
});

test('zones, spreadsheet days and short years are read', () => {
  const cells = ['2026-03-31T02:00+02:00', '46112', '20260331', '3/31/26', '31-Mar-26', 'March 31st, 2026'];
  expect(read(...cells)).toEqual(cells.map(() => Date.UTC(2026, 2, 31)));
});

test.each([
  [['01/01/2026', '01/02/2026'], 'is ambiguous'],
  [['31/01/2026', '01/31/2026'], 'another order'],
  [['2026-01-01', '2026-02-30'], 'cannot be read'],
  [['2026-01-01', 'ticket 5'], 'cannot be read'],
  [['2026-01-01', ''], 'is missing'],
])('%j is refused by its line', (cells, problem) => {
  expect(() => read(...cells)).toThrow(new RegExp(`^t.csv:3: .*${problem}.*Write the dates as`));
});
