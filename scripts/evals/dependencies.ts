import type { Agent } from '../workspace/agent.ts';
import { encodeStorage, mirrorStorage, type Storage } from '../workspace/storage.ts';
import type { Store } from './cells.ts';
import { codeGrader } from './grade/code.ts';
import { commandGrader } from './grade/command.ts';
import type { Grader } from './grade/grader.ts';
import { judgeGrader } from './grade/judge.ts';
import type { Executor } from './run/executor.ts';
import { BlobStore } from './store/blobs.ts';
import { ProofStore } from './store/proofs.ts';
import { readSharedResults, withSharedTrials } from './store/shared.ts';
import { type OlderLoader, TrialStore } from './store/trials.ts';

export interface Storages {
  /** Beside the agent. */
  records: Storage;
  /** Outside the workspace, so that removing or editing a record does not undo a failure. */
  failures: Storage;
  /** A copy of all the exam's records, which every checkout on this machine shares. */
  exams: Storage;
}

/** What is stored, and what runs and grades new trials. */
export interface Dependencies {
  executor: Executor;
  graders: Grader[];
  store: Store;
  blobs: BlobStore;
  proofs: ProofStore;
  storages: Storages;
  /** The identities of the variants whose trials this command has asked for. */
  usedVariants: Set<string>;
  /** The same for the exam, where all that is stored is encoded. */
  openExam(): Dependencies;
}

export function createDependencies(
  agent: Agent,
  storages: Storages,
  createExecutor: (blobs: BlobStore) => Executor,
  createLoader?: (blobs: BlobStore) => OlderLoader,
): Dependencies {
  const blobs = new BlobStore(storages.records);
  const store = new TrialStore(agent, storages, blobs, createLoader?.(blobs));
  const suite: Dependencies = {
    executor: createExecutor(blobs),
    graders: [codeGrader, commandGrader, judgeGrader],
    store: withSharedTrials(store, readSharedResults(agent)),
    blobs,
    proofs: new ProofStore(agent, storages.records),
    storages,
    usedVariants: store.usedVariants,
    openExam() {
      const encoded = {
        ...storages,
        records: encodeStorage(mirrorStorage(storages.exams, storages.records), 'exam'),
        failures: encodeStorage(storages.failures, 'exam'),
      };
      const examBlobs = blobs.savingTo(encoded.records);
      const examStore = new TrialStore(agent, encoded, examBlobs);
      return { ...suite, executor: createExecutor(examBlobs), store: examStore, blobs: examBlobs, storages: encoded };
    },
  };
  return suite;
}
