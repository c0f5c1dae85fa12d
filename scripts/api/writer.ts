// The model call behind `examples --write` and `--write-tasks`. Its rows are held out, so no error may quote a reply.
import type { Cause } from '../backends/backend.ts';
import { type Limits, Scheduler, TrialError } from '../backends/scheduler.ts';
import type { AskModel } from '../dataset/write.ts';
import type { Services } from '../evals/grade/grader.ts';
import { askForAnswer } from '../evals/grade/judge.ts';
import { BlobStore } from '../evals/store/blobs.ts';
import { CliExecutor } from '../executor/cli-executor.ts';
import type { Agent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { programPath } from '../workspace/records.ts';
import { openFolder } from '../workspace/storage.ts';

const LIMITS = { concurrency: 1, maxCost: 20, timeout: 600 };

/** Faults whose message comes from the API or from us, and so holds no part of a reply. */
const SAFE_TO_SHOW: Cause[] = ['login', 'limit', 'overloaded', 'unreachable', 'missing-cli', 'cancelled'];

function hideReply(error: unknown): never {
  if (!(error instanceof TrialError)) throw error;
  const { cause, message, isSetup } = error.fault;
  const reason =
    SAFE_TO_SHOW.includes(cause) || (isSetup && cause === 'unobserved')
      ? message
      : `The model gave no usable rows (${cause}).`;
  throw new Failure('unfinished', `${reason}\nNothing changed. Run the command again.`);
}

export function createWriter(services: Pick<Services, 'executor' | 'scheduler'>): AskModel {
  return async (question) => (await askForAnswer('The writer', question, services).catch(hideReply)).answer;
}

export function openWriter(
  agent: Agent,
  control: Pick<Limits, 'signal' | 'onWait'> & Partial<Pick<Limits, 'concurrency'>>,
): { ask: AskModel; countCalls(): number } {
  const scheduler = new Scheduler({ ...LIMITS, ...control });
  const executor = new CliExecutor(agent.workspace, new BlobStore(openFolder(programPath(agent))));
  return { ask: createWriter({ executor, scheduler }), countCalls: () => scheduler.calls };
}
