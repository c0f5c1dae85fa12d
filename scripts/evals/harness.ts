import { join } from 'node:path';
import { listAnswerFolders } from '../agent/answer-folders.ts';
import type { LoadedAgent } from '../agent/load.ts';
import type { Agent } from '../workspace/agent.ts';
import { hash } from '../workspace/hash.ts';
import { stateFolder } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import { encodeStorage, openFolder } from '../workspace/storage.ts';
import type { Dependencies } from './evaluate.ts';
import { type SharedExam, withSharedNotes } from './exam/shared.ts';
import { CliExecutor } from './run/cli-executor.ts';
import type { Executor } from './run/executor.ts';
import { BlobStore } from './store/blobs.ts';
import { createFormat1Loader } from './store/format-1.ts';
import { readSharedResults, withSharedTrials } from './store/shared.ts';
import { type OlderLoader, type Storages, TrialStore } from './store/trials.ts';

/** Stored results, and what runs new trials. */
export interface Bench extends Pick<Dependencies, 'executor' | 'store' | 'blobs'> {
  storages: Storages;
  /** Exams that trusted evidence reports. */
  sharedExams?: SharedExam[];
}

/** Where an agent is evaluated. The exam has a bench of its own, on which all that is stored is encoded. */
export interface Harness extends Bench {
  exam: Bench;
}

export function createHarness(
  agent: Agent,
  storages: Storages,
  createExecutor: (blobs: BlobStore) => Executor,
  createLoader?: (blobs: BlobStore) => OlderLoader,
): Harness {
  const createBench = (own: Storages, blobs: BlobStore, loadOlder?: OlderLoader): Bench => ({
    storages: own,
    blobs,
    store: new TrialStore(agent, own, blobs, loadOlder),
    executor: createExecutor(blobs),
  });
  const blobs = new BlobStore(storages.records);
  const shared = readSharedResults(agent);
  const sharedExams = shared.flatMap(({ exam }) => exam ?? []);
  const encoded = {
    records: withSharedNotes(encodeStorage(storages.records, 'exam'), sharedExams),
    failures: encodeStorage(storages.failures, 'exam'),
  };
  const suite = createBench(storages, blobs, createLoader?.(blobs));
  return {
    ...suite,
    store: withSharedTrials(suite.store, shared),
    exam: { ...createBench(encoded, blobs.savingTo(encoded.records)), sharedExams },
  };
}

/** The real one: records on disk, and the real CLIs. */
export function openHarness(loaded: LoadedAgent, { sandbox }: { sandbox?: boolean } = {}): Harness {
  const { agent } = loaded;
  const storages = {
    records: openFolder(programPath(agent)),
    failures: openFolder(join(stateFolder(), 'agents', hash(agent.dir).slice(0, 24))),
  };
  return createHarness(
    agent,
    storages,
    (blobs) =>
      new CliExecutor(agent.workspace, blobs, {
        repository: loaded.repository,
        answerFolders: listAnswerFolders(loaded),
        sandbox,
      }),
    (blobs) => createFormat1Loader(loaded, blobs),
  );
}
