import fc from 'fast-check';
import { expect, test } from 'vitest';
import { classifyFile } from '../../scripts/documents/kinds.ts';
import { extractText, inspectFile, toReadable } from '../../scripts/documents/read.ts';
import { cell, docxOf, PNG, paragraph, pdfOf, table, utf16Of } from '../support/documents.ts';
import { holds } from '../support/property.ts';

const PDF = pdfOf(['Total 12.50', 'Thank you']);
const DOCX = docxOf(paragraph('Hello'));
const OFFICE = Buffer.from('d0cf11e0a1b11ae10000', 'hex');
const readAsText = (name, bytes) => String(toReadable(name, bytes).content);

test.each([
  ['notes', Buffer.from('A PDF starts with %PDF-1.4.'), 'text'],
  ['a.MD', utf16Of('# A'), 'markdown'],
  ['a.eml', Buffer.from('Subject: a\n\nb'), 'email'],
  ['scan', PDF, 'pdf'],
  ['a.pdf', PNG, 'image'],
  ['a.docx', DOCX, 'docx'],
  ['a.rtf', Buffer.from('{\\rtf1 a}'), 'unreadable'],
])('%s is classified by its content, then its ending', (name, bytes, kind) => {
  expect(classifyFile(name, bytes)).toBe(kind);
});

test.each([
  ['a.xlsx', DOCX, 'Save it as CSV'],
  ['a.doc', OFFICE, 'Save it as DOCX'],
  ['a.msg', OFFICE, '.eml'],
  ['a.HEIC', OFFICE, 'PNG or JPEG'],
  ['a.bin', OFFICE, 'this kind of file'],
  ['locked.docx', OFFICE, 'password'],
  ['locked.pdf', pdfOf(['a'], { isLocked: true }), 'password'],
  ['cut.pdf', PDF.subarray(0, 60), 'damaged'],
  ['cut.docx', DOCX.subarray(0, 100), 'damaged'],
  ['cut.png', PNG.subarray(0, 60), 'damaged'],
  ['login-page.pdf', Buffer.from('<html>Sign in</html>'), 'damaged'],
  ['latin.txt', Buffer.from('café', 'latin1'), 'Save it as UTF-8'],
])('%s is unreadable, with the fix', (name, bytes, words) => {
  expect(inspectFile(name, bytes)).toMatchObject({ kind: 'unreadable', problem: expect.stringContaining(words) });
  expect(() => toReadable(name, bytes)).toThrow(words);
});

test('a DOCX keeps its header, and each value of a table stays under its heading', () => {
  const rates = table(
    [cell('Zone'), cell('Kg'), cell('Price')],
    [cell('EU', '<w:vMerge w:val="restart"/>'), cell('1'), cell('4.00')],
    [cell('', '<w:vMerge/>'), cell(''), cell('9.00')],
    [cell('Other', '<w:gridSpan w:val="2"/>'), cell('20.00')],
  );
  const docx = docxOf(paragraph('Café &lt;b&gt; &amp; co') + rates, { header: paragraph('Acme') });
  expect(toReadable('rates.docx', docx).name).toBe('rates.docx.txt');
  expect(readAsText('rates.docx', docx)).toBe(
    'Acme\n\nCafé <b> & co\n\n| Zone | Kg | Price |\n| EU | 1 | 4.00 |\n| EU |  | 9.00 |\n| Other | Other | 20.00 |\n',
  );
});

test('an encoded e-mail is decoded, with the text of its attachments', () => {
  const attach = (name, bytes) =>
    `--b\nContent-Type: application/octet-stream; name=${name}\nContent-Transfer-Encoding: base64\n\n${bytes.toString('base64')}`;
  const mail = Buffer.from(
    [
      'Subject: =?utf-8?q?M=C3=A4rz?=\nDate: Sun, 1 Mar 2026 00:05:00 +0900\nContent-Type: multipart/mixed; boundary=b\n',
      '--b\nContent-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n<p>Gr=FC=\n=DFe</p>',
      attach('bill.pdf', PDF),
      attach('logo.png', PNG),
      '--b--',
    ].join('\n'),
  );
  expect(readAsText('a.eml', mail)).toMatch(
    /^Date: Sun, 1 Mar 2026 00:05:00 \+0900\nSubject: März\n\nGrüße\n\n.*bill.pdf ---\nTotal 12.50\n.*logo.png ---\n\[/s,
  );
  expect(inspectFile('a.eml', mail).omitted).toBe(1);
});

test('other files keep their bytes, and a wrong ending is followed by the right one', () => {
  const mail = Buffer.from('X-Spam: no\r\nSubject: a\r\n\r\nb');
  expect(toReadable('a.eml', mail)).toEqual({ name: 'a.eml', content: mail });
  expect(toReadable('a.PDF', PDF)).toEqual({ name: 'a.PDF', content: PDF });
  expect(toReadable('a.jpg', PNG)).toEqual({ name: 'a.jpg.png', content: PNG });
});

test('a PDF has pages and text, and a scan or an image no text', () => {
  expect(inspectFile('a.pdf', PDF)).toMatchObject({ type: 'PDF', pages: 2 });
  expect(extractText('a.pdf', PDF)).toBe('Total 12.50\n\nThank you');
  expect(extractText('a.pdf', pdfOf(['']))).toBeUndefined();
  expect(extractText('a.png', PNG)).toBeUndefined();
});

test('a text reads the same however it was saved', () => {
  holds(fc.array(fc.string({ unit: 'grapheme' })), (lines) => {
    const text = ['Dear', ...lines].join('\n');
    const windows = text.replaceAll('\n', '\r\n');
    expect(extractText('a.txt', Buffer.from(`\uFEFF${windows}`))).toBe(text);
    for (const bytes of [utf16Of(windows), utf16Of(text).swap16()]) expect(readAsText('a.txt', bytes)).toBe(text);
  });
});

test('a file with a changed byte is read or called damaged, and the next is still read', () => {
  const files = fc.constantFrom(['a.pdf', PDF], ['a.docx', DOCX]);
  const check = ([[name, bytes], at, byte]) => {
    const changed = Buffer.from(bytes);
    changed[at % bytes.length] = byte;
    expect(inspectFile(name, changed).problem ?? 'read').toMatch(/read|damaged/);
  };
  holds(fc.tuple(files, fc.nat(), fc.nat(255)), check, 40);
  expect(extractText('a.docx', Buffer.from(DOCX))).toBe('Hello\n');
});
