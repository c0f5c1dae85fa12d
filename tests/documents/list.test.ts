import { mkdtempSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DOCUMENT_LIMITS, listDocuments } from '../../scripts/documents/list.ts';
import { PNG } from '../support/documents.ts';
import { put } from '../support/pack.ts';

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'spawn-documents-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) put(join(folder, path), content);
  return folder;
}

test('a folder is listed in order, without litter, and with a reason for each file that cannot be used', () => {
  const litter = { '.hidden/a.txt': 'a', '~$a.docx': 'a', 'Thumbs.db': 'a', '__MACOSX/a.txt': 'a' };
  const folder = folderOf({ 'z.txt': 'z', 'may/b.png': PNG, 'c.xlsx': 'c', 'empty.txt': '', ...litter });
  symlinkSync(folder, join(folder, 'loop'));
  expect(listDocuments(folder)).toMatchObject([
    { path: 'c.xlsx', kind: 'unreadable', problem: expect.stringContaining('CSV') },
    { path: 'empty.txt', kind: 'unreadable', problem: expect.stringContaining('empty') },
    { path: 'loop', kind: 'unreadable', problem: expect.stringContaining('link') },
    { path: 'may/b.png', kind: 'image', type: 'PNG', size: PNG.length },
    { path: 'z.txt', kind: 'text', type: 'TXT' },
  ]);
  expect(() => listDocuments(join(folder, 'z.txt'))).toThrow('is not a folder');
});

test('sizes past the limits are refused', () => {
  const folder = folderOf({ 'a.txt': 'a' });
  truncateSync(join(folder, 'a.txt'), DOCUMENT_LIMITS.fileBytes + 1);
  expect(listDocuments(folder)[0].problem).toContain('over the limit of 50 MB');
  truncateSync(join(folder, 'a.txt'), DOCUMENT_LIMITS.totalBytes + 1);
  expect(() => listDocuments(folder)).toThrow('limit of 2,000 MB');
});

test('one file more than the limit is refused', () => {
  const { files } = DOCUMENT_LIMITS;
  onTestFinished(() => {
    DOCUMENT_LIMITS.files = files;
  });
  DOCUMENT_LIMITS.files = 2;
  expect(listDocuments(folderOf({ a: 'a', 'b/c': 'c' }))).toHaveLength(2);
  expect(() => listDocuments(folderOf({ a: 'a', 'b/c': 'c', d: 'd' }))).toThrow('limit of 2 files');
});
