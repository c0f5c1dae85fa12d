import type { Usage } from '../backends/backend.ts';
import { resolveModel } from '../render/blueprint.ts';
import { fingerprint, sourceHash } from '../workspace/agent.ts';
import { readVerdict, type VerdictRecord } from '../workspace/evidence.ts';
import { writeRecord } from '../workspace/records.ts';
import { Caller, type Limits } from './caller.ts';
import { summarise } from './comparison.ts';
import { type Job, plannedTrials, type Selection } from './plan.ts';
import { collectResults, type Results } from './results.ts';
import { loadTrials } from './store.ts';
import { runKey, type Subject } from './subject.ts';
import { describeComparison, describeRate } from './wording.ts';
import { type Finished, work } from './work.ts';

export interface Request extends Selection, Limits {
  model?: string;
  /** Of the content that the subject was read from. */
  fingerprint: string;
  onFinished(finished: Finished): void;
}

export interface Validation extends Results {
  /** What this command itself called and spent. */
  calls: number;
  spent: Usage;
  errors: { case: string; message: string }[];
  /** False for a comparison on another model, which leaves the agent's verdict as it was. */
  recorded: boolean;
}

/** Trying models until one passes would be a way to roll again, so `--model` decides only where nothing else has. */
function decidesVerdict(subject: Subject, model: string | undefined): boolean {
  const own = resolveModel(subject, subject.backend.name);
  if (!model || model === own) return true;
  if (own) return false;
  const standing = readVerdict(subject.agent, subject.backend.name);
  return (
    standing?.source !== sourceHash(subject.agent) ||
    standing.model === model ||
    standing.environment.models.length === 0
  );
}

function recordVerdict(subject: Subject, results: Results, request: Request): void {
  const { verdict, reasons, warnings, environment, cases, passRate, baseline } = results;
  const record: VerdictRecord = {
    ...{ verdict, reasons, warnings, environment },
    fingerprint: request.fingerprint,
    source: sourceHash(subject.agent),
    model: request.model,
    at: new Date().toISOString(),
    cases: cases.map(summarise),
    passRate: describeRate(passRate),
    baseline: baseline && describeComparison(baseline),
  };
  writeRecord(subject.agent, `verdicts/${environment.backend}`, record);
}

/** The trials that each case has, or will have once these jobs are done; never fewer than the suite asks for. */
function plannedAfter(subject: Subject, jobs: Job[]): Map<string, number> {
  return new Map(
    subject.suite.cases.map((testCase) => {
      const coming = jobs.filter(
        (job) => job.kind === 'case' && job.arm === 'agent' && job.testCase === testCase && !job.trial,
      );
      const stored = coming.length > 0 ? loadTrials(subject, runKey(subject, 'agent', testCase)).length : 0;
      return [testCase.id, Math.max(plannedTrials(subject), stored + coming.length)];
    }),
  );
}

export function labelOf(job: Job): string {
  if (job.kind === 'trigger') return `trigger "${job.trigger.prompt}"`;
  return job.arm === 'agent' ? job.testCase.id : `${job.testCase.id} (baseline)`;
}

export async function validate(subject: Subject, jobs: Job[], request: Request): Promise<Validation> {
  const planned = plannedAfter(subject, jobs);
  const collect = (): Results => collectResults(subject, (id) => planned.get(id) ?? 0, request.baseline);
  const recorded = decidesVerdict(subject, request.model);
  // Were the run killed, an earlier `ship` must not outlive a failure that it found.
  if (recorded && jobs.length > 0) recordVerdict(subject, collect(), request);

  const caller = new Caller(request);
  const finished = await work(subject, jobs, { ...request, caller });
  const errors = finished.flatMap(({ job, error }) => (error ? [{ case: labelOf(job), message: error }] : []));
  const results = collect();

  const causes = [...new Set([caller.stopped ?? [], errors.map(({ message }) => message)].flat())];
  const isCutShort = caller.stopped !== undefined && finished.filter(({ error }) => !error).length < jobs.length;
  if (results.verdict === 'incomplete') results.reasons.unshift(...causes.slice(0, caller.stopped ? 1 : 5));
  else results.warnings.push(...causes.slice(0, 5));
  if (results.verdict === 'ship' && isCutShort)
    Object.assign(results, { verdict: 'incomplete', reasons: causes.slice(0, 1) });
  if (fingerprint(subject.agent) !== request.fingerprint) {
    results.warnings.push('Files changed during the run, so this verdict is already stale. Run it again.');
  }

  if (recorded) recordVerdict(subject, results, request);
  else results.warnings.push(`This run on ${request.model} is a comparison: the agent's own verdict stands.`);
  return { ...results, calls: caller.calls, spent: caller.spent, errors, recorded };
}
