import { type Mocks, overrideReplies } from '../../formats/mocks.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Case } from '../types.ts';

/** A suite without mocks adds nothing to its cases, which so keep their stored trials. */
export function toCaseMocks(blobs: BlobStore, mocks?: Mocks, overrides: Mocks = {}): Pick<Case, 'mocks'> {
  if (!mocks) return {};
  const files = Object.entries(mocks).map(([server, mock]) => ({
    path: `${server}.json`,
    content: Buffer.from(JSON.stringify(overrideReplies(mock, overrides[server]))),
  }));
  return { mocks: blobs.addAll(files) };
}
