import { resolve } from 'node:path';
import type { Permission } from '../../backends/backend.ts';
import { describeBilling } from '../../backends/billing.ts';
import type { Outcome } from '../../backends/transcript.ts';
import { type Batch, checkTemplate, runBatch } from '../../batch/batch.ts';
import { BatchJournal, journalPath } from '../../batch/journal.ts';
import { openPool } from '../../batch/pool.ts';
import { readVersion } from '../../batch/version.ts';
import { readTable } from '../../dataset/tables/read.ts';
import { requireValid } from '../../formats/finding.ts';
import { findPlaceholders } from '../../formats/placeholders.ts';
import { describeBatch } from '../../report/batch.ts';
import { findRunnable } from '../../runner/entries.ts';
import { flagsTasks } from '../../runner/person.ts';
import { configureRun, type Overrides } from '../../runner/run-config.ts';
import { createRunner } from '../../runner/runner.ts';
import { connectServers } from '../../runner/servers.ts';
import { readRunSettings } from '../../runner/settings.ts';
import { Failure } from '../../workspace/failure.ts';
import { withLock } from '../../workspace/lock.ts';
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
  permission?: Permission;
  timeout?: number;
}

export async function runEach(name: string, options: EachOptions): Promise<Answer> {
  const settings = readRunSettings(options);
  const cwd = resolve(options.cwd);
  const entry = findRunnable(name, settings, cwd);
  const { each, prompt: template, maxCost, concurrency = settings.concurrency } = options;
  if (!template || !options.out?.toLowerCase().endsWith('.csv'))
    throw new Failure(
      'usage',
      "--each needs a prompt and a CSV file to write, as in --prompt '{{Message}}' --out answers.csv.",
    );
  const out = resolve(options.out);
  const table = requireValid(await readTable(resolve(each), findPlaceholders(template)[0]));
  checkTemplate(template, table);

  // Every row gets the agent as it is now, whatever is edited meanwhile.
  const agent = connectServers(await entry.load(), cwd);
  const config = configureRun(agent, settings, options);
  const { backend, turn, warnings } = config;
  for (const warning of warnings) note(`Warning: ${warning}`);
  const runner = createRunner({ ...settings, concurrency }, options);
  const ask: Batch['ask'] = async (prompt, { signal, retries }, pool) => {
    let outcome: Outcome | undefined;
    const reply = await runner(
      { ...entry, load: async () => agent },
      { prompt, cwd, retries, pool, onOutcome: (last) => (outcome = last) },
      signal,
    );
    return { ...(outcome as Outcome), needsPerson: reply.needs_person };
  };
  const version = await readVersion(config, entry.read().text, cwd, agent.lookup);
  const batch: Batch = {
    table,
    template,
    ask,
    cwd,
    openPool: (rows, signal) => openPool(config, rows, signal),
    version,
    flagsTasks: flagsTasks(agent),
  };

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
  const finished = await withLock(`${journalPath(out)}.lock`, work, { signal: limits.signal });
  const { usage, ...result } = finished;
  const known = backend.reportsCost && backend.usesDefaultEndpoint(process.env);
  return {
    exit: result.answered < result.rows ? 'unfinished' : 'fine',
    json: { agent: entry.name, out, ...result, cost: { known, spent: usage } },
    text: describeBatch(finished, options.out, known),
  };
}
