import pLimit from 'p-limit';
import type { Usage } from '../backends/backend.ts';
import type { ProcessPool } from '../backends/pool.ts';
import type { CallControl } from '../backends/scheduler.ts';
import { Scheduler, TrialError } from '../backends/scheduler.ts';
import type { Outcome } from '../backends/transcript.ts';
import type { RunOptions } from '../evals/progress.ts';
import { fillText, findPlaceholders } from '../formats/placeholders.ts';
import { findColumn, type Table } from '../formats/table.ts';
import { checkCall } from '../runner/call.ts';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { hashValue } from '../workspace/hash.ts';
import type { BatchJournal } from './journal.ts';
import { formatOutput, type OutputRow, type RowStatus } from './output.ts';
import { findSources } from './sources.ts';
import { type AgentVersion, hashPermissions } from './version.ts';

const CHANGED = "The agent's instructions, docs, skills or settings changed during the run.";
const SOURCE_CHANGED = 'A file that the agent read for this row changed during the run.';

export interface Batch {
  table: Table;
  template: string;
  /** Stored answers count only for the same one. */
  version: AgentVersion;
  cwd: string;
  /** Whether the output says which rows need a person. */
  flagsTasks?: boolean;
  /** Told how many rows need an answer. */
  openPool?(rows: number, signal: AbortSignal): Promise<ProcessPool | undefined>;
  ask(
    prompt: string,
    control: CallControl,
    pool?: ProcessPool,
  ): Promise<Pick<Outcome, 'reply' | 'calls' | 'fault' | 'usage'> & { needsPerson?: boolean }>;
}

export interface BatchResult {
  rows: number;
  answered: number;
  failed: number;
  notRun: number;
  /** The rows without an answer are among them. */
  needsPerson?: number;
  calls: number;
  usage: Usage;
  stopped?: string;
  /** Where the rows are, when the output was left as it was. */
  partial?: string;
}

export function checkTemplate(template: string, { columns }: Table): void {
  const names = findPlaceholders(template);
  const unknown = names.find((name) => !findColumn(columns, name));
  if (names.length > 0 && !unknown) return;
  const found = unknown
    ? `The table has no column "${unknown}".`
    : 'The prompt names no column, so every row would get the same one.';
  throw new Failure(
    'usage',
    `${found} In --prompt, write one of: ${columns.map((column) => `{{${column}}}`).join(', ')}.`,
  );
}

/** Answers every row that has no stored answer, and writes all the rows in their order, also when it stops early. */
export async function runBatch(
  { table, template, version, cwd, flagsTasks, openPool, ask }: Batch,
  journal: BatchJournal,
  options: RunOptions,
): Promise<BatchResult> {
  const scheduler = new Scheduler(options);
  const rows = table.rows.map(({ line, row }) => ({ line, row, prompt: fillText(template, row), key: '', error: '' }));
  const repeats = new Map<string, number>();
  for (const entry of rows) {
    // By content and not by position, so that rows may be added or sorted between two runs.
    const content = hashValue([version.identity, entry.prompt]).slice(0, 24);
    repeats.set(content, (repeats.get(content) ?? 0) + 1);
    entry.key = `${content}-${repeats.get(content)}`;
  }

  const answer = (key: string, prompt: string): Promise<void> =>
    scheduler.withRetry(async () => {
      const control = scheduler.admitCall();
      const { reply, calls, fault, needsPerson, startedAt } = await control.slot(async () => {
        const startedAt = Date.now();
        const outcome = await ask(prompt, control, pool);
        control.onUsage(outcome.usage);
        return { ...outcome, startedAt };
      });
      const { read, wrote } = findSources(calls, cwd, startedAt);
      journal.saveWork(wrote);
      if (fault) throw new TrialError(fault);
      if (!reply.trim()) throw new Error('The agent gave an empty reply.');
      if (!version.isUnchanged()) {
        scheduler.stop({ cause: 'cancelled', message: CHANGED });
        throw new Error(CHANGED);
      }
      const permissions = calls.some(({ denied }) => denied) ? hashPermissions(cwd) : {};
      journal.saveAnswer({ key, answer: reply, needsPerson, read: { ...read, ...permissions } });
    });

  const keys = rows.map(({ key }) => key);
  const stored = journal.findAnswers(keys);
  const open = rows.filter((_, index) => stored[index] === undefined);
  const finished = new Set(keys.filter((_, index) => stored[index] !== undefined));
  if (open.length > 0) options.onStart?.(open.length);
  const pool = await openPool?.(open.length, scheduler.signal);
  await pLimit(options.concurrency)
    .map(open, async (entry) => {
      if (scheduler.stopped) return;
      try {
        checkCall({ prompt: entry.prompt });
        await answer(entry.key, entry.prompt);
        finished.add(entry.key);
      } catch (error) {
        if (error instanceof TrialError && error.fault.cause === 'cancelled') return;
        entry.error = errorMessage(error);
      }
      options.onStep?.({
        label: `line ${entry.line}`,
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
  const partial = journal.writeOutput(
    formatOutput(table.columns, output, flagsTasks),
    tally('answered') === rows.length,
  );
  const { calls, usage, stopped } = scheduler;
  return {
    rows: rows.length,
    answered: tally('answered'),
    failed: tally('failed'),
    notRun: tally('not run'),
    ...(flagsTasks && { needsPerson: output.filter(({ isUnattended }) => !isUnattended).length }),
    calls,
    usage,
    stopped: stopped?.message,
    partial,
  };
}
