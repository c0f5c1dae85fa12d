import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFileMatcher } from '../../scripts/dataset/files/match.ts';
import { holds } from '../support/property.ts';

const PATHS = ['a.pdf', 'A.png', '2026/b.pdf', '2026/c.pdf', '2025/c.pdf', 'Cafe\u0301.txt', 'v1.2.txt'];
const match = createFileMatcher(['/home/ann/inbox'], PATHS);

test.for([
  ['a.pdf', { path: 'a.pdf' }],
  ['a.PNG', { path: 'A.png' }],
  ['b.pdf', { path: '2026/b.pdf' }],
  ['b', { path: '2026/b.pdf' }],
  ['v1.2', { path: 'v1.2.txt' }],
  ['.\\2025\\c.pdf', { path: '2025/c.pdf' }],
  ['inbox/2025/c.pdf', { path: '2025/c.pdf' }],
  ['/home/ann/inbox/a.pdf', { path: 'a.pdf' }],
  ['Café.txt', { path: 'Cafe\u0301.txt' }],
  ['a', { fault: 'ambiguous' }],
  ['c.pdf', { fault: 'ambiguous' }],
  ['2025/b.pdf', { fault: 'missing' }],
  ['2026/../../a.pdf', { fault: 'outside' }],
  ['/home/ann/inbox-old/a.pdf', { fault: 'outside' }],
  ['C:\\Scans\\a.pdf', { fault: 'outside' }],
])('the cell %s', ([cell, expected]) => {
  expect(match(cell)).toEqual(expected);
});

test('a cell gives a listed file or a fault, and a listed path gives itself', () => {
  const name = fc.constantFrom('a', 'A', 'a.txt', 'b.pdf', 'inbox');
  const paths = fc.uniqueArray(fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/')));
  const cells = fc
    .array(fc.oneof(name, fc.constantFrom('..', '.', '/', '\\'), fc.string()))
    .map((parts) => parts.join(''));
  holds(fc.tuple(paths, cells), ([listed, cell]) => {
    const find = createFileMatcher(['/inbox'], listed);
    expect(listed.map((path) => find(path).path)).toEqual(listed);
    expect([...listed, undefined]).toContain(find(cell).path);
  });
});
