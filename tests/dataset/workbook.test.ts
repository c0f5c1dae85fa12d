import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { cleanTable } from '../../scripts/dataset/clean.ts';
import { parseXlsx } from '../../scripts/dataset/tables/xlsx.ts';

const RELATION = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** A cell is text, `{ value, format }` (a number names a built-in format), or `{ type, xml }`. */
function read(sheets, { named = 'Note', settings = '' } = {}) {
  const formats = [0];
  const toCell = (cell, at, row) => {
    if (cell === null) return '';
    const given = typeof cell === 'string' ? { type: 'inlineStr', xml: `<is><t>${cell}</t></is>` } : cell;
    const { type = 'n', value, format = 0, xml = `<v>${value}</v>` } = given;
    return `<c r="${'ABCD'[at]}${row + 1}" t="${type}" s="${formats.push(format) - 1}">${xml}</c>`;
  };
  const files = {};
  for (const [at, { rows, merges = [], hiddenRow }] of sheets.entries()) {
    const data = rows.map(
      (cells, row) =>
        `<row r="${row + 1}" hidden="${Number(row + 1 === hiddenRow)}">${cells.map((cell, column) => toCell(cell, column, row)).join('')}</row>`,
    );
    const merged = merges.map((range) => `<mergeCell ref="${range}"/>`).join('');
    files[`xl/s${at}.xml`] =
      `<worksheet><sheetData>${data.join('')}</sheetData><mergeCells>${merged}</mergeCells></worksheet>`;
  }
  const relate = (id, type, target) => `<Relationship Id="${id}" Type="${RELATION}/${type}" Target="${target}"/>`;
  const custom = formats.map((code, at) =>
    code.length ? `<numFmt numFmtId="${200 + at}" formatCode='${code}'/>` : '',
  );
  const styles = formats.map((code, at) => `<xf numFmtId="${code.length ? 200 + at : code}"/>`);
  const names = sheets.map(
    ({ state = 'visible' }, at) => `<sheet name="S${at}" sheetId="${at + 1}" state="${state}" r:id="s${at}"/>`,
  );
  Object.assign(files, {
    '[Content_Types].xml': '<Types/>',
    '_rels/.rels': `<Relationships>${relate('w', 'officeDocument', 'xl/workbook.xml')}</Relationships>`,
    'xl/workbook.xml': `<workbook xmlns:r="${RELATION}">${settings}<sheets>${names.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${relate('t', 'styles', 'styles.xml')}${sheets.map((_, at) => relate(`s${at}`, 'worksheet', `s${at}.xml`)).join('')}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${custom.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
  });
  const zip = zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
  return parseXlsx('t.xlsx', Buffer.from(zip), named);
}

const HEADER = ['Note', 'Value'];
const cellsIn = ({ value }) => value.rows.map(({ row }) => Object.values(row));
const show = async (cell, settings?) => cellsIn(await read([{ rows: [HEADER, ['a', cell]] }], { settings }))[0][1];

test.each([
  ['002575', { value: 2575, format: '000000' }],
  ['15%', { value: 0.15, format: 9 }],
  ['1,283.50', { value: 1283.5, format: 4 }],
  ['(12.00)', { value: -12, format: '#,##0.00_);[Red](#,##0.00)' }],
  ['1,284', { value: 1283.5, format: 41 }],
  ['$1,284', { value: 1283.5, format: 42 }],
  ['(1,283.50)', { value: -1283.5, format: 43 }],
  ['$1,283.50', { value: 1283.5, format: 44 }],
  ['-12.50', { value: -12.5, format: '#,##0.00;[Red]#,##0.00' }],
  ['0.00', { value: -0.001, format: '0.00' }],
  ['09:30', { value: 0.395833333333333, format: 'hh:mm' }],
  ['36:00:00', { value: 1.5, format: 46 }],
  ['2026-03-01 00:05:00', { value: 46082.0034722222, format: 'yyyy-mm-dd hh:mm:ss' }],
  ['01/03/2026', { value: 46082, format: 'dd/mm/yyyy' }],
  ['2026-03-01', { value: 46082, format: 14 }],
  ['123456789012345', { value: 123456789012345 }],
  ['0.3', { value: 0.1 + 0.2 }],
  ['TRUE', { type: 'b', value: 1 }],
  ['007', { type: 'str', value: '007', format: '0.00' }],
  ['3.00', { xml: '<f>1+2</f><v>3</v>', format: 2 }],
  [
    'very late',
    { type: 'inlineStr', xml: '<is><r><rPr><b/></rPr><t>very</t></r><r><t xml:space="preserve"> late</t></r></is>' },
  ],
])('a cell that is shown as %s is read so', async (shown, cell) => {
  expect(await show(cell)).toBe(shown);
});

test.each(['1', 'true'])('date1904="%s" moves dates, and no duration', async (flag) => {
  const settings = `<workbookPr date1904="${flag}"/>`;
  expect(await show({ value: 44620, format: 'd mmm yyyy' }, settings)).toBe('1 Mar 2026');
  expect(await show({ value: 1.5, format: '[h]:mm' }, settings)).toBe('36:00');
});

test('a merged cell counts in each of its rows, and a merged title or heading is no header or answer', async () => {
  const rows = [
    ['Tickets'],
    ['Note', 'Queue', 'Team'],
    ['a', 'cards', 'x'],
    ['b'],
    ['c', null, 'y'],
    ['May'],
    ['d', 'none'],
  ];
  const table = await read([{ rows, merges: ['A1:C1', 'B3:B5', 'A6:C6', 'B7:C7'] }]);
  expect(cellsIn(table).map(String)).toEqual(['a,cards,x', 'b,cards,', 'c,cards,y', 'May,,', 'd,none,none']);
});

test('of a header in two tiers, the lower names the columns', async () => {
  const rows = [
    ['Note', 'Amount'],
    [null, 'Net', 'Tax'],
    ['a', '10', '2'],
  ];
  const { value } = await read([{ rows, merges: ['A1:A2', 'B1:C1'] }]);
  expect(value.rows).toEqual([{ line: 3, row: { Note: 'a', Net: '10', Tax: '2' } }]);
});

test('errors, formulas with no result and hidden rows are reported by their place', async () => {
  const rows = [HEADER, ['a', { type: 'e', value: '#N/A' }], ['b', { xml: '<f>1+2</f><v></v>' }], ['c', 'ok']];
  const table = await read([{ rows, hiddenRow: 4 }]);
  expect(cellsIn(table).map(String)).toEqual(['a,', 'b,', 'c,ok']);
  expect(table.findings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/error.*\(B2\)/),
    expect.stringMatching(/no saved result \(B3\)/),
    expect.stringMatching(/hides.*\(4\)/),
  ]);
});

test.each(['hidden', 'veryHidden'])('a larger sheet that is %s is not read', async (state) => {
  const table = await read([{ state, rows: [HEADER, ['a', 'x'], ['b', 'y']] }, { rows: [HEADER, ['c', 'z']] }]);
  expect(cellsIn(table)).toEqual([['c', 'z']]);
  expect(table.findings).toEqual([]);
});

test('--time has the whole date of a cell that shows only a part', async () => {
  const rows = [HEADER, ['a', { value: 46082, format: 'mmm-yy' }], ['b', { value: 46083, format: 'dd/mm/yy' }]];
  const { batch } = cleanTable((await read([{ rows }])).value, { file: 't.xlsx', input: 'Note', time: 'Value' });
  expect([...batch.times.values()]).toEqual([Date.UTC(2026, 2, 1), Date.UTC(2026, 2, 2)]);
});

test('an empty cell in one of several labels is reported, since it is taken for the right answer', async () => {
  const rows = [
    ['Note', 'Date', 'Total'],
    ['a', '1 May', '5'],
    ['b', '2 May', null],
  ];
  const { value } = await read([{ rows }]);
  const { warnings } = cleanTable(value, { file: 't.xlsx', input: 'Note', label: ['Date', 'Total'] });
  expect(warnings).toEqual([expect.stringMatching(/^In "Total": The cell is empty in 1 row \(line 3\)/)]);
});
