// Finds the file that a cell names, as people write such cells.
import { posix, win32 } from 'node:path';
import { groupBy } from '../groups.ts';

export type FileMatch = { path: string } | { fault: 'missing' | 'ambiguous' | 'outside' };

const fold = (path: string): string => path.normalize().toLowerCase();
const dropExtension = (path: string): string => path.slice(0, path.length - posix.extname(path).length);

/** From the most exact to the least. The first that any file fits decides, so a loose match never hides an exact one. */
const SPELLINGS: ((path: string) => string)[] = [
  fold,
  (path) => fold(posix.basename(path)),
  (path) => fold(dropExtension(path)),
  (path) => fold(dropExtension(posix.basename(path))),
];

/** `paths` are relative to the folder, and `roots` are the absolute paths that the folder goes by. */
export function createFileMatcher(roots: string[], paths: string[]): (cell: string) => FileMatch {
  const exact = new Set(paths);
  const indexes = SPELLINGS.map((spell) => groupBy(paths, spell));
  const prefixes = roots.map((root) => posix.join(root.replaceAll('\\', '/'), '/'));
  const find = (path: string): string[] | undefined =>
    exact.has(path) ? [path] : indexes.map((index) => index.get(fold(path))).find(Boolean);

  return (cell) => {
    const written = posix.normalize(cell.replaceAll('\\', '/'));
    const prefix = prefixes.find((root) => written.startsWith(root)) ?? '';
    const path = written.slice(prefix.length);
    if (win32.isAbsolute(path) || path.split('/')[0] === '..') return { fault: 'outside' };
    // A table that lies beside the folder starts each path with the folder's name.
    const [top = '', ...rest] = path.split('/');
    const isFromAbove = prefixes.some((root) => fold(posix.basename(root)) === fold(top));
    const [first, second] = find(path) ?? (isFromAbove ? find(rest.join('/')) : undefined) ?? [];
    if (first === undefined) return { fault: 'missing' };
    return second === undefined ? { path: first } : { fault: 'ambiguous' };
  };
}
