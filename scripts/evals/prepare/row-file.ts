import { isTrialPath } from '../../dataset/files/row-file.ts';
import { isStored, readContent } from '../../dataset/files/store.ts';
import type { RowFile, RowFiles } from '../../dataset/files/types.ts';
import type { Agent } from '../../workspace/agent.ts';
import { Failure } from '../../workspace/failure.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Entry } from '../tree.ts';
import type { Case } from '../types.ts';

/** Puts a row's file among the case's own. It is read when a trial begins, and not kept, so memory holds only a few. */
export function addRowFile(
  { owner: agent, blobs }: { owner?: Agent; blobs: BlobStore },
  file: RowFile | undefined,
  files: RowFiles | undefined,
  testCase: Case,
): Case {
  if (!file) return testCase;
  if (!agent) throw new Error("The cases of rows that have files need the agent's folder.");
  const { id, path, hash, textHash } = file;
  if (!isTrialPath(path))
    throw new Failure('usage', `A row's file has no usable name. Run \`agentspawn lint ${agent.name}\`.`);
  const toEntry = (digest: string): Entry => ({
    kind: 'file',
    hash: blobs.addReader(digest, () => readContent(agent, digest)),
  });
  // A row that the agent took is still graded after its split was deleted, with what is left of it.
  const stored = files?.stored[id];
  const text = textHash && (stored || isStored(agent, textHash)) ? toEntry(textHash) : undefined;
  return {
    ...testCase,
    start: { ...testCase.start, files: { ...testCase.start.files, [path]: toEntry(hash) } },
    file: { path, text, excerpt: stored?.text?.excerpt },
    metadata: { ...testCase.metadata, task: path },
  };
}
