import { TrialError } from '../../backends/scheduler.ts';
import { buildCheckedTree, createFileReader } from '../hidden/checked-tree.ts';
import { toSetupSpec } from '../run/setup.ts';
import { type Changes, mergeLayers } from '../tree.ts';
import type { Case } from '../types.ts';
import { type CommandOutcome, gradeExit } from './exit.ts';
import type { Services } from './grader.ts';

/** Where a case's commands run. */
export interface CommandPlace extends Pick<Services, 'executor' | 'blobs'> {
  testCase: Case;
  signal: AbortSignal;
  network?: string[];
  /** The agent's own files, which a case with `hidden` leaves out. */
  installed?: Changes;
  /** These win over the agent's files and the protected ones alike. */
  replaced?: Changes;
}

/** Runs on the start with `work` applied. Each command gets its own copy, so it cannot disturb the agent or another check. */
export async function runCommand(
  command: string,
  { testCase, executor, blobs, signal, network, installed = {}, replaced = {} }: CommandPlace,
  work: Changes[],
  trial: object = { reply: '', calls: [] },
): Promise<CommandOutcome> {
  const { start, hidden, solution, commandTimeout: timeoutSeconds } = testCase;
  const layers = hidden ? [buildCheckedTree(testCase, work, blobs)] : [installed, start.fixture, start.files, ...work];
  const tree = mergeLayers([...layers, replaced]);
  const spec = { command, tree, repository: start.repository, setup: toSetupSpec(testCase), network, timeoutSeconds };
  const exit = await executor.runCommand({ ...spec, trial }, signal);
  if (signal.aborted) throw new TrialError({ cause: 'cancelled', message: `\`${command}\` did not finish.` });
  const readUninstalled = start.setup || solution ? undefined : createFileReader([start.fixture, start.files], blobs);
  return { ...gradeExit(command, exit, { timeoutSeconds, readUninstalled }), sandbox: exit.sandbox };
}
