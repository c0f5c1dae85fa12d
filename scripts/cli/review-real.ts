// `review --real`: what the records show comes first, and the marking follows.
import { openRealUse } from '../index.ts';
import { dollars } from '../report/figures.ts';
import { describeRealReport } from '../report/real-use.ts';
import type { RealOptions } from '../review/real.ts';
import type { ReviewQueue } from '../review/types.ts';
import { Failure } from '../workspace/failure.ts';
import { DEFAULTS } from '../workspace/options.ts';
import { count } from '../workspace/text.ts';
import { type Answer, note } from './answer.ts';

export interface RealFlags {
  since?: string;
  judge?: boolean;
  judgeModel?: string;
  maxCost?: number;
  page?: boolean;
  export?: string;
  import?: string;
}

const HOURS: Record<string, number> = { h: 1, d: 24, w: 7 * 24 };

function parseSince(age: string): number {
  const [, amount, unit = ''] = /^(\d{1,5})([hdw])$/.exec(age) ?? [];
  const hours = Number(amount) * (HOURS[unit] ?? 0);
  if (hours > 0) return Date.now() - hours * 60 * 60 * 1000;
  throw new Failure('usage', `--since cannot be "${age}". Give a number of hours, days or weeks: 12h, 14d or 4w.`);
}

function planJudge({ maxCost = DEFAULTS.maxCost, judgeModel }: RealFlags): RealOptions['judge'] {
  const { concurrency, timeout } = DEFAULTS;
  return {
    // Each answer is saved as it comes, so Ctrl-C may simply end the command.
    limits: { concurrency, timeout, maxCost, signal: new AbortController().signal, onWait: note },
    model: judgeModel,
    onPlan: (calls) =>
      note(
        calls > 0
          ? `Sending ${count(calls, 'run')} to the judge, one call each, with obvious secrets masked. No call starts once ${dollars(maxCost)} is spent.`
          : 'No gate has a `judge:` check that is still to be asked, so nothing is sent.',
      ),
  };
}

/** `mark` hands the queue to the page or the spreadsheet. */
export async function reviewReal(
  name: string,
  flags: RealFlags,
  mark: (queue: ReviewQueue) => Promise<Answer>,
): Promise<Answer> {
  const since = flags.since === undefined ? undefined : parseSince(flags.since);
  const { queue, report } = await openRealUse(name, { since, judge: flags.judge ? planJudge(flags) : undefined });
  const summary = await queue.summarise();
  const hasPage = flags.page !== false && summary.total > 0 && flags.export === undefined && flags.import === undefined;
  if (hasPage) note(describeRealReport(name, report()));
  const isMarking = hasPage || flags.import !== undefined || (flags.export !== undefined && summary.total > 0);
  const marked = isMarking ? await mark(queue) : { json: { name, kind: queue.kind, ...summary }, text: '' };
  const real = report();
  return {
    exit: real.judging?.errors.length ? 'unfinished' : marked.exit,
    json: { ...marked.json, real },
    text: [describeRealReport(name, real), marked.text].filter(Boolean).join('\n\n'),
  };
}
