import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { formatWorkbook } from '../../scripts/batch/workbook.ts';
import { readTable } from '../../scripts/dataset/tables/read.ts';
import { guardValue } from '../../scripts/review/cells.ts';
import { exportQueue } from '../../scripts/review/export.ts';
import { importMarks } from '../../scripts/review/import.ts';
import { createQueue } from '../../scripts/review/queue.ts';
import { openLab } from '../support/scratch.ts';

const REPLIES = [
  'Dear Zoë,\r\n\r\n"Sorry"; we will refund it, today.\n',
  '=SUM(A1)',
  '- first\n- second',
  '007',
  "'quoted",
  '',
  `${'long line 😀\n'.repeat(4000)}`,
  'a\u001b[0m _x0041_ b\ud800 \ufffd \ufdd0 \u{10ffff}\u{b2182}',
  'id,input,reply,mark,note\n1,2,3,4,5\n"6","7",8,9,10',
];

function openSheet(replies = REPLIES, lab = openLab()) {
  const entries = replies.map((reply, at) => ({
    content: { id: `id-${at}e5`, task: `Task ${at}`, turns: [{ prompt: `Task ${at}`, reply, diffs: [] }] },
  }));
  const queue = createQueue({ agent: lab.agent, kind: 'exam', entries });
  const path = (name) => join(lab.root, name);
  return {
    queue,
    path,
    async export(name) {
      await exportQueue(lab.agent, queue, path(name));
      return (await readTable(path(name), 'id')).value.rows.map(({ row }) => row);
    },
    import: (name) => importMarks(lab.agent, queue, path(name)),
    save: (name, rows, options = {}) => writeFileSync(path(name), `\uFEFF${Papa.unparse(rows, options)}\r\n`),
    listMarks: async () => (await queue.list()).map(({ mark, note }) => [mark, note]),
  };
}

const fill = (rows) => rows.map((row, at) => ({ ...row, mark: at % 2 ? 'BAD.' : 'Good ', note: `Note; ${at}` }));
const FILLED = REPLIES.map((_, at) => [at % 2 ? 'bad' : 'good', `Note; ${at}`]);

test.for([',', ';', '\t'])('marks come back from a sorted CSV that Excel saved with %j', async (delimiter) => {
  const sheet = openSheet();
  const rows = await sheet.export('marks.csv');
  expect(Object.keys(rows[0])).toEqual(['id', 'input', 'reply', 'mark', 'note']);
  expect(rows.slice(1, 4).map(({ reply }) => reply)).toEqual(["'=SUM(A1)", "'- first\n- second", "'007"]);
  expect(rows[6].reply.replaceAll('\n', '\r\n').length).toBeLessThan(32_767);
  const saved = fill(rows).map((row) => ({ ...row, reply: row.reply.replaceAll('\n', '\r\n') }));
  sheet.save('marks.csv', saved.reverse(), { delimiter });
  expect(await sheet.import('marks.csv')).toMatchObject({ imported: REPLIES.length, changed: 0 });
  expect(await sheet.listMarks()).toEqual(FILLED);
});

test('marks come back from a workbook, and an empty cell leaves a mark as it is', async () => {
  const sheet = openSheet();
  const rows = await sheet.export('marks.xlsx');
  const save = async (all) =>
    writeFileSync(sheet.path('marks.xlsx'), await formatWorkbook(Object.keys(all[0]), all.map(Object.values)));
  await save(fill(rows));
  await sheet.import('marks.xlsx');
  await save([{ ...rows[0], mark: 'bad' }, ...rows.slice(1)]);
  expect(await sheet.import('marks.xlsx')).toMatchObject({ imported: 1, changed: 1 });
  expect(await sheet.listMarks()).toEqual([['bad', ''], ...FILLED.slice(1)]);
});

test.for([
  [{ reply: 'Edited.' }, 'not the one that was exported'],
  [{ id: '1.20E+05' }, 'No reply in the queue has this id'],
  [{ mark: 'ok' }, '"ok" is not a mark'],
  [{ mark: '' }, 'a note and no mark'],
  [{ id: 'id-0e5', reply: 'One.' }, 'Line 2 gives this reply another mark'],
])('%j is an error with its line, and nothing is imported', async ([edit, message]) => {
  const sheet = openSheet(['One.', 'Two\nlines.', 'Three.']);
  const rows = fill(await sheet.export('marks.csv'));
  sheet.save('marks.csv', [rows[0], rows[1], { ...rows[2], ...edit }]);
  await expect(sheet.import('marks.csv')).rejects.toThrow(new RegExp(`marks.csv:5: .*${message}.*\nNothing was`));
  expect(await sheet.queue.summarise()).toMatchObject({ marked: 0 });
});

test('a file that is older than a mark does not replace it', async () => {
  const sheet = openSheet(['One.', 'Two.']);
  sheet.save('old.csv', fill(await sheet.export('old.csv')));
  utimesSync(sheet.path('old.csv'), new Date(2020, 0), new Date(2020, 0));
  await sheet.import('old.csv');
  expect(await sheet.import('old.csv')).toMatchObject({ imported: 2, changed: 0 });
  await sheet.queue.mark('id-0e5', { mark: 'bad', note: 'It is wrong.' });
  await expect(sheet.import('old.csv')).rejects.toThrow(/old.csv:2: .*after this file was saved/);
  expect((await sheet.listMarks())[0]).toEqual(['bad', 'It is wrong.']);
});

test('an export replaces only an export that nobody wrote in, and stays out of the agents', async () => {
  const sheet = openSheet(['One.', 'Two.']);
  await sheet.export('marks.csv');
  sheet.save('marks.csv', fill(await sheet.export('marks.csv')));
  const before = readFileSync(sheet.path('marks.csv'));
  await expect(sheet.export('marks.csv')).rejects.toThrow('has marks or notes in it');
  expect(readFileSync(sheet.path('marks.csv'))).toEqual(before);
  sheet.save('tickets.csv', [{ id: 'a', text: 'Mine' }]);
  await expect(sheet.export('tickets.csv')).rejects.toThrow('is no export');
  await expect(sheet.export('generated-agents/greeter/marks.csv')).rejects.toThrow('a path outside it');
});

test('what Excel would turn into a value is guarded, and nothing else', () => {
  const values = ['007', '-5', '1/2', '3 May 2026', '1e5', '$12.50', '50%', '9:30 PM', 'true'];
  expect(values.map(guardValue)).toEqual(values.map((value) => `'${value}`));
  const texts = ['Answer 12', 'id-12e4', 'good', '', '+1'];
  expect(texts.map(guardValue)).toEqual(texts);
});

test('any reply and any note survive an export and its import', async () => {
  const lab = openLab();
  const pieces = fc.constantFrom(
    '"',
    "'",
    ',',
    ';',
    '\n',
    '\r',
    '\t',
    '=',
    '-',
    '1',
    ' ',
    'a',
    '\0',
    '\u00a0',
    '\ufeff',
  );
  const text = fc.oneof(fc.string({ unit: pieces }), fc.string({ unit: 'binary' }));
  const sheet = openSheet(fc.sample(text, { seed: 25, numRuns: 400 }), lab);
  const notes = ['=1', "'=1", '-5', '12', "'12", '- a', "'a", 'true'];
  await sheet.queue.markAll((await sheet.queue.list()).map(({ id }, at) => ({ id, mark: 'bad', note: notes[at % 8] })));
  const before = await sheet.listMarks();
  for (const name of ['marks.csv', 'marks.xlsx']) {
    await sheet.export(name);
    expect(await sheet.import(name)).toMatchObject({ imported: 400 });
    expect(await sheet.listMarks()).toEqual(before);
  }
});
