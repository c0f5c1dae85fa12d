import { openHarness } from '../../evals/harness.ts';
import type { Job } from '../../evals/plan.ts';
import { summariseValidation } from '../../evals/validation/summary.ts';
import * as evals from '../../evals/validation/validate.ts';
import { describeFinding } from '../../formats/finding.ts';
import { requireRunnable } from '../../lint/runnable.ts';
import { renderJson } from '../../report/json.ts';
import { describePlan } from '../../report/plan.ts';
import { renderText } from '../../report/terminal.ts';
import { refuseForeignJunit, writeReports } from '../../report/write.ts';
import { type Agent, fingerprint } from '../../workspace/agent.ts';
import { withLock } from '../../workspace/lock.ts';
import { programPath } from '../../workspace/records.ts';
import { shellWord } from '../../workspace/text.ts';
import { findAgent } from '../agents.ts';
import { type Answer, note } from '../answer.ts';
import { type Progress, showProgress } from '../progress.ts';
import { interruption } from '../signals.ts';

const EXITS = { ship: 'fine', 'no-ship': 'no', incomplete: 'unfinished' } as const;

interface Options extends Omit<evals.Request, 'cases' | 'signal' | 'fingerprint'> {
  case?: string[];
  dryRun?: boolean;
  junit?: string;
}

async function runSuite(agent: Agent, options: Options, signal: AbortSignal): Promise<Answer> {
  const request = { ...options, cases: options.case, signal, fingerprint: fingerprint(agent) };
  const { loaded, tolerated } = requireRunnable(agent);
  for (const finding of tolerated) note(`To fix before delivery: ${describeFinding(finding)}`);
  const harness = openHarness(loaded);
  if (options.dryRun) return describePlan(agent.name, await evals.planValidation(loaded, request, harness));

  let progress: Progress | undefined;
  const onStart = (jobs: Job[]): void => {
    progress = showProgress(jobs.length);
  };
  const run = await evals
    .validate(loaded, { ...request, onStart, onFinished: (finished) => progress?.step(finished) }, harness)
    .finally(() => progress?.stop());
  const validation = summariseValidation(run);
  const command = ['agentspawn', ...process.argv.slice(2).filter((word) => word !== '--json')].map(shellWord).join(' ');
  writeReports(run, validation, { command, junit: options.junit });
  return { exit: EXITS[validation.verdict], json: renderJson(run, validation), text: renderText(run, validation) };
}

export function validate(name: string, options: Options): Promise<Answer> {
  const agent = findAgent(name);
  refuseForeignJunit(options.junit);
  const signal = interruption();
  if (options.dryRun) return runSuite(agent, options, signal);
  const onWait = (): void => note(`Another run of ${agent.name} is under way. Waiting for it, then using its results.`);
  return withLock(programPath(agent, 'validate.lock'), () => runSuite(agent, options, signal), { onWait, signal });
}
