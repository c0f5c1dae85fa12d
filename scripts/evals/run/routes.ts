// The ways in which planned work will use the CLIs, each of which the self-test must have tried.

import type { Job } from '../plan.ts';
import { countMostTurns } from '../turns.ts';
import type { Run, Variant } from '../types.ts';
import type { Executor, Route } from './executor.ts';

export const JUDGE_ROUTE: Route = { backend: 'claude', kind: 'judge', uses: [] };

export function findRoute({ backend, config, role, skill }: Variant, turns: number): Route {
  const uses: Route['uses'] = turns > 1 ? ['resume'] : [];
  if (skill) uses.push('skill');
  else if (role === 'parent') uses.push('delegation');
  return { backend, kind: config.definition ? 'subagent' : 'conversation', uses };
}

function listRoutes(jobs: Job[]): Route[] {
  const routes = new Map<string, Route>();
  for (const { cell, context } of jobs) {
    if (context) continue;
    const route = findRoute(cell.variant, countMostTurns(cell.testCase));
    const key = `${route.backend} ${route.kind}`;
    routes.set(key, { ...route, uses: [...new Set([...(routes.get(key)?.uses ?? []), ...route.uses])] });
  }
  // A simulated user is asked in the same way as the judge.
  const asks = jobs.some(({ cell, context, needsJudge }) => needsJudge || (!context && cell.testCase.user.simulated));
  return [...routes.values(), ...(asks ? [JUDGE_ROUTE] : [])];
}

/** Stops at the first route that fails. A CLI that cannot reach loopback on one route is not tried on the others. */
export async function testRoutes(
  jobs: Job[],
  executor: Executor,
  signal: AbortSignal,
): Promise<Pick<Run, 'stopped' | 'stoppedBy' | 'untested'>> {
  const unreached = new Map<Route['backend'], string>();
  for (const route of listRoutes(jobs)) {
    const result = unreached.has(route.backend) ? undefined : await executor.selfTest?.(route, signal);
    if (!result || result.status === 'passed') continue;
    if (result.status === 'unreached') unreached.set(route.backend, result.message);
    else return { stopped: result.message, stoppedBy: result.status === 'failed' ? 'unobserved' : 'cancelled' };
  }
  return unreached.size > 0 ? { untested: [...unreached.values()] } : {};
}
