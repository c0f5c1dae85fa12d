import pLimit from 'p-limit';
import type { Usage } from '../backends/backend.ts';
import type { ProcessPool } from '../backends/pool.ts';
import type { CallControl } from '../backends/scheduler.ts';
import { Scheduler, TrialError } from '../backends/scheduler.ts';
import type { Outcome } from '../backends/transcript.ts';
import type { RunOptions } from '../evals/progress.ts';
import type { Table } from '../formats/table.ts';
import { checkCall } from '../runner/call.ts';
import { errorMessage } from '../workspace/failure.ts';
import type { Host } from '../workspace/hosts.ts';
import type { Inbox } from './inbox.ts';
import type { BatchJournal } from './journal.ts';
import { formatOutput, losesAnswers, type OutputRow, type RowStatus } from './output.ts';
import { listRequests, prepareRequest, quotesOtherName, type RowRequest, withOwnFolder } from './requests.ts';
import { findSources, type Sources } from './sources.ts';
import { type AgentVersion, hashPermissions } from './version.ts';

const CHANGED = "The agent's instructions, docs, skills or settings changed during the run.";
const SOURCE_CHANGED = 'A file that the agent read for this row changed during the run.';

type RowOutcome = Pick<Outcome, 'reply' | 'calls' | 'fault' | 'usage'> & { needsPerson?: boolean };

export interface Batch {
  table: Table;
  template: string;
  /** The rows' files, where they have any. */
  inbox?: Inbox;
  /** The CLI, where it is known which files that can read. */
  host?: Host;
  /** Stored answers count only for the same one. */
  version: AgentVersion;
  cwd: string;
  /** Whether the output says which rows need a person. */
  flagsTasks?: boolean;
  /** Told how many rows need an answer. */
  openPool?(rows: number, signal: AbortSignal): Promise<ProcessPool | undefined>;
  ask(prompt: string, cwd: string, control: CallControl, pool?: ProcessPool): Promise<RowOutcome>;
}

export interface BatchResult {
  rows: number;
  answered: number;
  failed: number;
  notRun: number;
  /** The rows without an answer are among them. */
  needsPerson?: number;
  /** Rows whose call, in this run or an earlier one, wrote files in a folder of its own, which is not kept. */
  discarded?: number;
  calls: number;
  usage: Usage;
  stopped?: string;
  /** Where the rows are, when the output was left as it was. */
  partial?: string;
}

/** Answers every row that has no stored answer, and writes all the rows in their order, also when it stops early. */
export async function runBatch(
  { table, template, inbox, host, version, cwd, flagsTasks, openPool, ask }: Batch,
  journal: BatchJournal,
  options: RunOptions,
): Promise<BatchResult> {
  const scheduler = new Scheduler(options);
  const rows = listRequests(table, template, version.identity, inbox);
  const discarded = new Set<string>();

  const answer = (request: RowRequest): Promise<void> =>
    scheduler.withRetry(async () => {
      const { prompt, placed } = prepareRequest(request, template, inbox, host);
      checkCall({ prompt });
      const control = scheduler.admitCall();
      const askIn = async (folder: string): Promise<RowOutcome & Sources> => {
        const startedAt = Date.now();
        const outcome = await ask(prompt, folder, control, pool);
        control.onUsage(outcome.usage);
        return { ...outcome, ...findSources(outcome.calls, folder, startedAt) };
      };
      const { reply, calls, fault, needsPerson, read, wrote } = await control.slot(() =>
        placed ? withOwnFolder(placed, askIn, () => discarded.add(request.key)) : askIn(cwd),
      );
      journal.saveWork(wrote);
      if (fault) throw new TrialError(fault);
      if (!reply.trim()) throw new Error('The agent gave an empty reply.');
      if (!version.isUnchanged()) {
        scheduler.stop({ cause: 'cancelled', message: CHANGED });
        throw new Error(CHANGED);
      }
      const permissions = calls.some(({ denied }) => denied) ? hashPermissions(cwd) : {};
      journal.saveAnswer({
        key: request.key,
        answer: reply,
        needsPerson,
        discarded: discarded.has(request.key) || undefined,
        fileName: request.file?.name,
        read: { ...read, ...permissions },
      });
    });

  const keys = rows.map(({ key }) => key);
  const stored = journal.findAnswers(keys).map((text, index) => {
    const { key, file } = rows[index] as RowRequest;
    return text && quotesOtherName(text, journal.findFileName(key), file?.name) ? undefined : text;
  });
  const open = rows.filter((_, index) => stored[index] === undefined);
  const finished = new Set(keys.filter((_, index) => stored[index] !== undefined));
  for (const key of finished) if (journal.wasDiscarded(key)) discarded.add(key);
  if (open.length > 0) options.onStart?.(open.length);
  const pool = await openPool?.(open.length, scheduler.signal);
  await pLimit(options.concurrency)
    .map(open, async (entry) => {
      if (scheduler.stopped) return;
      try {
        if (entry.error) throw new Error(entry.error);
        await answer(entry);
        finished.add(entry.key);
      } catch (error) {
        if (error instanceof TrialError && error.fault.cause === 'cancelled') return;
        entry.error = errorMessage(error);
      }
      options.onStep?.({
        label: entry.label,
        status: entry.error ? 'errored' : 'done',
        error: entry.error,
        isTallied: true,
      });
    })
    .finally(() => pool?.close());

  const answers = journal.findAnswers(keys);
  const output = rows.map(({ row, key, error }, index): OutputRow => {
    if (!finished.has(key)) return { row, status: error ? 'failed' : 'not run', error };
    const text = answers[index];
    if (!text) return { row, status: 'failed', error: SOURCE_CHANGED };
    return { row, answer: text, status: 'answered', error, isUnattended: !journal.needsPerson(key) };
  });
  const tally = (status: RowStatus): number => output.filter((entry) => entry.status === status).length;
  const isPartial = tally('answered') < rows.length && (await losesAnswers(journal.out, table.columns, output));
  const partial = journal.writeOutput(await formatOutput(journal.out, table.columns, output, flagsTasks), isPartial);
  const { calls, usage, stopped } = scheduler;
  return {
    rows: rows.length,
    answered: tally('answered'),
    failed: tally('failed'),
    notRun: tally('not run'),
    ...(flagsTasks && { needsPerson: output.filter(({ isUnattended }) => !isUnattended).length }),
    ...(discarded.size > 0 && { discarded: discarded.size }),
    calls,
    usage,
    stopped: stopped?.message,
    partial,
  };
}
