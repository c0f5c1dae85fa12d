// The vote is stored with a row's trial, since the row would find itself once it has been revealed.
import { LOOKUP_FILES } from '../../lookup/types.ts';
import { needsPerson, openVoting, type RowVote, type TakeVote } from '../../lookup/vote.ts';
import type { BlobStore } from '../store/blobs.ts';
import { type Entry, findEntry, type Tree } from '../tree.ts';
import type { CellAddress, PastRowsStamp, TrialVote, Variant } from '../types.ts';

/** All of an exam's trials have the same rows, so those are opened once. */
const lastOpened = new WeakMap<Variant, { hashes: string; takeVote?: TakeVote }>();

const stamps = new WeakMap<Entry, PastRowsStamp>();

export function createFileReader(layers: Tree[], blobs: BlobStore): (path: string) => Buffer | undefined {
  return (path) => {
    const entry = findEntry(layers, path);
    return entry?.kind === 'file' || entry?.kind === 'executable' ? blobs.read(entry) : undefined;
  };
}

/** Nothing for a variant that looks nothing up. */
export function stampPastRows({ lookup, files }: Variant, blobs: BlobStore): PastRowsStamp | undefined {
  const entry = lookup ? files[`${lookup}/${LOOKUP_FILES.rows}`] : undefined;
  if (!entry) return undefined;
  if (!stamps.has(entry)) {
    const rows = blobs.read(entry).reduce((lines, byte) => lines + Number(byte === 10), 0);
    stamps.set(entry, { hash: entry.hash.slice(0, 16), rows });
  }
  return stamps.get(entry);
}

/** `tree` is what the trial starts from. */
export function takeTrialVote(
  { variant, testCase }: Omit<CellAddress, 'key'>,
  tree: Tree,
  blobs: BlobStore,
): RowVote | undefined {
  if (!variant.lookup || testCase.split === 'suite') return undefined;
  const readFile = createFileReader([tree], blobs);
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
