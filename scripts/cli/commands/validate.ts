import { resolve } from 'node:path';
import { BACKENDS } from '../../backends/registry.ts';
import { requireConsent } from '../../evals/consent.ts';
import { planJobs } from '../../evals/plan.ts';
import { prepare } from '../../evals/subject.ts';
import * as evals from '../../evals/validate.ts';
import type { LoadedAgent } from '../../formats/agent.ts';
import { describeFinding, type Finding, isError, requireValid } from '../../formats/finding.ts';
import { lintAgent } from '../../lint/agent.ts';
import { isOurJunit, renderJunit } from '../../report/junit.ts';
import { reportPage } from '../../report/page.ts';
import { type Agent, fingerprint } from '../../workspace/agent.ts';
import { readApproval, readImport } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import { readText, writeAtomic } from '../../workspace/files.ts';
import type { Host } from '../../workspace/hosts.ts';
import { withLock } from '../../workspace/lock.ts';
import { programPath } from '../../workspace/records.ts';
import { shellWord } from '../../workspace/text.ts';
import { findAgent } from '../agents.ts';
import { type Answer, note } from '../answer.ts';
import { showProgress } from '../progress.ts';
import { interruption } from '../signals.ts';
import { describePlan, describeValidation } from '../validation.ts';

export interface Options {
  backend: Host;
  concurrency: number;
  trials?: number;
  case?: string[];
  model?: string;
  judgeModel?: string;
  baseline: boolean;
  maxCost: number;
  timeout: number;
  fresh?: boolean;
  dryRun?: boolean;
  allowRun?: boolean;
  junit?: string;
}

/** What an imported agent may still get wrong about its brief, while it is measured as it is today. */
const UNMET_PLANS = ['reference', 'tools', 'model', 'skill', 'missing-skill', 'missing-file'];

/** These faults do not stop a measurement, and neither does an overlong prompt. `deliver` lets none of them pass. */
function readRunnable(agent: Agent): LoadedAgent {
  const { value, findings } = lintAgent(agent);
  const isAsImported = readImport(agent) && readApproval(agent).state === 'missing';
  const tolerated = ['line-budget', ...(isAsImported ? UNMET_PLANS : [])];
  const isTolerated = (finding: Finding): boolean => isError(finding) && tolerated.includes(finding.rule);
  for (const finding of findings.filter(isTolerated)) note(`To fix before delivery: ${describeFinding(finding)}`);
  return requireValid({ value, findings: findings.filter((finding) => !isTolerated(finding)) });
}

async function runSuite(agent: Agent, options: Options, signal: AbortSignal): Promise<Answer> {
  const built = readRunnable(agent);
  const print = fingerprint(agent);
  const subject = prepare(built, BACKENDS[options.backend], options.model);
  const selection = { ...options, cases: options.case, fresh: Boolean(options.fresh) };
  const jobs = planJobs(subject, selection);
  if (options.dryRun) return describePlan(agent.name, jobs);
  if (!options.allowRun && jobs.length > 0) requireConsent(subject);

  const progress = showProgress(jobs.length);
  const request = { ...selection, fingerprint: print, signal, onFinished: progress.step };
  const validation = await evals.validate(subject, jobs, request).finally(progress.stop);
  const report = programPath(agent, 'reports', `${options.backend}${validation.recorded ? '' : '-comparison'}.html`);
  const command = ['agentspawn', ...process.argv.slice(2).filter((word) => word !== '--json')].map(shellWord).join(' ');
  writeAtomic(report, reportPage(subject, validation, command));
  if (options.junit) writeAtomic(resolve(options.junit), renderJunit(agent.name, validation));
  return describeValidation(agent.name, validation, report);
}

export function validate(name: string, options: Options): Promise<Answer> {
  const agent = findAgent(name);
  const taken = options.junit && readText(options.junit);
  if (taken && !isOurJunit(taken)) {
    throw new Failure('usage', `${options.junit} exists, and agentspawn did not write it. Give --junit another path.`);
  }
  const signal = interruption();
  if (options.dryRun) return runSuite(agent, options, signal);
  const onWait = (): void => note(`Another run of ${agent.name} is under way. Waiting for it, then using its results.`);
  return withLock(programPath(agent, 'validate.lock'), () => runSuite(agent, options, signal), { onWait, signal });
}
