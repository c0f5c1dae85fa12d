// One file of a repository as a commit holds it.

import { posix } from 'node:path';
import { MAX_LINK_HOPS } from './git.ts';
import { askGit, readCommitted } from './revision.ts';

/** `path` is relative to `dir`. A link's content is its target. */
export function readCommittedEntry(
  dir: string,
  commit: string,
  path: string,
): { content: Buffer; isLink: boolean } | undefined {
  const content = readCommitted(dir, commit, path);
  const listing = content && askGit(dir, ['--literal-pathspecs', 'ls-tree', commit, '--', path]);
  return content && { content, isLink: String(listing).startsWith('120000') };
}

/** Follows links. `changedIn` is the last commit that changed the file, or a link on the way to it. */
export function readCommittedFile(
  dir: string,
  commit: string,
  path: string,
  links: string[] = [],
): { content: Buffer; changedIn: string } | undefined {
  const entry = links.length < MAX_LINK_HOPS ? readCommittedEntry(dir, commit, path) : undefined;
  if (!entry) return undefined;
  const paths = [...links, path];
  if (entry.isLink)
    return readCommittedFile(dir, commit, posix.join(posix.dirname(path), String(entry.content)), paths);
  const last = askGit(dir, ['--literal-pathspecs', 'rev-list', '-1', commit, '--', ...paths]);
  return { content: entry.content, changedIn: last?.toString().trim() || commit };
}
