// What a trial of a project's instruction file needs of its case's commit.
import { readCommitted } from '../../formats/revision.ts';
import type { FileContent } from '../../formats/source.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Tree } from '../tree.ts';
import type { Checkout, Variant } from '../types.ts';

/** A link, or the file behind one, is only another name for the text that the variant replaces. */
function readCompanions({ dir, commit, links }: Checkout, paths: string[]): FileContent[] {
  const linked = links.flat().map((path) => path.replace(/^(\.\.?\/)+/, ''));
  return paths.flatMap((path) => {
    const content = linked.includes(path) ? undefined : readCommitted(dir, commit, path);
    return content ? { path, content } : [];
  });
}

/**
 * No case starts with an instruction file of the repository's, so those that the variant's text names come back here.
 * Where the commit has no file in the variant's place, `git status` would show that one as new.
 */
export function layInstructions(
  { files, companions }: Variant,
  repository: Checkout | undefined,
  blobs: BlobStore,
): Tree {
  if (!companions || !repository) return files;
  const patterns = Object.keys(files).map((path) => `/${path}\n`);
  const exclude = { path: '.git/info/exclude', content: Buffer.from(patterns.join('')) };
  return { ...blobs.addAll([exclude, ...readCompanions(repository, companions)]), ...files };
}
