import { posix } from 'node:path';
import picomatch from 'picomatch';

type PathMatcher = (path: string) => boolean;

/** A gate's glob is used in every turn of every case. */
const matchers = new Map<string, PathMatcher>();

/** A backslash separates folders, as on Windows, unless it escapes a bracket or the like. */
function cleanGlob(glob: string): string {
  return posix.normalize(glob.trim().replace(/\\(?![[\]{}()!+@|])/g, '/')).replace(/\/$/, '');
}

export function isGlob(path: string): boolean {
  return /[*?[{(!\\]/.test(path);
}

/**
 * What a path means in every check: the file of that name, the files that it matches as a glob, and all that is in a
 * folder that it names. A leading `!` means every other file.
 */
export function createPathMatcher(pattern: string): PathMatcher {
  const matcher = matchers.get(pattern) ?? compileMatcher(pattern);
  matchers.set(pattern, matcher);
  return matcher;
}

function compileMatcher(pattern: string): PathMatcher {
  if (/^![^(]/.test(pattern)) {
    const isExcluded = createPathMatcher(pattern.slice(1));
    return (path) => !isExcluded(path);
  }
  const glob = cleanGlob(pattern.normalize());
  if (glob === '.') return () => true;
  const folder = `${glob}/`;
  const matchesGlob = isGlob(glob) ? picomatch([glob, `${folder}**`], { dot: true }) : undefined;
  return (path) => {
    const name = path.normalize();
    return name === glob || name.startsWith(folder) || matchesGlob?.(name) === true;
  };
}

/** The file or folder that holds all that a pattern can match: `a/b` for `a/b/*.md`, and nothing for `*.md`. */
export function findFixedPart(pattern: string): string {
  const names = cleanGlob(pattern.normalize()).split('/');
  const end = names.findIndex((name) => name === '.' || isGlob(name));
  return (end < 0 ? names : names.slice(0, end)).join('/');
}
