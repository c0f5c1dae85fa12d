import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { stringify } from 'yaml';
import { listTexts } from '../../scripts/dataset/seen/file-texts.ts';
import { formatCsv } from '../../scripts/formats/csv.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { examFiles, LABELS, makeRows, rowFiles } from '../support/exam.ts';
import { holds } from '../support/property.ts';
import { createRepository } from '../support/repository.ts';
import { openLab } from '../support/scratch.ts';

const WORDS = 'refund parcel exchange password invoice courier size login charge late faulty email'.split(' ');
const SHORT = WORDS.map((Message, at) => ({ Message, Queue: LABELS[at % 4] }));
const LONG = makeRows('hidden', 40).map((row) => ({ ...row, Message: `Où est "l'envoi" & <why>?\n${row.Message}` }));

const toCsv = (rows) => formatCsv(['Message', 'Queue'], rows);
const toWorkbook = (rows) => writeWorkbook([['Message', 'Queue'], ...rows.map(Object.values)]).toBuffer();
const toEntities = (text) => text.replace(/[^\w ]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const toHtml = (rows) =>
  rows.map((row) => `<tr><td>${toEntities(row.Message)}</td><td>${row.Queue}</td></tr>`).join('');

function openExam(rows, { keys = '', brief = {}, files = {} } = {}) {
  const all = { ...examFiles({ keys: `scores: false\n${keys}`, brief }), ...rowFiles([], rows), ...files };
  const lab = openLab({ files: all });
  const shop = createRepository(join(lab.root, 'shop'));
  const suite = lab.read('evals/test-cases.md');
  const use = (ref) =>
    lab.put('evals/test-cases.md', suite.replace('format: 1', `format: 1\nrepo: shop\nref: "${ref}"`));
  const listErrors = () => lintAgent(lab.agent).findings.filter(({ severity }) => severity === 'error');
  return { lab, shop, use, listErrors };
}

test.each([
  ['sentences', LONG],
  ['single words', SHORT],
])('%s with their answers are withheld from a repository, in any format and under any name', async (_, rows) => {
  const { lab, shop, use } = openExam(rows);
  const withheld = {
    'a.csv': toCsv(rows),
    'b.json': JSON.stringify(rows, null, 2),
    'c.txt': JSON.stringify(rows),
    'd.yaml': stringify(rows, { defaultStringType: 'QUOTE_DOUBLE' }),
    'e.html': toHtml(rows),
    'f.xlsx': await toWorkbook(rows),
    'g.png': await toWorkbook(rows.slice(0, 8)),
    'h.zip': Buffer.from(zipSync({ 'in/h.xlsx': await toWorkbook(rows) })),
    'i.gz': gzipSync(toCsv(rows)),
    'j.old': rowFiles([], rows.slice(1))['evals/held-out.bin'],
  };
  const kept = {
    'README.md': 'To refund a parcel, see billing.\n\nrefund\n\nAsk shipping about a late courier, or an exchange.',
    'words.txt': WORDS.join('\n'),
    'menu.js': 'const menu = { "refund": "billing", "parcel": "shipping", "exchange": "returns" };',
    'practice.xlsx': await toWorkbook(makeRows('open', 20)),
    'broken.zip': Buffer.from('PK\x03\x04 and no more'),
  };
  use(shop.commit('Add', { ...withheld, ...kept }));
  expect(lab.load().repository.withheld).toEqual(new Set(Object.keys(withheld)));
});

test('one sentence counts beside its answer, many count alone, and new rows are searched for afresh', () => {
  const rows = [{ Message: 'How do I reset my password?', Queue: 'account' }, ...LONG];
  const { lab, shop, use } = openExam(rows);
  use(
    shop.commit('Add', {
      'faq.md': `# How do I reset my password?\n\nPress the button.\n${'More text. '.repeat(60)} Your account.`,
      'ticket.md': 'How do I reset my password?\n\nRouted to: account',
      'coded.csv': toCsv(LONG.map((row) => ({ ...row, Queue: '7' }))),
    }),
  );
  expect(lab.load().repository.withheld).toEqual(new Set(['coded.csv', 'ticket.md']));
  lab.put('evals/held-out.bin', rowFiles([], LONG)['evals/held-out.bin']);
  expect(lab.load().repository.withheld).toEqual(new Set(['coded.csv']));
});

test('rows are found at the end of a file that is too large for a batch', () => {
  const { lab, shop, use } = openExam(LONG);
  use(shop.commit('Add', { 'dump.db': Buffer.concat([Buffer.alloc(9 * 2 ** 20, 0xff), Buffer.from(toCsv(LONG))]) }));
  expect(lab.load().repository.withheld).toEqual(new Set(['dump.db']));
});

test('any four rows of a large exam are found', () => {
  const rows = makeRows('hidden', 10_000);
  const { lab, shop, use } = openExam(rows);
  use(shop.commit('Add', { 'four.csv': toCsv(rows.slice(1, 5)), 'open.csv': toCsv(makeRows('open', 4)) }));
  expect(lab.load().repository.withheld).toEqual(new Set(['four.csv']));
});

test('rows are found right after a picture in an archive', () => {
  const backup = gzipSync(Buffer.concat([Buffer.alloc(5000, 0xff), Buffer.alloc(512), Buffer.from(toCsv(LONG))]));
  const { lab, shop, use, listErrors } = openExam(LONG);
  use(shop.commit('Add', { 'backup.tar.gz': backup }));
  expect(lab.load().repository.withheld).toEqual(new Set(['backup.tar.gz']));
  const file = lab.put('docs/backup.tar.gz', backup);
  expect(listErrors()).toMatchObject([
    { rule: 'answers-in-reach', file },
    { rule: 'unreadable-doc', file },
  ]);
});

test('a very large video in the repository is named, and not searched', () => {
  const { lab, shop, use } = openExam(LONG, { brief: { tools: ['Bash'] } });
  const listSkipped = () => lintAgent(lab.agent).findings.filter(({ rule }) => rule === 'not-searched');
  const named = [{ severity: 'warning', message: expect.stringContaining('film.mp4') }];
  use(shop.commit('Add', { 'film.mp4': Buffer.alloc(201 * 2 ** 20), 'a.txt': 'One.' }));
  expect(listSkipped()).toMatchObject(named);
  rmSync(join(shop.dir, 'film.mp4'));
  use(shop.commit('Remove', {}));
  expect(listSkipped()).toMatchObject(named);
});

test('bytes are read as UTF-8, just as they are', () => {
  const bytes = Buffer.from('Où', 'utf16le');
  expect([...listTexts(bytes)]).toMatchObject([{ text: 'O\0\uFFFD\0' }]);
});

test.each([
  [{ tools: ['Read', 'Bash(git log *)'] }, 1],
  [{ hosts: ['claude', 'codex'] }, 1],
  [{}, 0],
])('rows in the history are an error where the agent has a shell: %j', async (brief, errors) => {
  const { shop, use, listErrors } = openExam(LONG, { brief });
  const before = shop.commit('First', { 'a.txt': 'One.' });
  shop.commit('Add', { 'old.xlsx': await toWorkbook(LONG) });
  rmSync(join(shop.dir, 'old.xlsx'));
  use(shop.commit(`Remove\n\n${toCsv(LONG)}`));
  const message = expect.stringMatching(/^(?!.*Parcel).*in old\.xlsx, a commit message, and/s);
  expect(listErrors()).toMatchObject(Array(errors).fill({ rule: 'answers-in-history', line: 4, message }));
  use(before);
  expect(listErrors()).toEqual([]);
});

test('rows in the source or the fixture count as seen, and unless they are plain text are an error that names the file', async () => {
  const hidden = {
    'docs/tickets.xlsx': await toWorkbook(SHORT),
    'docs/tickets.html': toHtml(SHORT),
    'evals/room/data.bin': await toWorkbook(SHORT),
    'evals/room/held-out.bin': rowFiles([], SHORT.slice(1))['evals/held-out.bin'],
  };
  const files = { ...hidden, 'docs/tickets.json': JSON.stringify(SHORT), 'docs/words.xlsx': await toWorkbook(LONG) };
  const { lab, listErrors } = openExam(SHORT, { keys: 'fixture: room\n', files });
  expect(
    listErrors()
      .filter(({ rule }) => rule !== 'unreadable-doc')
      .map(({ file, rule }) => `${rule} ${file}`)
      .sort(),
  ).toEqual(
    Object.keys(hidden)
      .map((path) => `answers-in-reach ${join(lab.agent.dir, path)}`)
      .sort(),
  );
  expect(() => lab.approve()).toThrow('tickets.xlsx');
  expect(lintAgent(lab.agent).findings).toContainEqual(
    expect.objectContaining({ rule: 'seen-rows', file: join(lab.agent.dir, 'docs/tickets.html') }),
  );
});

test('a damaged workbook is read as far as it goes', async () => {
  const workbook = await toWorkbook(SHORT);
  holds(
    fc.array(fc.tuple(fc.nat(workbook.length - 1), fc.nat(255)), { maxLength: 4 }),
    (edits) => {
      const bytes = Buffer.from(workbook);
      for (const [at, value] of edits) bytes[at] = value;
      expect(() => [...listTexts(bytes)]).not.toThrow();
    },
    60,
  );
});
