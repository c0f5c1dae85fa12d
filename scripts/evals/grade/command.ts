import type { Exit } from '../../backends/process.ts';
import { TrialError } from '../../backends/scheduler.ts';
import { limitsCalls } from '../../checks/decide.ts';
import { COMMAND_VERSION, hasFinishedTurn } from '../policy/grades.ts';
import { toSetupSpec } from '../run/setup.ts';
import { layVariantFiles } from '../skipped.ts';
import { mergeLayers } from '../tree.ts';
import type { CaseCheck, Grade, GradeError, TrialContext, TrialTurn } from '../types.ts';
import type { Grader, Services } from './grader.ts';
import { endsIdlePass, IDLE_PASS } from './idle.ts';
import { listUngradedChecks } from './pending.ts';
import { listLayers } from './turn-state.ts';
import { leaveUnobserved, mayLackCalls } from './unseen-calls.ts';

const KEPT_OUTPUT_CHARS = 2000;
const NOT_FOUND = /^(?:\S*\/)?(?:ba|da)?sh: (?:(?:line )?\d+: )?(.+?): (?:command )?not found$/m;
const MISSING_IN_FOLDER = /: [^/:\s][^:\n]*?\/[^:\n]*: (not found|No such file or directory)$/m;

function findPendingCommands(context: TrialContext): CaseCheck[] {
  return listUngradedChecks(context).filter(({ kind, turn }) => kind === 'run' && hasFinishedTurn(context.trial, turn));
}

/**
 * A program that is not installed says nothing of the agent, whether the command then fails or, as `! mylinter .`
 * does, succeeds. A missing `./build.sh` is another matter: the agent may have had to write it.
 */
export function gradeExit(
  command: string,
  { code, stdout, stderr, overflow }: Exit,
): Pick<Grade, 'status' | 'error' | 'reason'> {
  const leaveOpen = (error: GradeError, what: string): ReturnType<typeof gradeExit> => ({
    status: 'open',
    error,
    reason: `\`${command}\` ${what}`,
  });
  if (overflow) return leaveOpen('overflow', overflow);
  if (code === null) return leaveOpen('timeout', 'did not finish within two minutes.');
  if (stderr.startsWith('bwrap: ')) return leaveOpen('sandbox', `could not start in the sandbox: ${stderr.trim()}`);
  const [, missing] = NOT_FOUND.exec(stderr) ?? [];
  if ((missing || code === 127) && !MISSING_IN_FOLDER.test(stderr)) {
    const program = missing ?? 'a program that it calls';
    return leaveOpen('not-found', `could not run: ${program} was not found. Install it, and run again.`);
  }
  const reason = `Exit code ${code}. ${(stdout + stderr).slice(-KEPT_OUTPUT_CHARS)}`.trim();
  return { status: code === 0 ? 'passed' : 'failed', reason };
}

/** Each command gets its own copy of the folder, so it cannot disturb the agent or another check. */
async function runCheck(
  context: TrialContext,
  check: CaseCheck,
  { executor, blobs, scheduler: { signal } }: Services,
): Promise<Grade> {
  const [command = ''] = check.args;
  const { reply, calls } = context.trial.turns[check.turn - 1] as TrialTurn;
  const tree = mergeLayers([layVariantFiles(context, blobs), ...listLayers(context, check.turn)]);
  const { network } = context.variant.config;
  const { repository } = context.testCase.start;
  const setup = toSetupSpec(context.testCase);
  const timeoutSeconds = context.testCase.commandTimeout;
  const trial = { reply, calls, ...(mayLackCalls(context, executor) && { callsIncomplete: true }) };
  const exit = await executor.runCommand({ command, tree, repository, setup, network, timeoutSeconds, trial }, signal);
  if (signal.aborted) throw new TrialError({ cause: 'cancelled', message: `\`${command}\` did not finish.` });
  return {
    trial: context.trial.id,
    check: check.id,
    by: { grader: 'command', version: COMMAND_VERSION },
    ...gradeExit(command, exit),
    sandbox: exit.sandbox,
  };
}

export const commandGrader: Grader = {
  cost: 'command',
  hasWork: (context) => findPendingCommands(context).length > 0,
  async grade(context, services) {
    const [check] = findPendingCommands(context);
    if (!check) return [];
    const grade = await runCheck(context, check, services);
    if (grade.status === 'passed' && limitsCalls(check) && mayLackCalls(context, services.executor))
      return [{ ...grade, ...leaveUnobserved(context, check) }];
    const succeeds = async (idle: TrialContext, command: CaseCheck): Promise<boolean> =>
      (await runCheck(idle, command, services)).status === 'passed';
    const provesNothing = grade.status === 'passed' && (await endsIdlePass(context, check, services.blobs, succeeds));
    return [provesNothing ? { ...grade, status: 'open', error: 'passes-idle', reason: IDLE_PASS } : grade];
  },
};
