import { SingleBar } from 'cli-progress';
import type { EvaluationParams, FinishedStep } from '../public/workspace.ts';
import { clip, oneLine } from '../workspace/text.ts';
import { note, noteOnce } from './answer.ts';

const MOST_LINES = 60;

interface Meter {
  step(step: FinishedStep): void;
  tell(line: string): void;
  stop(): void;
}

function showBar(total: number): Meter {
  const format = '{bar} {value}/{total}  {failed} failed  {errored} errored  {duration_formatted}';
  const bar = new SingleBar({
    format,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    barsize: 30,
    clearOnComplete: true,
    linewrap: null,
  });
  const tally = { passed: 0, failed: 0, errored: 0, done: 0 };
  bar.start(total, 0, tally);
  return {
    step({ status, isTallied }) {
      if (isTallied) tally[status]++;
      bar.increment(tally);
    },
    tell(line) {
      // The bar draws itself again on the next line.
      process.stderr.cursorTo(0);
      process.stderr.clearLine(0);
      note(line);
    },
    stop: () => bar.stop(),
  };
}

/** A long run would bury its result, so there only errors and every tenth of the way get a line. */
function showLines(total: number): Meter {
  const every = total > MOST_LINES ? Math.ceil(total / 10) : 1;
  let done = 0;
  return {
    step({ label, status, error }) {
      const isDue = ++done % every === 0 || done === total || status === 'errored';
      if (isDue) note(clip(oneLine(`[${done}/${total}] ${label}: ${status}${error ? `: ${error}` : ''}`), 300));
    },
    tell: note,
    stop: () => undefined,
  };
}

/** Shows each round of `work` as a bar on a terminal, and as plain lines elsewhere. */
export async function withProgress<T>(
  work: (callbacks: Pick<EvaluationParams, 'onStart' | 'onStep' | 'onNotice' | 'onWait'>) => Promise<T>,
): Promise<T> {
  let meter: Meter | undefined;
  const onStart = (total: number): void => {
    meter?.stop();
    meter = process.stderr.isTTY ? showBar(total) : showLines(total);
  };
  try {
    const onWait = (line: string): void => (meter?.tell ?? note)(line);
    return await work({ onStart, onNotice: noteOnce, onWait, onStep: (step) => meter?.step(step) });
  } finally {
    meter?.stop();
  }
}
