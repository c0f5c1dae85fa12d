import type { LoadedAgent } from '../agent/load.ts';
import { resolveBase } from '../delivery/history.ts';
import { compareWithBase } from '../delivery/since-base.ts';
import { readDeliveryStanding } from '../delivery/standing.ts';
import type { Dependencies } from '../evals/dependencies.ts';
import { evaluate, planEvaluation } from '../evals/evaluate.ts';
import type { TrialResult } from '../evals/policy/trials.ts';
import { buildPracticeSpec, summarisePractice } from '../evals/practice.ts';
import { supervise } from '../evals/progress.ts';
import { summariseCases } from '../evals/results/cases.ts';
import { keepEarlierModel } from '../evals/tested-model.ts';
import { toCaseSummary } from '../evals/validation/shipped.ts';
import type { Validation, ValidationRun } from '../evals/validation/summary.ts';
import * as evals from '../evals/validation/validate.ts';
import { describeAbsentServers } from '../mocks/servers.ts';
import type { BaseChanges } from '../public/results.ts';
import type { ValidateParams } from '../public/workspace.ts';
import { explainFinding } from '../report/findings.ts';
import { renderJson } from '../report/json.ts';
import { describePlan } from '../report/plan.ts';
import { describePractice } from '../report/practice.ts';
import { recordVerdict } from '../report/record.ts';
import { describeSinceBase, summariseSinceBase } from '../report/since-base.ts';
import { renderValidationSummary } from '../report/summary.ts';
import { refuseForeignSummary, writeSummary } from '../report/summary-file.ts';
import { renderText } from '../report/terminal.ts';
import { refuseForeignJunit, writeReports, writeTranscripts } from '../report/write.ts';
import { DEFAULTS } from '../workspace/options.ts';
import { resolveHere } from '../workspace/paths.ts';
import type { Checked, Views } from './call.ts';
import { quoteCommand } from './command-line.ts';
import { withEvaluation } from './evaluation.ts';
import { applyGraders, nameGraders } from './graders.ts';

const EXITS = { ship: 'fine', 'no-ship': 'no', incomplete: 'unfinished' } as const;

export type ValidateOptions = Checked<ValidateParams> & { practice?: boolean; dryRun?: boolean };

type Request = Omit<evals.ValidationRequest, 'onUnderWay'> & ValidateOptions & { command: string };

/** A dry run has no trials. */
type ViewsWithTrials = Views & { trials?: TrialResult[] };

export async function runPractice(
  loaded: LoadedAgent,
  request: Request,
  dependencies: Dependencies,
): Promise<ViewsWithTrials> {
  const spec = await buildPracticeSpec(loaded, request, dependencies);
  if (request.dryRun)
    return describePlan(loaded.agent.name, {
      suite: await planEvaluation(spec, dependencies),
      exam: [],
      isPractice: true,
    });
  const run = await evaluate(spec, dependencies, supervise(loaded, request));
  const practice = summarisePractice(run);
  writeTranscripts(
    run,
    practice.misses.map(({ result }) => result),
  );
  const trials = summariseCases(run, 'agent').flatMap((result) => result.trials);
  return { exit: practice.missing > 0 ? 'unfinished' : 'fine', ...describePractice(run, practice), trials };
}

export async function validateAndRecord(
  loaded: LoadedAgent,
  request: Omit<evals.ValidationRequest, 'onUnderWay'>,
  dependencies: Dependencies,
): Promise<{ run: ValidationRun; validation: Validation }> {
  const record = (run: ValidationRun, validation?: Validation): void => {
    if (run.spec.recorded) keepEarlierModel(loaded.agent, run.spec.variants[0]);
    recordVerdict(loaded.agent, request.fingerprint, run, validation);
  };
  const { run, validation } = await evals.validate(loaded, { ...request, onUnderWay: record }, dependencies);
  record(run, validation);
  const delivery = readDeliveryStanding(loaded, run, validation.verdict, request.fingerprint);
  return { run: { ...run, delivery }, validation };
}

export async function runValidation(
  loaded: LoadedAgent,
  request: Request,
  dependencies: Dependencies,
): Promise<ViewsWithTrials> {
  if (request.dryRun) return describePlan(loaded.agent.name, await evals.planValidation(loaded, request, dependencies));
  return validateAndReport(loaded, request, dependencies);
}

export async function validateAndReport(
  loaded: LoadedAgent,
  request: Request,
  dependencies: Dependencies,
): Promise<ViewsWithTrials & { run: ValidationRun; validation: Validation; sinceBase?: BaseChanges }> {
  const { agent } = loaded;
  // Before the run, so that a mistyped revision costs nothing.
  const since =
    request.base === undefined ? undefined : compareWithBase(agent, resolveBase(agent.workspace, request.base));
  const { run, validation } = await validateAndRecord(loaded, request, dependencies);
  const exam = run.exam?.missing === 0 ? run.exam : undefined;
  const findings = validation.warnings.map((warning) => ({ code: warning.code, text: explainFinding(warning) }));
  const present = { host: request.backend, cases: validation.cases.map(toCaseSummary), exam, findings };
  const sinceBase = since && summariseSinceBase(since, [present]);
  await writeReports(run, validation, request);
  if (request.summary) writeSummary(request.summary, renderValidationSummary(run, sinceBase));
  return {
    exit: EXITS[validation.verdict],
    json: { ...renderJson(run, validation), sinceBase },
    text: [renderText(run, validation), ...(sinceBase ? describeSinceBase(sinceBase) : [])].join('\n'),
    trials: validation.cases.flatMap(({ trials }) => trials),
    run,
    validation,
    sinceBase,
  };
}

export function toRequest(name: string, options: ValidateOptions, fingerprint: string): Request {
  const cases = options.case?.map((id) => id.toLowerCase());
  return { ...DEFAULTS, baseline: true, ...options, cases, fingerprint, command: quoteCommand(name, options) };
}

export async function validate(name: string, options: ValidateOptions): Promise<Views> {
  const graders = nameGraders(options.graders ?? []);
  const junit = options.junit && resolveHere(options.junit);
  const summary = options.summary === undefined ? undefined : resolveHere(options.summary);
  refuseForeignJunit(junit);
  refuseForeignSummary(summary);
  const { trials, ...views } = await withEvaluation(name, options, (loaded, dependencies, fingerprint) => {
    const request = { ...toRequest(name, options, fingerprint), junit, summary };
    for (const notice of describeAbsentServers(loaded, request.backend)) options.onNotice(notice);
    return (options.practice ? runPractice : runValidation)(loaded, request, dependencies);
  });
  if (!trials) return views;
  // The lock has been released by now, so a slow grader keeps no other command waiting.
  return { ...views, json: { ...views.json, ...(await applyGraders(trials, graders, { ...DEFAULTS, ...options })) } };
}
