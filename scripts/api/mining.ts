// The real prover and writer behind `examples --from-git`.

import { availableParallelism } from 'node:os';
import { listAnswerPaths } from '../agent/answer-paths.ts';
import { loadSuiteFiles } from '../agent/load.ts';
import { describeBilling } from '../backends/billing.ts';
import { refuseConversationSandbox } from '../backends/conversation.ts';
import { readFixIds } from '../dataset/fix-ids.ts';
import { readPractisedInputs } from '../dataset/practised.ts';
import type { Split } from '../dataset/split.ts';
import { WRITER_MODEL } from '../dataset/write.ts';
import { BlobStore } from '../evals/store/blobs.ts';
import { CliExecutor } from '../executor/cli-executor.ts';
import { readBrief } from '../formats/brief.ts';
import { requireValid } from '../formats/finding.ts';
import { type Mining, mineExam } from '../history/exam.ts';
import { openMemory } from '../history/memory.ts';
import { refuseUnconsented, requireMinable } from '../history/template.ts';
import type { TaskWriter } from '../history/write-tasks.ts';
import type { EvaluationParams } from '../public/workspace.ts';
import type { Agent } from '../workspace/agent.ts';
import { DEFAULTS } from '../workspace/options.ts';
import { programPath } from '../workspace/records.ts';
import { object, string } from '../workspace/shape.ts';
import { openFolder, type Storage } from '../workspace/storage.ts';
import type { Checked } from './call.ts';
import { createProver } from './prover.ts';
import { openWriter } from './writer.ts';

export interface MiningOptions extends Checked<Pick<EvaluationParams, 'onStart' | 'onStep' | 'allowRun'>> {
  since?: string;
  limit?: number;
  heldOut?: number;
  writeTasks?: boolean;
}

function openTaskWriter(agent: Agent, records: Storage, { signal, onWait, onNotice }: MiningOptions): TaskWriter {
  for (const line of describeBilling('claude', WRITER_MODEL)) onNotice(line);
  const { ask } = openWriter(agent, { signal, onWait, concurrency: DEFAULTS.concurrency });
  return { ask, memory: openMemory(agent, records, 'tasks', object<{ task: string }>({ task: string })) };
}

export async function mineRepository(agent: Agent, old: Split | undefined, options: MiningOptions): Promise<Mining> {
  const files = requireValid(loadSuiteFiles(agent));
  const { template, repository } = requireMinable(files, old);
  if (!options.allowRun) refuseUnconsented(files.suite, template, repository.dir);
  refuseConversationSandbox();

  const records = openFolder(programPath(agent));
  const answerPaths = listAnswerPaths({ agent, repository, brief: readBrief(agent).value });
  const createExecutor = (blobs: BlobStore): CliExecutor => new CliExecutor(agent.workspace, blobs, { answerPaths });
  const obstacle = await createExecutor(new BlobStore(records)).findSandboxObstacle();
  if (obstacle) options.onNotice(`The repository's code is not confined by the sandbox, and runs as you. ${obstacle}`);
  return mineExam({
    ...options,
    dir: repository.dir,
    ref: repository.commit,
    template,
    old,
    percent: options.heldOut,
    practised: readPractisedInputs(agent, undefined),
    notedIds: readFixIds(agent),
    concurrency: Math.min(availableParallelism(), DEFAULTS.concurrency),
    prover: createProver(agent, files, template, records, createExecutor),
    writer: options.writeTasks ? openTaskWriter(agent, records, options) : undefined,
  });
}
