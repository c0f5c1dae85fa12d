// A repository as a case's starting files. They are entries under git's own ids, so none is read until needed.
import { createBlobReader, type Repository } from '../../agent/repository.ts';
import { nameObjectFormat } from '../../formats/git.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Entry, Tree } from '../tree.ts';
import type { Checkout } from '../types.ts';

export const FROM_GIT = 'git:';

/** One branch and no remote. No filter runs and no line end changes, so each file is exactly its blob. */
export function renderGitFolder({ commit }: Pick<Checkout, 'commit'>): Record<string, string> {
  const format = `[extensions]\nobjectFormat = ${nameObjectFormat(commit)}\n`;
  return {
    '.git/HEAD': 'ref: refs/heads/main\n',
    '.git/refs/heads/main': `${commit}\n`,
    '.git/config': `[core]\nrepositoryFormatVersion = 1\n${format}[gc]\nauto = 0\n`,
    '.git/info/attributes': '* -text -eol -filter -ident -working-tree-encoding\n',
  };
}

export function toCheckout({ dir, commit, withheld, links }: Repository): Checkout {
  return { dir, commit, withheld: [...withheld], links: [...links] };
}

export function readRepositoryTree(repository: Repository, blobs: BlobStore): Tree {
  const read = createBlobReader(repository);
  const files = [...repository.files].flatMap(([path, { id, kind }]): [string, Entry][] =>
    kind === 'submodule' || repository.withheld.has(path)
      ? []
      : [[path, { kind, hash: blobs.addReader(FROM_GIT + id, () => read(id)) }]],
  );
  const own = Object.entries(renderGitFolder(repository)).map(([path, text]) => ({ path, content: Buffer.from(text) }));
  return { ...Object.fromEntries(files), ...blobs.addAll(own) };
}
