import fc from 'fast-check';
import { expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { parseJsonTable } from '../../scripts/dataset/tables/json.ts';
import { parseXlsx } from '../../scripts/dataset/tables/xlsx.ts';
import { formatCsv, parseCsv, unescapeFormula } from '../../scripts/formats/csv.ts';
import { cleanCell } from '../../scripts/formats/table.ts';
import { decode, encode } from '../../scripts/workspace/encoding.ts';
import { holds } from '../support/property.ts';

const ROWS = [
  { Message: 'My card, it is "lost"\nsince May', Queue: 'cards' },
  { Message: 'Où est mon virement; merci', Queue: 'transfers' },
  { Message: 'New PIN', Queue: 'cards' },
];
const quote = (cell) => `"${cell.replaceAll('"', '""')}"`;
const body = (separator) => ROWS.map((row) => `${quote(row.Message)}${separator}${row.Queue}\n`).join('');
const save = (separator = ',') => `Message${separator}Queue\n${body(separator)}`;
const csv = (text, named?) => parseCsv('t.csv', Buffer.from(text), named);
const rowsIn = ({ value }) => value.rows.map(({ row }) => row);

test.each(
  Object.entries({
    commas: save(),
    semicolons: save(';'),
    tabs: save('\t'),
    'a BOM and CRLF': `\uFEFF${save().replaceAll('\n', '\r\n')}`,
    'empty rows': `\n,\n${save()},\n\n`,
    'a title': `Tickets, all of May\n\n${save(';')}`,
    'a padded title': `Tickets,\n,\n${save()}`,
    'a code fence': `\`\`\`csv\n${save()}\`\`\`\n`,
    'NUL padding': save().replace('PIN', 'PIN\0'),
    'two exports joined': `${save()}Message,Queue\n`,
  }),
)('a table with %s reads like a clean one', (_, text) => {
  expect(rowsIn(csv(text))).toEqual(ROWS);
  expect(rowsIn(csv(text, 'MESSAGE'))).toEqual(ROWS);
});

test('JSONL and XLSX give the same rows', async () => {
  const lines = Buffer.from(ROWS.map((row) => JSON.stringify(row)).join('\r\n\r\n'));
  expect(rowsIn(parseJsonTable('t.jsonl', lines, 10))).toEqual(ROWS);
  const sheet = [['Tickets'], [], ['Message', 'Queue'], ...ROWS.map(Object.values)];
  expect(rowsIn(await parseXlsx('t.xlsx', await writeWorkbook(sheet).toBuffer()))).toEqual(ROWS);
});

test.each([
  ['no header', csv(body(',')), 1],
  ['no header, and short rows', csv('lost card,cards\nnew PIN,cards\n'), 1],
  ['a title and no header', csv(`Tickets\n${body(',')}`, 'Message'), 2],
  ['an open quote', csv(`${save()}"lost card,cards\n`), 6],
  ['a cell too many', csv(`${save()}lost, my card,cards\n`), 6],
  ['broken JSON', parseJsonTable('t.jsonl', Buffer.from('{"a":"b"}\n{"a":"lost card'), 10), 2],
])('a table with %s is refused by its line, and no row is quoted', (_, { value, findings }, line) => {
  expect(value).toBeUndefined();
  expect(findings).toMatchObject([{ line, severity: 'error' }]);
  expect(findings[0].message).not.toMatch(/lost|card/);
});

test('a written cell is never a formula, and reads back exactly', () => {
  const part = fc.oneof(fc.constantFrom(...'=+-@\'",;|\t\n'), fc.string({ unit: 'grapheme', maxLength: 2 }));
  const cell = fc.array(part).map((parts) => cleanCell(parts.join('')));
  const tables = fc.tuple(
    fc.constantFrom(['a'], ['a', 'b']),
    fc.array(fc.record({ a: cell.filter(Boolean), b: cell })),
  );
  holds(tables, ([columns, rows]) => {
    const read = rowsIn(csv(formatCsv(columns, rows), 'a')).map(Object.values);
    expect(read.flat().filter((text) => /^[=+\-@]/.test(text))).toEqual([]);
    expect(read.map((cells) => cells.map(unescapeFormula))).toEqual(
      rows.map((row) => columns.map((name) => row[name])),
    );
  });
});

test('a large table reads whole, with its line numbers', () => {
  const rows = Array.from({ length: 900 }, (_, at) => ({
    a: `é ${at}${`\n"${'x'.repeat(100)}",`.repeat(at === 5 ? 7000 : 10)}.`,
    b: 'q',
  }));
  for (const text of [formatCsv(['a', 'b'], rows), formatCsv(['a', 'b'], rows).replaceAll('\n', '\r\n')]) {
    expect(rowsIn(csv(text, 'a'))).toEqual(rows);
    expect(csv(`${text}"open,q\n`, 'a').findings).toMatchObject([{ line: text.split('\n').length }]);
  }
  const line = `${'x'.repeat(1000)},q\n`;
  expect(csv(`a,b\n${line.repeat(600)}1,2,3\n`, 'a').findings).toMatchObject([{ line: 602 }]);
  const object = `{"a":"${'x'.repeat(1000)}"}\n\n`;
  expect(parseJsonTable('t.jsonl', Buffer.from(`${object.repeat(600)}no`), 1000).findings).toMatchObject([
    { line: 1201 },
  ]);
});

test('encoded bytes are repeatable, and any damage shows', () => {
  holds(fc.tuple(fc.string(), fc.nat()), ([text, position]) => {
    const bytes = encode(text);
    expect([bytes[0], bytes.equals(encode(text)), decode(bytes).toString()]).toEqual([0, true, text]);
    expect(decode(bytes.subarray(0, position % bytes.length))).toBeUndefined();
    bytes[position % bytes.length] ^= 1;
    expect(decode(bytes)).toBeUndefined();
  });
});
