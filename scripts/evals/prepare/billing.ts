import { describeBilling } from '../../backends/billing.ts';
import type { Job } from '../plan.ts';
import { DEFAULT_JUDGE } from '../policy/grades.ts';
import type { Spec } from '../types.ts';

/** Who pays for the trials, their simulated users and the judge. A job with a context has its trial, and may need no model at all. */
export function listBillingNotices(jobs: Job[], { judgeModel = DEFAULT_JUDGE }: Spec): string[] {
  const variants = new Set(jobs.filter(({ context }) => !context).map(({ cell }) => cell.variant));
  const forTrials = [...variants].flatMap(({ backend, modelName }) => describeBilling(backend, modelName));
  const forJudge = jobs.some(({ needsJudge }) => needsJudge)
    ? describeBilling('claude', `the judge (${judgeModel})`)
    : [];
  const userModel = jobs.find(({ cell, context }) => !context && cell.testCase.user.simulated)?.cell.testCase.user
    .simulated?.model;
  const forUser = userModel ? describeBilling('claude', `the simulated user (${userModel})`) : [];
  return [...new Set([...forTrials, ...forUser, ...forJudge])];
}
