// Asks the judge about the `judge:` checks of the gates. This alone sends a real conversation anywhere.
import pLimit from 'p-limit';
import { TrialError } from '../../backends/scheduler.ts';
import type { Services } from '../../evals/grade/grader.ts';
import { judgeGrader } from '../../evals/grade/judge.ts';
import type { TrialContext } from '../../evals/types.ts';
import type { Agent } from '../../workspace/agent.ts';
import { UNSEEN_CALLS } from '../hosts/conversation.ts';
import { maskSecrets } from '../secrets.ts';
import { type GateSource, mayHideChanges, nameTurns, toTrialContext } from './gates.ts';
import { saveRun } from './store.ts';
import type { RealRun } from './types.ts';

export interface JudgePlan {
  run: RealRun;
  context: TrialContext;
}

function maskAll<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === 'string' ? maskSecrets(item).text : item));
}

/** One call for each. Where a file may have changed unseen, the judge is told that it may abstain. */
export function planJudging(runs: RealRun[], source: GateSource): JudgePlan[] {
  return runs.flatMap((run) => {
    const context = toTrialContext(run, source);
    if (!judgeGrader.hasWork(context)) return [];
    const unseen = run.turns.map((turn) => (mayHideChanges(turn) ? [UNSEEN_CALLS] : []));
    const turns = context.trial.turns.map((turn, index) => ({
      ...turn,
      calls: [...turn.calls, ...(unseen[index] ?? [])],
    }));
    return [{ run, context: { ...context, trial: { ...context.trial, turns: maskAll(turns) } } }];
  });
}

/** Saves each answer as it comes. It gives the reason for each call that had none. */
export async function judgeRuns(
  agent: Agent,
  plans: JudgePlan[],
  services: Services,
  concurrency: number,
): Promise<string[]> {
  const errors: string[] = [];
  await pLimit(concurrency).map(plans, async ({ run, context }) => {
    try {
      const grades = await judgeGrader.grade(context, services);
      const findTurn = (id: string): number => context.testCase.checks.find((check) => check.id === id)?.turn ?? 0;
      run.grades = [
        ...run.grades,
        ...grades.map((grade) => ({ ...grade, trial: nameTurns(run, findTurn(grade.check)) })),
      ];
      saveRun(agent, run);
    } catch (error) {
      if (!(error instanceof TrialError)) throw error;
      errors.push(services.scheduler.stopped?.message ?? error.message);
    }
  });
  return errors;
}
