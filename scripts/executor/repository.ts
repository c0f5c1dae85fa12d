// Clones a case's repository into a trial's folder.
import { constants, cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { resolveLinks } from '../agent/repository.ts';
import { FROM_GIT, renderGitFolder } from '../evals/prepare/repository.ts';
import type { Entry, Tree } from '../evals/tree.ts';
import type { Checkout } from '../evals/types.ts';
import { hashBlob, nameObjectFormat, readBlobs } from '../formats/git.ts';
import { openTemplate, runGit, TAGS } from './template.ts';

export function isFromGit(entry: Entry | undefined): boolean {
  return entry?.hash.startsWith(FROM_GIT) ?? false;
}

const readId = ({ hash }: Entry): string => hash.slice(FROM_GIT.length);

export function matchesGitEntry(entry: Entry, content: Buffer): boolean {
  return hashBlob(content, nameObjectFormat(readId(entry))) === readId(entry);
}

/** A file for `.claude/skills/x` goes to `skills/x` where the repository links the one folder to the other. */
function followLinks(links: Map<string, string>, tree: Tree): Tree {
  if (links.size === 0) return tree;
  const place = (path: string): string =>
    posix.join(resolveLinks({ links }, posix.dirname(path)) ?? '', posix.basename(path));
  return Object.fromEntries(Object.entries(tree).map(([path, entry]) => [place(path), entry]));
}

/** Files of another commit, such as a solution's. They become plain files, and the clone gets no object of theirs. */
function writeOtherFiles({ dir }: Checkout, tree: Tree, paths: string[], cwd: string): void {
  const isBelowLink = (path: string): boolean =>
    [...path.matchAll(/\//g)].some(({ index }) => tree[path.slice(0, index)]?.kind === 'link');
  const files = paths.filter((path) => !isBelowLink(path)).map((path) => ({ path, ...(tree[path] as Entry) }));
  const contents = readBlobs(dir, files.map(readId));
  for (const [at, { path, kind }] of files.entries()) {
    const file = join(cwd, path);
    const content = contents[at] as Buffer;
    mkdirSync(dirname(file), { recursive: true });
    if (kind === 'link') symlinkSync(content, file);
    else writeFileSync(file, content, { mode: kind === 'executable' ? 0o755 : 0o644 });
  }
}

/**
 * Puts the history in `cwd`, with those files of the tree that come from git.
 * Gives the tree with its paths as they will lie. Its other files are the caller's to write.
 */
export async function cloneRepository(repository: Checkout, wanted: Tree, cwd: string): Promise<Tree> {
  const { folder, files, tags } = await openTemplate(repository);
  const isCommitted = (path: string, entry?: Entry): boolean =>
    entry?.hash === FROM_GIT + files.get(path)?.id && entry?.kind === files.get(path)?.kind;
  const tree = followLinks(new Map(repository.links.filter(([path]) => isCommitted(path, wanted[path]))), wanted);
  cpSync(folder, cwd, { recursive: true, mode: constants.COPYFILE_FICLONE });
  const paths = Object.keys(tree).filter((path) => isFromGit(tree[path]));
  const committed = paths.filter((path) => isCommitted(path, tree[path]));
  const others = paths.filter((path) => !isCommitted(path, tree[path]));
  const checkout = ['-c', 'core.symlinks=true', 'checkout-index', '--index', '-z', '--stdin'];
  await runGit(repository, cwd, checkout, committed.join('\0'));
  writeOtherFiles(repository, tree, others, cwd);
  // A trial may have changed or removed any of these, so the tree decides.
  const replaced = [...Object.keys(renderGitFolder(repository)), ...(tags && tree[TAGS] ? [TAGS] : [])];
  for (const path of tree['.git/HEAD'] ? replaced : ['.git']) rmSync(join(cwd, path), { recursive: true });
  // Tags come and go in the user's repository, so they are no part of a trial's key. Nor are they the agent's change.
  return tags && tree['.git/HEAD'] ? { [TAGS]: tags, ...tree } : tree;
}
