import { findProgram } from '../backends/process.ts';
import { TESTED_VERSIONS, type TestedCli } from '../backends/versions.ts';
import type { Route } from '../evals/run/executor.ts';
import { JUDGE_ROUTE } from '../evals/run/routes.ts';
import { isTestedVersion, nameCli, runSelfTest, SelfTests } from '../executor/self-test/self-test.ts';
import { errorMessage } from '../workspace/failure.ts';
import { type Diagnosis, fail, type Installation, ok, warn } from './diagnosis.ts';

const CHECK = 'self-test';

function listAllRoutes(backend: TestedCli): Route[] {
  if (backend !== 'claude') return [{ backend, kind: 'conversation', uses: ['resume', 'skill'] }];
  return [
    { backend, kind: 'subagent', uses: ['resume'] },
    { backend, kind: 'conversation', uses: ['resume', 'skill', 'delegation'] },
    JUDGE_ROUTE,
  ];
}

/** An earlier pass is tried again. Only Claude Code is needed, so trouble with another CLI is a warning. */
async function checkCli(backend: TestedCli, workspace: string): Promise<Diagnosis> {
  const version = await new SelfTests(workspace).readVersion(backend);
  const name = nameCli(backend, version);
  if (isTestedVersion(backend, version)) return ok(CHECK, `${name} is a version that agentspawn is tested on.`);
  for (const route of listAllRoutes(backend)) {
    const result = await runSelfTest(workspace, { ...route, backend }, version);
    if (result.status === 'passed') continue;
    return (result.status === 'failed' && backend === 'claude' ? fail : warn)(CHECK, result.message);
  }
  return ok(CHECK, `${name} passed: its replies, calls, refusals and cut-offs are all seen.`);
}

export function checkSelfTests({ workspace }: Installation): Promise<Diagnosis[]> {
  const installed = (Object.keys(TESTED_VERSIONS) as TestedCli[]).filter((backend) => findProgram(backend));
  return Promise.all(
    installed.map((backend) =>
      checkCli(backend, workspace).catch((error) => warn(CHECK, `${backend} was not tried. ${errorMessage(error)}`)),
    ),
  );
}
