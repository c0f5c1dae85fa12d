import { limitsCalls } from '../../checks/decide.ts';
import { isScriptError } from '../policy/errors.ts';
import { COMMAND_VERSION, findDecidingGrade } from '../policy/grades.ts';
import { findStartCheck, isStartCheckDue, listOwnCommands } from '../policy/start-check.ts';
import { layVariantFiles } from '../skipped.ts';
import { findLastTurn, hasFinished, listCoveredCalls } from '../turns.ts';
import type { CaseCheck, Grade, TrialContext, TrialTurn } from '../types.ts';
import { doubtFailure, doubtPass } from './doubts.ts';
import type { Grader, Services } from './grader.ts';
import { gradeStart } from './idle.ts';
import { listUngradedChecks } from './pending.ts';
import { requireProof } from './proof.ts';
import { type CommandPlace, runCommand } from './run-command.ts';
import { leaveUnobserved, mayLackCalls } from './unseen-calls.ts';

const BY = { grader: 'command', version: COMMAND_VERSION };

function findPendingCommands(context: TrialContext): CaseCheck[] {
  return listUngradedChecks(context).filter((check) => check.kind === 'run' && hasFinished(context.trial, check));
}

/** While a program is missing, its failure on the starting files would say nothing. */
function mayTryStart(context: TrialContext): boolean {
  const couldRun = ({ id }: CaseCheck): boolean => findDecidingGrade(context, id)?.status !== 'open';
  return isStartCheckDue(context) && listOwnCommands(context.testCase).every(couldRun);
}

async function runCheck(context: TrialContext, check: CaseCheck, place: CommandPlace): Promise<Grade> {
  const { testCase, executor } = place;
  const [command = ''] = check.args;
  const turns = context.trial.turns.slice(0, findLastTurn(context.trial, check));
  const { reply } = turns.at(-1) as TrialTurn;
  const calls = listCoveredCalls(context.trial, check);
  const work = turns.map(({ changes }) => changes);
  const callsIncomplete = mayLackCalls(context, executor);
  const trial = { reply, calls, ...(callsIncomplete && { callsIncomplete }) };
  const outcome = await runCommand(command, place, work, trial);
  const grade = { trial: context.trial.id, check: check.id, by: BY, ...outcome };
  const run = { command, place, work, trial };

  if (isScriptError(grade)) {
    // If it works right now without the agent's change, that change made it hang or crash.
    const control = await runCommand(command, place, [testCase.solution ?? {}]);
    if (control.status !== 'passed') return grade;
    const reason = `\`${command}\` works without the agent's change, and with it hangs, crashes or lacks a program.`;
    return { ...grade, status: 'failed', reason, ...(await doubtFailure(run, reason)) };
  }
  if (grade.status === 'failed') return { ...grade, ...(await doubtFailure(run, grade.reason)) };
  if (grade.status !== 'passed') return grade;
  if (limitsCalls(check) && callsIncomplete) return { ...grade, ...leaveUnobserved(context, check) };
  return { ...grade, ...(await doubtPass(run)) };
}

function toPlace(context: TrialContext, { executor, blobs, scheduler: { signal } }: Services): CommandPlace {
  const { testCase, variant } = context;
  const installed = layVariantFiles(context, blobs);
  return { testCase, executor, blobs, signal, network: variant.config.network, installed };
}

export const commandGrader: Grader = {
  cost: 'command',
  hasWork: (context) => findPendingCommands(context).length > 0 || mayTryStart(context),
  async grade(context, services) {
    await requireProof(context, services);
    const place = toPlace(context, services);
    const [check] = findPendingCommands(context);
    if (check) return [await runCheck(context, check, place)];
    const start = findStartCheck(context.testCase);
    if (!start) return [];
    const outcome = context.testCase.solution
      ? { status: 'passed' as const }
      : await gradeStart(context, place, services);
    return [{ trial: context.trial.id, check: start.id, by: BY, ...outcome }];
  },
};
