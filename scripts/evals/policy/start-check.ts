// Every trial of a case with `run` checks has one more check: that the case tells finished work from none.

import { hashValue } from '../../workspace/hash.ts';
import { hasFinished } from '../turns.ts';
import type { Case, CaseCheck, Grade, TrialContext } from '../types.ts';
import { COMMAND_VERSION } from './grades.ts';

const checks = new WeakMap<Case, Pick<CaseCheck, 'id' | 'text' | 'turn'>>();

/** A gate applies to every case alike, so it may well hold at the start. */
export function listOwnCommands({ checks: all }: Case): CaseCheck[] {
  return all.filter(({ kind, gate }) => kind === 'run' && !gate);
}

/** Its id comes from all the case's checks, since removing any one of them can change its result. */
export function findStartCheck(testCase: Case): Pick<CaseCheck, 'id' | 'text' | 'turn'> | undefined {
  if (!testCase.solution && listOwnCommands(testCase).length === 0) return undefined;
  const check = checks.get(testCase) ?? {
    id: hashValue(['start', testCase.checks.map(({ id }) => id).sort(), testCase.isIdleExcused]).slice(0, 16),
    text: 'whether the work was done',
    turn: testCase.user.turns.length,
  };
  checks.set(testCase, check);
  return check;
}

export function findStartGrade({ testCase, grades }: TrialContext): Grade | undefined {
  const check = findStartCheck(testCase);
  return check && grades.find((grade) => grade.check === check.id);
}

export function isStartCheckDue(context: TrialContext): boolean {
  const check = findStartCheck(context.testCase);
  return check !== undefined && hasFinished(context.trial, check) && !findStartGrade(context);
}

/** A result from before this check existed stands without it, unless it is the agent's under a newer approval. */
export function lacksStartGrade(context: TrialContext): boolean {
  if (!isStartCheckDue(context)) return false;
  const { testCase, variant, grades } = context;
  const isOlder = !grades.some(({ by }) => by.grader === 'command' && by.version === COMMAND_VERSION);
  return !isOlder || (variant.role === 'agent' && !testCase.isIdleExcused);
}
