import pLimit from 'p-limit';
import type { Usage } from '../backends/backend.ts';
import type { CallControl } from '../backends/scheduler.ts';
import { Scheduler, TrialError } from '../backends/scheduler.ts';
import type { Outcome } from '../backends/transcript.ts';
import type { RunOptions } from '../evals/progress.ts';
import { formatCsv } from '../formats/csv.ts';
import { fillText, findPlaceholders } from '../formats/placeholders.ts';
import { findColumn, type Table } from '../formats/table.ts';
import { checkCall } from '../runner/call.ts';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { hashValue } from '../workspace/hash.ts';
import type { BatchJournal } from './journal.ts';

export interface Batch {
  table: Table;
  template: string;
  /** Names the agent and how it is run. Stored answers count only for the same one. */
  identity: string;
  ask(prompt: string, control: CallControl): Promise<Pick<Outcome, 'reply' | 'fault' | 'usage'>>;
}

export interface BatchResult {
  rows: number;
  answered: number;
  failed: number;
  notRun: number;
  calls: number;
  usage: Usage;
  stopped?: string;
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

/** `answer`, unless the table has such a column already. */
function nameNewColumn(columns: string[], name: string): string {
  return findColumn(columns, name) ? nameNewColumn(columns, `agent_${name}`) : name;
}

/** Answers every row that has no stored answer, and writes all the rows in their order, also when it stops early. */
export async function runBatch(
  { table, template, identity, ask }: Batch,
  journal: BatchJournal,
  options: RunOptions,
): Promise<BatchResult> {
  const scheduler = new Scheduler(options);
  const rows = table.rows.map(({ line, row }) => ({ line, row, prompt: fillText(template, row), key: '', error: '' }));
  const repeats = new Map<string, number>();
  for (const entry of rows) {
    // By content and not by position, so that rows may be added or sorted between two runs.
    const content = hashValue([identity, entry.prompt]).slice(0, 24);
    repeats.set(content, (repeats.get(content) ?? 0) + 1);
    entry.key = `${content}-${repeats.get(content)}`;
  }

  const answer = (prompt: string): Promise<string> =>
    scheduler.withRetry(async () => {
      const control = scheduler.admitCall();
      const { reply, fault } = await control.slot(async () => {
        const outcome = await ask(prompt, control);
        control.onUsage(outcome.usage);
        return outcome;
      });
      if (fault) throw new TrialError(fault);
      return reply;
    });

  const open = rows.filter(({ key }) => !journal.answers.has(key));
  if (open.length > 0) options.onStart?.(open.length);
  await pLimit(options.concurrency).map(open, async (entry) => {
    if (scheduler.stopped) return;
    try {
      checkCall({ prompt: entry.prompt });
      journal.saveAnswer(entry.key, await answer(entry.prompt));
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
  });

  const statuses = rows.map(({ key, error }) => (journal.answers.has(key) ? 'answered' : error ? 'failed' : 'not run'));
  const added = ['answer', 'status', 'error'].map((name) => nameNewColumn(table.columns, name));
  const output = rows.map(({ row, key, error }, index) => {
    const cells = [journal.answers.get(key), statuses[index], error];
    return { ...row, ...Object.fromEntries(added.map((column, at) => [column, cells[at] ?? ''])) };
  });
  journal.writeOutput(formatCsv([...table.columns, ...added], output));
  const tally = (status: string): number => statuses.filter((other) => other === status).length;
  const { calls, usage, stopped } = scheduler;
  return {
    rows: rows.length,
    answered: tally('answered'),
    failed: tally('failed'),
    notRun: tally('not run'),
    calls,
    usage,
    stopped: stopped?.message,
  };
}
