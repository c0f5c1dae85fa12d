import { SingleBar } from 'cli-progress';
import type { Finished } from '../evals/evaluate.ts';
import { AGENT } from '../evals/prepare/variants.ts';
import { nameJob } from '../report/plan.ts';
import { clip, oneLine } from '../workspace/text.ts';
import { note } from './answer.ts';

export interface Progress {
  step(finished: Finished): void;
  stop(): void;
}

function bar(total: number): Progress {
  const format = '{bar} {value}/{total}  {failed} failed  {errored} errored  {duration_formatted}';
  const meter = new SingleBar({
    format,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    barsize: 30,
    clearOnComplete: true,
    linewrap: null,
  });
  const tally = { passed: 0, failed: 0, errored: 0 };
  meter.start(total, 0, tally);
  return {
    step({ job, status }) {
      if (job.cell.variant.label === AGENT) tally[status]++;
      meter.increment(tally);
    },
    stop: () => meter.stop(),
  };
}

function lines(total: number): Progress {
  let done = 0;
  return {
    step: ({ job, status, error }) =>
      note(
        clip(
          oneLine(
            `[${++done}/${total}] ${nameJob(job)}: ${job.cell.testCase.kind === 'trigger' && !error ? 'done' : status}${error ? `: ${error}` : ''}`,
          ),
          300,
        ),
      ),
    stop: () => undefined,
  };
}

export function showProgress(total: number): Progress {
  return process.stderr.isTTY && total > 0 ? bar(total) : lines(total);
}
