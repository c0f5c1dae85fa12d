import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decideCheck } from '../../scripts/checks/decide.ts';
import { readJsonReply } from '../../scripts/checks/json-reply.ts';
import { IDLE_TURN } from '../../scripts/checks/turn-state.ts';
import { readValue } from '../../scripts/checks/values.ts';
import { holds } from '../support/property.ts';

const KINDS = { text: 'field-is', number: 'field-is-number', date: 'field-is-date' };
const decide = (check, reply) => decideCheck(check, { ...IDLE_TURN, reply });
const passes = (type, cell, json, style?) =>
  decide({ kind: KINDS[type], args: ['a', cell], style }, `{"a": ${json}}`).passed;
const fence = (text, info = 'json') => `\`\`\`${info}\n${text}\n\`\`\``;

describe('a number', () => {
  test.each([
    ['1283.5', ['1.283,50', '$1,283.50', '1 283,5 €', "CHF 1'283.50", 'US$1283.500', '+1283.5', '1.2835E+03']],
    ['9', ['RM 9.00', 'RM9.00', '009', '9,-', '9,00 zł', 'Rs.9', 'Rs. 9', '９', '9\u00a0EUR']],
    ['-12', ['(12.00)', '($12.00)', '$(12.00)', '-$12', '$-12', '12.00-', '−12', 'RM -12', '(12,00 €)']],
    ['0', ['0.00', '-0', '$ -', '(0.00)']],
    ['0.283', ['0.283', '0,283', '.283', '$.283']],
    ['123456', ['1,23,456.00', '123.456,00', '123 456']],
    ['15%', ['15%', '15,0 %']],
  ])('is %s', (value, texts) => {
    for (const text of texts) expect(readValue('number', text), text).toEqual({ value });
  });

  test('is not found in a text that says more', () => {
    const texts = ['5K', '1.2M', '5 million', '12.00 CR', 'not 305', '<305', '305 or 306', '1-2', '12 34', '1,28,3'];
    for (const text of [
      ...texts,
      '50¢',
      '(12',
      '--5',
      '-(5)',
      '1e99999',
      '1/2',
      'N/A',
      '-',
      '0x10',
      '#5',
      '5#x',
      '5%%',
    ])
      expect(readValue('number', text), text).toEqual({ fault: 'unreadable' });
  });

  test.each([
    ['305', '1305.00', undefined, false],
    ['9007199254740993', '9007199254740992', undefined, false],
    ['9007199254740993', '9007199254740993', undefined, true],
    ['12.00', '-12', undefined, false],
    ['1.283', '1283', 'comma', true],
    ['1.283', '1.283', 'comma', false],
    ['1.283', '"1.283"', 'comma', true],
    ['1,283', '"1.283"', 'point', false],
    ['1283', '"1.283"', undefined, false],
    ['1.2830', '"1.283"', undefined, false],
    ['$5', '"€5"', undefined, false],
    ['$5', '"5.00 EUR"', undefined, false],
    ['US$5', '"$5 CAD"', undefined, false],
    ['RM5', '"$5"', undefined, false],
    ['$5', '"5 CAD"', undefined, true],
    ['US$5', '"USD 5"', undefined, true],
    ['C$5', '"CAD 5"', undefined, true],
    ['NT$5', '"TWD 5"', undefined, true],
    ['RM5', '"MYR 5"', undefined, true],
    ['Rs. 5', '"₹5"', undefined, true],
    ['5元', '"¥5"', undefined, true],
    ['€5', '5e0', undefined, true],
    ['5', '"€5"', undefined, true],
    ['15%', '15', undefined, true],
    ['15%', '0.15', undefined, false],
    ['0.15', '"0.15%"', undefined, false],
    ['0', 'null', undefined, false],
    ['', '0', undefined, false],
    ['', 'null', undefined, true],
    ['null', '""', undefined, true],
    ['5', '[5]', undefined, false],
    ['1', 'true', undefined, false],
  ])('%s, answered with %s in the style %s, passes: %s', (cell, json, style, passed) =>
    expect(passes('number', cell, json, style)).toBe(passed),
  );

  test('has an exact margin', () => {
    const check = { kind: 'field-is-number-within', args: ['a', '1.10', '0.01'] };
    const passing = ['1.089', '1.09', '1.11', '1.1100000000000001'].filter((n) => decide(check, `{"a":${n}}`).passed);
    expect(passing).toEqual(['1.09', '1.11']);
  });

  test('passes as any locale writes it, and never a cent off', () => {
    const locale = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN', 'pt-BR', 'sv-SE', 'nl-NL');
    holds(
      fc.tuple(fc.integer(), fc.constantFrom('USD', 'EUR', 'MYR'), locale, locale),
      ([cents, currency, ...both]) => {
        const [own, other] = both.map(
          (name) => new Intl.NumberFormat(name, { style: 'currency', currency, currencySign: 'accounting' }),
        );
        const answer = (amount) =>
          passes('number', own.format(cents / 100), JSON.stringify(other.format(amount / 100)));
        expect({ right: answer(cents), wrong: answer(cents + 1) }).toEqual({ right: true, wrong: false });
      },
    );
  });
});

describe('a date', () => {
  test('is the same day in any spelling', () => {
    const named = ['25 MAR 18', '25-Mar-2018', 'Sunday, March 25th, 2018', '25. März 2018', '25 de marzo de 2018'];
    const plain = [
      '25/03/2018',
      '3/25/2018',
      '(25.3.2018)',
      '20180325',
      '25032018',
      '2018年3月25日',
      '2018-03-25T23:30:00-05:00',
    ];
    for (const text of [...named, ...plain]) expect(readValue('date', text), text).toEqual({ value: '2018-03-25' });
  });

  test('is not guessed', () => {
    for (const text of [
      '31/02/2026',
      'March 2026',
      '3-4 March',
      'before 3/25/2026',
      '<3/25/2026',
      '46000',
      '1 jui 2026',
    ])
      expect(readValue('date', text), text).toEqual({ fault: 'unreadable' });
  });

  test.each([
    ['03/04/2026', '2026-04-03', 'day-first', true],
    ['03/04/2026', '2026-03-04', 'day-first', false],
    ['03/04/2026', '04/03/2026', 'day-first', false],
    ['03/04/26', '2003-04-26', 'year-first', true],
    ['18-Mar-25', '2018-03-25', 'year-first', true],
    ['18-Mar-25', '2025-03-18', 'year-first', false],
    ['18-Mar-25', '2025-03-18', 'month-first', true],
    ['18-Mar-2025', '2025-03-18', 'year-first', true],
    ['2026-04-03', '03/04/2026', undefined, false],
    ['2026-03-04', '03/04/2026', undefined, false],
    ['12/28/2017', '28/12/2017', 'day-first', true],
  ])('%s, answered with %s in the style %s, passes: %s', (cell, text, style, passed) =>
    expect(passes('date', cell, `"${text}"`, style)).toBe(passed),
  );

  test('passes as any locale names it, and never a day off', () => {
    const formats = ['en-US', 'en-GB', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'pl', 'tr', 'ms', 'ja'].map(
      (locale) => new Intl.DateTimeFormat(locale, { dateStyle: 'long', timeZone: 'UTC' }),
    );
    holds(fc.tuple(fc.nat(30_000), fc.constantFrom(...formats)), ([day, format]) => {
      const answer = (other) => passes('date', format.format(day * 864e5), JSON.stringify(new Date(other * 864e5)));
      expect({ right: answer(day), wrong: answer(day + 1) }).toEqual({ right: true, wrong: false });
    });
  });
});

test.each([
  ['Acme  GmbH', '" ACME\\ngmbh"', true],
  ['NO.53, Straße', '"No. 53 , STRASSE"', true],
  ['1 1/2', '"11/2"', false],
  ['Acme', '"Acme Ltd"', false],
  ['002575', '2575', false],
  ['12.50', '12.50', true],
  ['TRUE', 'true', true],
  ['a', '["a"]', false],
])('the text %s, answered with %s, passes: %s', (cell, json, passed) =>
  expect(passes('text', cell, json)).toBe(passed),
);

describe('a reply', () => {
  const check = { kind: 'field-is-number', args: ['items[0].net', '305'] };
  const right = '{"items": [{"net": 305.00}]}';

  test.each([
    `\uFEFF${right}\r\n`,
    `Here it is:\r\n${fence(right).replaceAll('\n', '\r\n')}\r\nAnything else?`,
    `${fence('TOTAL 305', 'text')}\n${fence(right, '')}`,
    '{"items[0].net": 305}',
  ])('passes as %j', (reply) => expect(decide(check, reply)).toEqual({ passed: true }));

  test.each([
    ['', 'The reply was empty.'],
    ['It is 305.', 'The reply is not JSON. It was "It is 305.".'],
    [`${fence(right)}\n${fence('{}')}`, 'The reply has 2 blocks of JSON'],
    ['{"items": [{"net": 1, "net": 305}]}', 'The reply gives "net" two different values.'],
    ['{"total": 305}', 'The reply has no field "items[0].net". It has: total.'],
    ['{"__proto__": {"items": [{"net": 305}]}}', 'The reply has no field'],
    ['{"items": []}', 'The field "items[0].net" was null.'],
    ['{"items": [{"net": "lots"}]}', 'was "lots", which is no number.'],
    ['['.repeat(20_000), 'The reply is not JSON.'],
  ])('is wrong, with a reason (%#)', (reply, reason) =>
    expect(decide(check, reply)).toMatchObject({
      passed: false,
      expected: '305',
      reason: expect.stringContaining(reason),
    }),
  );

  test('is quoted with its own digits', () =>
    expect(decide(check, '{"items": [{"net": 1305.00}]}')).toMatchObject({ expected: '305', got: '1305.00' }));

  test('is not blamed for a cell that is no number, which is not quoted', () =>
    expect(() => passes('number', 'secret', '1')).toThrow(
      /^The expected value is no number\. Run `agentspawn lint`\.$/,
    ));

  test('is read as JSON.parse reads it', () =>
    holds(fc.oneof(fc.json(), fc.string({ unit: fc.constantFrom(...'{}[]":,1.-e0a ') })), (text) => {
      const isJson = decide({ kind: 'reply-is-json', args: [] }, text).passed;
      expect('value' in readJsonReply(text)).toBe(isJson);
    }));

  test('of any text gets a result', () =>
    holds(fc.string({ unit: fc.constantFrom(...'0123456789.,-/ (%)$e:#') }), (text) => {
      for (const [type, cell] of [
        ['number', '987654.321'],
        ['date', '1987-06-15'],
      ])
        expect(passes(type, cell, JSON.stringify(text))).toBe(false);
    }));
});
