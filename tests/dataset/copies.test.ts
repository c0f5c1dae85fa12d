import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCopies, indexInputs } from '../../scripts/dataset/seen/copies.ts';
import { holds } from '../support/property.ts';

const find = (inputs, text, practice = []) => [...findCopies(indexInputs(inputs, practice), text).keys()];
const prose = (stem, length) => Array.from({ length }, (_, n) => `${stem}${n}`).join(' ');
const numbered = (text) => text.replace(/^/gm, '    12\t');

const TICKET = 'My "gold" card didn\'t work\nat the café,\tsee C:\\new';

test.each([
  ['in capitals', TICKET.toUpperCase()],
  ['in CSV', `7,"${TICKET.replaceAll('"', '""')}",cards`],
  ['in JSON within JSON', JSON.stringify(JSON.stringify({ TICKET }))],
  ['in ASCII JSON', JSON.stringify(TICKET).replace('é', '\\u00e9')],
  ['wrapped and quoted', TICKET.replaceAll(' ', '\n> ')],
  ['with other punctuation', TICKET.replace("'", '’').replace(',', ' -').normalize('NFD')],
  ['as the Read tool gives it', JSON.stringify(numbered(`Message\n${TICKET}`))],
])('a copy is found %s', (_, text) => {
  expect(find([TICKET, 'My gold card did work'], text)).toEqual([TICKET]);
});

test('a copy has the line on which it first starts', () => {
  const copies = findCopies(indexInputs([TICKET], []), `"a\\nb"\n\n${TICKET}\n${TICKET}`);
  expect(copies.get(TICKET)).toBe(3);
});

test('text without spaces is found within a sentence, and across lines', () => {
  expect(find(['我的银行卡丢了', '我的银行卡到了', '退款'], '例如我的银行\n卡丢了就先退款吧')).toEqual([
    '我的银行卡丢了',
  ]);
});

test('a character that stands for several words is found as those words', () => {
  expect(find(['㍿㍿'], '株式会社株式会社')).toEqual(['㍿㍿']);
});

test('a large part of a long input counts, and a phrase does not', () => {
  const input = prose('a', 400);
  expect(find([input], input.slice(300, 800))).toEqual([input]);
  expect(find([input], input.slice(300, 360))).toEqual([]);
});

test('a signature that rows share, with each other or with a practice row, is no copy', () => {
  const signature = prose('legal', 80);
  const inputs = ['Card lost.', 'Refund is late.'].map((text) => `${text} ${signature}`);
  expect(find(inputs, signature)).toEqual([]);
  expect(find(inputs, inputs[1])).toEqual([inputs[1]]);
  expect(find([inputs[0]], inputs[1], [inputs[1]])).toEqual([]);
});

test('one or two common words count only as a whole line, cell or string', () => {
  for (const text of ['Ask about a lost card, then route it.', 'Lost card, stolen card and so on'])
    expect(find(['lost card'], text)).toEqual([]);
  for (const text of ['3,Lost card,cards', '> lost card!\n\n- reply', '{"input": "lost card"}', '| lost card | x |'])
    expect(find(['lost card'], text)).toEqual(['lost card']);
  expect(find(['INV-20391'], 'as in INV-20391 above')).toEqual(['INV-20391']);
});

test('an input is not copied by being part of a longer practice row', () => {
  const [input, longer] = ['where is my card', 'Where is my card? I ordered it in May.'];
  expect(find([input], longer, [longer])).toEqual([]);
  expect(find([input], `${longer}\n${input}`, [longer])).toEqual([input]);
  expect(find([input], 'Where is my card?', ['Where is my card?'])).toEqual([input]);
});

test('of rows made from a few phrases, exactly those in a record are found', () => {
  const row = fc.array(fc.constantFrom('my card', 'is "lost"', 'since\nMay', 'é ü', '卡丢'), {
    minLength: 6,
    maxLength: 6,
  });
  const rows = fc.uniqueArray(row.map((phrases) => phrases.join(' ')));
  holds(rows, (inputs) => {
    const copied = inputs.filter((_, n) => n % 2 === 0);
    const record = JSON.stringify(numbered(copied.map((input) => `${input},label`).join('\n')));
    expect(find(inputs, record)).toEqual(copied);
  });
});
