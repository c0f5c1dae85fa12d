import { join } from 'node:path';
import type { LoadedAgent } from '../formats/agent.ts';
import { hash } from '../workspace/hash.ts';
import { stateFolder } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import type { Dependencies } from './evaluate.ts';
import { CliExecutor } from './run/cli-executor.ts';
import { BlobStore } from './store/blobs.ts';
import { createFormat1Loader } from './store/format-1.ts';
import { openFolder } from './store/storage.ts';
import { type Storages, TrialStore } from './store/trials.ts';

/** Where an agent is evaluated: its stored results, and what runs new trials. */
export interface Harness extends Pick<Dependencies, 'executor' | 'store' | 'blobs'> {
  storages: Storages;
}

/** The real one: records on disk, and the real CLIs. */
export function openHarness(loaded: LoadedAgent): Harness {
  const { agent } = loaded;
  const storages = {
    records: openFolder(programPath(agent)),
    failures: openFolder(join(stateFolder(), 'agents', hash(agent.dir).slice(0, 24))),
  };
  const blobs = new BlobStore(storages.records);
  return {
    storages,
    blobs,
    store: new TrialStore(agent, storages, blobs, createFormat1Loader(loaded, blobs)),
    executor: new CliExecutor(agent.workspace, blobs),
  };
}
