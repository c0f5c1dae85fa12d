import pLimit from 'p-limit';
import { errorMessage } from '../workspace/failure.ts';
import { type Caller, TrialError } from './caller.ts';
import { runCommands } from './commands.ts';
import { type Grade, gradeOf } from './grade.ts';
import { DEFAULT_JUDGE, judge } from './judge.ts';
import type { Job } from './plan.ts';
import { saveTrial, type Trial } from './store.ts';
import { caseTree, runKey, type Subject } from './subject.ts';
import { runTrial, type Script } from './trial.ts';
import { triggerScript } from './triggers.ts';

export interface Finished {
  job: Job;
  status: Grade['status'] | 'done';
  error?: string;
}

export interface Workers {
  caller: Caller;
  concurrency: number;
  judgeModel?: string;
  onFinished(finished: Finished): void;
}

async function play(subject: Subject, script: () => Script, caller: Caller): Promise<Trial> {
  const trial = await caller.persist(() => runTrial(subject, script(), caller));
  saveTrial(subject.agent, trial);
  return trial;
}

async function perform(subject: Subject, job: Job, { caller, judgeModel = DEFAULT_JUDGE }: Workers): Promise<Finished> {
  if (job.kind === 'trigger') {
    await play(subject, () => triggerScript(subject, job.trigger), caller);
    return { job, status: 'done' };
  }
  const { arm, testCase } = job;
  const script = (): Script => ({
    key: runKey(subject, arm, testCase),
    tree: { ...caseTree(subject, testCase), ...subject.arms[arm].files },
    turn: subject.arms[arm].turn,
    prompts: testCase.turns.map((turn) => turn.prompt),
  });
  const played = { subject, arm, testCase, trial: job.trial ?? (await play(subject, script, caller)) };
  await runCommands(played, caller);
  if (job.needsJudge) await caller.persist(() => judge(played, judgeModel, caller));
  return { job, status: gradeOf(played).status };
}

/**
 * Does the jobs, storing each result as it comes. Twice as many are under way as there are slots for model calls,
 * so that a CLI has already started up when a slot frees.
 */
export async function work(subject: Subject, jobs: Job[], workers: Workers): Promise<Finished[]> {
  const { caller } = workers;
  const finished: Finished[] = [];
  const crashes: unknown[] = [];
  await pLimit(workers.concurrency * 2).map(jobs, async (job) => {
    if (caller.stopped) return;
    try {
      finished.push(await perform(subject, job, workers));
    } catch (error) {
      if (!(error instanceof TrialError)) {
        crashes.push(error);
        return caller.stop(errorMessage(error));
      }
      if (error.fault.cause === 'cancelled') return;
      finished.push({ job, status: 'errored', error: error.message });
    }
    workers.onFinished(finished.at(-1) as Finished);
  });
  if (crashes.length > 0) throw crashes[0];
  return finished;
}
