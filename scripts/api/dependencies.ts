import { join } from 'node:path';
import { listAnswerPaths } from '../agent/answer-paths.ts';
import type { LoadedAgent } from '../agent/load.ts';
import { createDependencies, type Dependencies } from '../evals/dependencies.ts';
import { CliExecutor, type ExecutorOptions } from '../executor/cli-executor.ts';
import { SelfTests } from '../executor/self-test/self-test.ts';
import { createFormat1Loader } from '../migrations/format-1.ts';
import { hash } from '../workspace/hash.ts';
import { examStateFolder, stateFolder } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import { openFolder, type Storage } from '../workspace/storage.ts';

/** The real ones: records on disk, and the real CLIs. */
export function openDependencies(
  loaded: LoadedAgent,
  { records, ...options }: Omit<ExecutorOptions, 'answerPaths'> & { records?: Storage } = {},
): Dependencies {
  const { agent } = loaded;
  const storages = {
    records: records ?? openFolder(programPath(agent)),
    failures: openFolder(join(stateFolder(), 'agents', hash(agent.dir).slice(0, 24))),
    exams: openFolder(examStateFolder(agent.name)),
  };
  const selfTests = new SelfTests(agent.workspace);
  return createDependencies(
    agent,
    storages,
    (blobs) => new CliExecutor(agent.workspace, blobs, { answerPaths: listAnswerPaths(loaded), selfTests, ...options }),
    (blobs) => createFormat1Loader(loaded, blobs),
  );
}
