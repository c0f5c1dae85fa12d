import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import type { Permission } from '../../backends/backend.ts';
import { describeBilling } from '../../backends/billing.ts';
import type { Outcome } from '../../backends/transcript.ts';
import { type Batch, runBatch } from '../../batch/batch.ts';
import { readInput } from '../../batch/input.ts';
import { BatchJournal, journalPath } from '../../batch/journal.ts';
import { openPool } from '../../batch/pool.ts';
import { readVersion } from '../../batch/version.ts';
import { hasStartingFiles, readExamWording } from '../../batch/wording.ts';
import { toolName } from '../../formats/tools.ts';
import { describeBatch } from '../../report/batch.ts';
import { findRunnable } from '../../runner/entries.ts';
import { flagsTasks } from '../../runner/person.ts';
import { configureRun, type Overrides } from '../../runner/run-config.ts';
import { createRunner } from '../../runner/runner.ts';
import { connectServers } from '../../runner/servers.ts';
import { readRunSettings } from '../../runner/settings.ts';
import { Failure } from '../../workspace/failure.ts';
import { HOSTS } from '../../workspace/hosts.ts';
import { withLock } from '../../workspace/lock.ts';
import { type Answer, note } from '../answer.ts';
import { withProgress } from '../progress.ts';
import { interruption } from '../signals.ts';

const OPENS_FILES = ['Read', 'Bash'];
const OWN_FOLDER =
  "Each call works in a temporary folder with its own file. It has the agent's docs, but not the project's files, instructions or settings, and what it writes there is not kept.";

export interface EachOptions extends Overrides {
  cwd: string;
  each: string;
  files?: string;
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
  const { each, files, maxCost, concurrency = settings.concurrency } = options;
  if (!options.out || !/\.(csv|xlsx)$/i.test(options.out))
    throw new Failure('usage', '--each needs a CSV or XLSX file to write, as in --out answers.xlsx.');
  const out = resolve(options.out);
  const found = findRunnable(name, settings, cwd);
  const { table, template, inbox } = await readInput({
    each: resolve(each),
    files: files && resolve(files),
    out,
    prompt: options.prompt,
    exam: readExamWording(settings.workspace, found.file),
    hasStartingFiles: hasStartingFiles(settings.workspace, found.file),
    warn: (message) => note(`Warning: ${message}`),
    canReadFiles: async () =>
      (await found.load()).turn.tools?.some((tool) => OPENS_FILES.includes(toolName(tool))) ?? true,
  });
  // A call with a file works in a temporary folder, where the project's settings do not apply.
  const hasOwnFolder = inbox?.givesText === false;
  const workFolder = hasOwnFolder ? tmpdir() : cwd;
  if (hasOwnFolder) note(OWN_FOLDER);
  const entry = findRunnable(name, settings, cwd, workFolder);

  // Every row gets the agent as it is now, whatever is edited meanwhile.
  const agent = connectServers(await entry.load(), cwd, workFolder);
  const config = configureRun(agent, settings, options);
  const { backend, turn, warnings } = config;
  for (const warning of warnings) note(`Warning: ${warning}`);
  const runner = createRunner({ ...settings, concurrency }, options);
  const ask: Batch['ask'] = async (prompt, folder, { signal, retries }, pool) => {
    let outcome: Outcome | undefined;
    const reply = await runner(
      { ...entry, load: async () => agent },
      { prompt, cwd: folder, retries, pool, onOutcome: (last) => (outcome = last) },
      signal,
    );
    return { ...(outcome as Outcome), needsPerson: reply.needs_person };
  };
  const version = await readVersion(config, entry.read().text, workFolder, agent.lookup);
  const batch: Batch = {
    table,
    template,
    inbox,
    host: HOSTS.find((host) => host === backend.command || host === backend.name),
    ask,
    cwd: workFolder,
    // A shared process keeps its folder from row to row.
    openPool: hasOwnFolder ? undefined : (rows, signal) => openPool(config, rows, signal),
    version,
    flagsTasks: flagsTasks(agent),
  };

  const limits = { concurrency, maxCost, timeout: settings.timeoutMs / 1000, signal: interruption() };
  const work = (): ReturnType<typeof runBatch> => {
    const journal = new BatchJournal(out);
    journal.refuseForeignOutput();
    return withProgress((progress) => {
      const onStart = (rows: number): void => {
        for (const line of describeBilling(backend.name, turn.model, { cwd: workFolder, settings: turn.settings }))
          note(line);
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
