// The vote is stored with a row's trial, since the row would find itself once it has been revealed.
import { LOOKUP_FILES } from '../../lookup/types.ts';
import { needsPerson, openVoting, type RowVote, type TakeVote } from '../../lookup/vote.ts';
import type { BlobStore } from '../store/blobs.ts';
import { findEntry, type Tree } from '../tree.ts';
import type { CellAddress, TrialVote, Variant } from '../types.ts';

/** All of an exam's trials have the same rows, so those are opened once. */
const lastOpened = new WeakMap<Variant, { hashes: string; takeVote?: TakeVote }>();

/** `tree` is what the trial starts from. */
export function takeTrialVote(
  { variant, testCase }: Omit<CellAddress, 'key'>,
  tree: Tree,
  blobs: BlobStore,
): RowVote | undefined {
  if (!variant.lookup || testCase.split === 'suite') return undefined;
  const readFile = (path: string): Buffer | undefined => {
    const entry = findEntry([tree], path);
    return entry?.kind === 'file' || entry?.kind === 'executable' ? blobs.read(entry) : undefined;
  };
  const hashes = Object.values(LOOKUP_FILES)
    .map((name) => tree[`${variant.lookup}/${name}`]?.hash)
    .join();
  if (lastOpened.get(variant)?.hashes !== hashes)
    lastOpened.set(variant, { hashes, takeVote: openVoting((name) => readFile(`${variant.lookup}/${name}`)) });
  return lastOpened.get(variant)?.takeVote?.({ prompts: testCase.user.turns, readFile });
}

export function toTrialVote(vote: RowVote, reply: string | undefined): TrialVote {
  return { label: vote.label, needsPerson: needsPerson(vote, reply) };
}
