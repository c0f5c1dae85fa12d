import { resolve } from 'node:path';
import { describeBilling } from '../../backends/billing.ts';
import type { Outcome } from '../../backends/transcript.ts';
import { type Batch, checkTemplate, runBatch } from '../../batch/batch.ts';
import { BatchJournal, journalPath } from '../../batch/journal.ts';
import { readTable } from '../../dataset/tables/read.ts';
import { describeCost } from '../../evals/results/wording.ts';
import { requireValid } from '../../formats/finding.ts';
import { findPlaceholders } from '../../formats/placeholders.ts';
import type { CatalogEntry } from '../../runner/catalog.ts';
import { configureRun, type Overrides } from '../../runner/run-config.ts';
import { createRunner } from '../../runner/runner.ts';
import { connectServers } from '../../runner/servers.ts';
import type { Settings } from '../../runner/settings.ts';
import { Failure } from '../../workspace/failure.ts';
import { hashValue } from '../../workspace/hash.ts';
import { withLock } from '../../workspace/lock.ts';
import { count } from '../../workspace/text.ts';
import { type Answer, note } from '../answer.ts';
import { withProgress } from '../progress.ts';
import { interruption } from '../signals.ts';

export interface EachOptions extends Overrides {
  cwd: string;
  each: string;
  prompt?: string;
  out?: string;
  concurrency?: number;
  maxCost: number;
}

export async function runEach(entry: CatalogEntry, settings: Settings, options: EachOptions): Promise<Answer> {
  const { each, prompt: template, maxCost, concurrency = settings.concurrency } = options;
  if (!template || !options.out?.toLowerCase().endsWith('.csv'))
    throw new Failure(
      'usage',
      "--each needs a prompt and a CSV file to write, as in --prompt '{{Message}}' --out answers.csv.",
    );
  const [out, cwd] = [resolve(options.out), resolve(options.cwd)];
  const table = requireValid(await readTable(resolve(each), findPlaceholders(template)[0]));
  checkTemplate(template, table);

  // Every row gets the agent as it is now, whatever is edited meanwhile.
  const agent = connectServers(await entry.load(), cwd);
  const { backend, turn, warnings } = configureRun(agent, settings, options);
  for (const warning of warnings) note(`Warning: ${warning}`);
  const runner = createRunner({ ...settings, concurrency }, options);
  const ask: Batch['ask'] = async (prompt, { signal, retries }) => {
    let outcome: Outcome | undefined;
    await runner(
      { ...entry, load: async () => agent },
      { prompt, cwd, retries, onOutcome: (last) => (outcome = last) },
      signal,
    );
    return outcome as Outcome;
  };
  const batch = { table, template, ask, identity: hashValue([backend.name, turn, entry.read().text, cwd]) };

  const limits = { concurrency, maxCost, timeout: settings.timeoutMs / 1000, signal: interruption() };
  const work = (): ReturnType<typeof runBatch> => {
    const journal = new BatchJournal(out);
    journal.refuseForeignOutput();
    return withProgress((progress) => {
      const onStart = (rows: number): void => {
        for (const line of describeBilling(backend.name, turn.model, { cwd, settings: turn.settings })) note(line);
        progress.onStart?.(rows);
      };
      return runBatch(batch, journal, { ...limits, ...progress, onStart });
    });
  };
  const { usage, ...result } = await withLock(`${journalPath(out)}.lock`, work, { signal: limits.signal });
  const { rows, answered, failed, notRun, calls, stopped } = result;
  const known = backend.reportsCost && backend.usesDefaultEndpoint(process.env);
  const lines = [
    `Answered ${answered} of ${count(rows, 'row')}, in ${options.out}.`,
    ...(answered < rows
      ? [
          `${failed} failed and ${notRun} did not run. ${stopped ? `${stopped} ` : ''}The same command retries only those rows.`,
        ]
      : []),
    `Cost: ${known ? '' : 'unknown. '}${describeCost(usage, known)} in ${count(calls, 'call')}`,
  ];
  return {
    exit: answered < rows ? 'unfinished' : 'fine',
    json: { agent: entry.name, out, ...result, cost: { known, spent: usage } },
    text: lines.join('\n'),
  };
}
