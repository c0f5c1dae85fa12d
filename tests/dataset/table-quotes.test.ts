import fc from 'fast-check';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { parseJsonTable } from '../../scripts/dataset/tables/json.ts';
import { parseCsv } from '../../scripts/formats/csv.ts';
import { cleanCell } from '../../scripts/formats/table.ts';
import { holds } from '../support/property.ts';

const csv = (text) => parseCsv('t.csv', Buffer.from(text), 'Message');
const json = (text) => parseJsonTable('t.json', Buffer.from(text), 1000);
const cellsIn = ({ value }) => value.rows.map(({ row }) => Object.values(row));
const save = (rows, separator) => [['Message', 'Queue'], ...rows].map((cells) => `${cells.join(separator)}\n`).join('');
const STRAY = [
  ['"Never again', 'billing'],
  ['Where is it', 'shipping'],
  ['My TV is 27"', 'returns'],
];
const cause = expect.stringContaining('opens on line 2 and closes on line 4');

test('quotes that would swallow rows are text in TSV, and refused in CSV, with the cause', () => {
  const tsv = csv(save(STRAY, '\t'));
  expect(cellsIn(tsv)).toEqual(STRAY);
  expect(tsv.findings).toMatchObject([{ line: 2, severity: 'warning', message: cause }]);
  expect(csv(save(STRAY, ','))).toMatchObject({ findings: [{ line: 2, severity: 'error', message: cause }] });
});

test('two lines that may be one cell are read as one, with a warning unless they are prose', () => {
  expect(csv(save([STRAY[0], STRAY[2]], ',')).findings).toMatchObject([{ line: 2, severity: 'warning' }]);
  const letter = csv(save([['"Hi,\nit is lost, sadly\nBob"', 'cards']], ','));
  expect(cellsIn(letter)).toEqual([['Hi,\nit is lost, sadly\nBob', 'cards']]);
  expect(letter.findings).toEqual([]);
});

test.each(['\t', ','])('with %j, a cell may start with a quotation', (separator) => {
  const rows = [['"Next day" took a week', 'shipping']];
  expect(cellsIn(csv(save(rows, separator)))).toEqual(rows);
});

test('so may a cell in a table of one column', () => {
  expect(cellsIn(csv('Message\n"Next day" took a week\n'))).toEqual([['"Next day" took a week']]);
});

test('in a table of one column, quotes that join lines are announced, unless the header is quoted too', () => {
  const lines = STRAY.map(([message]) => `${message}\n`).join('');
  expect(csv(`Message\n${lines}Thanks\n`).findings).toMatchObject([{ line: 2, severity: 'warning', message: cause }]);
  expect(csv(`Message\n${lines.repeat(5)}`).findings).toMatchObject([{ line: 2 }, { line: 5 }]);
  expect(csv(`"Message"\n${lines}`).findings).toEqual([]);
});

test('a space before a quoted cell changes nothing', () => {
  const table = csv('Message, "Queue"\nRefund me, "billing"\nBye, "a, ""b"""\n');
  expect(table.value.rows).toMatchObject([
    { row: { Queue: 'billing' }, older: { Queue: '"billing"' } },
    { row: { Queue: 'a, "b"' } },
  ]);
});

test('a TSV that escapes nothing keeps every row, wherever its quotes are', () => {
  const cell = fc.tuple(
    fc.constantFrom('', '"', '"a" '),
    fc.constantFrom('b', 'b "" c', 'b, c'),
    fc.constantFrom('', '"'),
  );
  const row = fc.tuple(cell, cell).map((cells) => cells.map((parts) => parts.join('')));
  const unquote = (rows) => rows.map((cells) => cells.map((text) => text.replaceAll('"', '')));
  holds(fc.array(row, { minLength: 1 }), (rows) => {
    expect(unquote(cellsIn(csv(save(rows, '\t'))))).toEqual(unquote(rows));
  });
});

test('what another library writes reads back, or a message says why not', () => {
  const cell = fc.array(fc.constantFrom(...'ab" ,;\t\né')).map((parts) => cleanCell(`x${parts.join('')}`));
  const tables = fc.tuple(
    fc.array(fc.tuple(cell, cell)),
    fc.constantFrom(...',;\t'),
    fc.constantFrom('\n', '\r\n', '\r'),
  );
  holds(tables, ([rows, delimiter, newline]) => {
    const table = csv(Papa.unparse([['Message', 'Queue'], ...rows], { delimiter, newline }));
    for (const { message } of table.findings) expect(message).toContain('look like rows');
    if (table.findings.length === 0) expect(cellsIn(table)).toEqual(rows);
  });
});

test('JSON numbers keep their digits, also nested, and a list stays JSON', () => {
  const row = '{"a": 9007199254740993, "b": 12.50, "c": {"id": [9007199254740993, 1e3]}, "d": ["x", "y"]}';
  const cells = ['9007199254740993', '12.50', '{"id":[9007199254740993,1e3]}', '["x","y"]'];
  expect(cellsIn(json(row))).toEqual([cells]);
  const list = json(`\uFEFF[\r\n${row},\r\n\r\n${row}]\r\n`);
  expect(cellsIn(list)).toEqual([cells, cells]);
  expect(list.value.rows).toMatchObject([{ line: 2, older: { b: '12.5' } }, { line: 4 }]);
});

test('a JSON list reads as its lines do, and is refused when cut short', () => {
  const rows = fc.array(
    fc.record({ a: fc.string({ unit: fc.constantFrom(...'a"\\[]{},é') }), b: fc.jsonValue({ maxDepth: 2 }) }),
  );
  holds(fc.tuple(rows, fc.nat(2), fc.nat()), ([objects, indent, cut]) => {
    const text = JSON.stringify(objects, null, indent);
    expect(cellsIn(json(text))).toEqual(cellsIn(json(objects.map((object) => JSON.stringify(object)).join('\n'))));
    expect(json(text.slice(0, 1 + (cut % (text.length - 1)))).value).toBeUndefined();
  });
});

test.each(['[{"a":1},\n"lost"]', '[{"a":1}\n][{"a":"lost"}]', '[{"a":1},\n{"a":lost}]'])(
  '%j is refused by its line',
  (text) => {
    expect(json(text)).toMatchObject({ findings: [{ line: 2, message: expect.not.stringContaining('lost') }] });
  },
);
