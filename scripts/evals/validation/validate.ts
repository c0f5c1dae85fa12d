import type { LoadedAgent } from '../../agent/load.ts';
import { findExam } from '../../dataset/rows.ts';
import { fingerprint } from '../../workspace/agent.ts';
import type { Dependencies } from '../dependencies.ts';
import { addSpending, evaluate, planEvaluation } from '../evaluate.ts';
import { planExam, readPastAttempts, takeExam } from '../exam/exam.ts';
import type { ExamRun } from '../exam/spec.ts';
import type { Finding } from '../findings.ts';
import type { Job } from '../plan.ts';
import type { CaseResult } from '../policy/cases.ts';
import type { CaseSource } from '../prepare/cases.ts';
import { type RunOptions, supervise } from '../progress.ts';
import { summariseCases } from '../results/cases.ts';
import { decideSuite, listFailingCases } from '../results/verdict.ts';
import type { Run } from '../types.ts';
import { readEarlierResults, saveFailedCases, saveSuiteVersion } from './earlier.ts';
import { buildValidationSpec, type Selection, type ValidationSpec } from './spec.ts';
import { summariseValidation, type Validation, type ValidationRun } from './summary.ts';

export interface ValidationRequest extends Selection, RunOptions {
  /** Taken before the agent was loaded, so that an edit in between makes the verdict stale. */
  fingerprint: string;
  /** Before any work on the agent. That may find a failure, and if the run is killed, an earlier `ship` must not outlive it. */
  onUnderWay(run: ValidationRun): void;
  /** From a plan that was just made with the same agent and dependencies. */
  built?: BuiltSpec;
}

export interface BuiltSpec {
  spec: ValidationSpec;
  source: CaseSource;
}

function toExamRun(
  loaded: LoadedAgent,
  { spec, source }: BuiltSpec,
  selection: Selection,
  hasSuitePassed: boolean,
): ExamRun | undefined {
  const design = findExam(loaded);
  const [agent, baseline] = spec.variants;
  const { judgeModel, shard } = selection;
  const mayCall = hasSuitePassed && !selection.cases && selection.exam !== false;
  return (
    design && { design, source, agent, baseline: selection.baseline ? baseline : undefined, judgeModel, shard, mayCall }
  );
}

/** Each exam costs an attempt, so it waits for a suite that has passed. A shard knows only its own part of that. */
function hasPassed({ spec, earlier, stopped }: ValidationRun, cases: CaseResult[]): boolean {
  const own = new Set(spec.assignments.filter(({ wanted }) => wanted > 0).map((assignment) => assignment.case));
  const known = cases.filter(({ id }) => !spec.shard || own.has(id));
  return !stopped && decideSuite(known, earlier.suiteVersions, spec.brief.tier).verdict === 'ship';
}

export async function planValidation(
  loaded: LoadedAgent,
  selection: Selection,
  dependencies: Dependencies,
): Promise<{ built: BuiltSpec; suite: Job[]; exam: Job[]; obstacle?: Finding }> {
  const built = await buildValidationSpec(loaded, selection, dependencies);
  const exam = toExamRun(loaded, built, selection, true);
  return {
    built,
    suite: await planEvaluation(built.spec, dependencies),
    ...(exam ? await planExam(loaded, exam, dependencies) : { exam: [] }),
  };
}

/** Evaluates the agent on its suite, and then on its exam if it has one. */
export async function validate(
  loaded: LoadedAgent,
  request: ValidationRequest,
  dependencies: Dependencies,
): Promise<{ run: ValidationRun; validation: Validation }> {
  const built = request.built ?? (await buildValidationSpec(loaded, request, dependencies));
  const { spec } = built;
  const [agent] = spec.variants;
  const { failures } = dependencies.storages;
  const earlier = readEarlierResults(loaded, agent, spec.trials, failures);
  const toUnderWay = (run: Run<ValidationSpec>): ValidationRun => ({ ...run, earlier, state: 'under way' });
  const announce = (jobs: Job[], soFar: Run<ValidationSpec>): void => {
    if (jobs.some(({ cell }) => cell.variant.role === 'agent')) request.onUnderWay(toUnderWay(soFar));
  };

  const onSuitePlan = (jobs: Job[], soFar: Run<ValidationSpec>): void => {
    saveSuiteVersion(agent, earlier.suiteVersions[0], failures);
    announce(jobs, soFar);
  };
  const run = toUnderWay(await evaluate(spec, dependencies, supervise(loaded, request, onSuitePlan)));
  const cases = summariseCases(run, agent);
  saveFailedCases(agent, listFailingCases(cases, earlier.suiteVersions, spec.brief.tier), failures);

  const exam = findExam(loaded) && toExamRun(loaded, built, request, hasPassed(run, cases));
  const options = { ...request, alreadySpent: run.usage.costUsd };
  const taken =
    exam &&
    (await takeExam(
      loaded,
      exam,
      dependencies,
      supervise(loaded, options, (jobs) => announce(jobs, run)),
    ));
  const state = fingerprint(loaded.agent) === request.fingerprint ? 'finished' : 'stale';
  const ofExam = taken
    ? { ...taken, ...addSpending(run, taken) }
    : { pastAttempts: readPastAttempts(loaded, agent, dependencies) };
  const ended: ValidationRun = { ...run, ...ofExam, state };
  return { run: ended, validation: summariseValidation(ended, cases) };
}
