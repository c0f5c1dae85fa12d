// Whether a case's `run` checks tell finished work from none. This calls no model.
import { createPathMatcher } from '../../checks/paths.ts';
import { toSetupSpec } from '../run/setup.ts';
import { type Changes, mergeLayers } from '../tree.ts';
import type { Case } from '../types.ts';
import { gradeExit } from './command.ts';
import type { Services } from './grader.ts';

export type Proof =
  | { status: 'proved' }
  /** `passes-idle`: no check fails on the starting files. `unsolved`: one fails with the solution. */
  | { status: 'passes-idle' }
  | { status: 'unsolved' | 'no-result'; command: string; reason: string };

export async function proveCase(
  testCase: Case,
  { executor }: Pick<Services, 'executor' | 'blobs'>,
  signal: AbortSignal,
  network?: string[],
): Promise<Proof> {
  const { start, solution = {}, hidden, commandTimeout: timeoutSeconds } = testCase;
  const commands = testCase.checks.flatMap(({ kind, gate, args }) => (kind === 'run' && !gate ? (args[0] ?? []) : []));
  const isHidden = (hidden?.globs ?? []).map(createPathMatcher);
  const tests = Object.fromEntries(Object.entries(solution).filter(([path]) => isHidden.some((test) => test(path))));
  const run = async (command: string, changes: Changes): Promise<ReturnType<typeof gradeExit>> => {
    const tree = mergeLayers([start.fixture, start.files, changes, hidden?.files ?? {}]);
    const spec = { command, tree, repository: start.repository, setup: toSetupSpec(testCase), network, timeoutSeconds };
    return gradeExit(command, await executor.runCommand({ ...spec, trial: { reply: '', calls: [] } }, signal));
  };
  for (const command of commands) {
    const { status, reason = '' } = await run(command, solution);
    if (status !== 'passed') return { status: status === 'failed' ? 'unsolved' : 'no-result', command, reason };
  }
  for (const command of commands) if ((await run(command, tests)).status === 'failed') return { status: 'proved' };
  return { status: 'passes-idle' };
}
