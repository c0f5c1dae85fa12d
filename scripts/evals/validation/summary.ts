import { addUsage, type Usage } from '../../backends/backend.ts';
import { covers, toolName } from '../../formats/tools.ts';
import { type Environment, SETUP, type Verdict } from '../../workspace/evidence.ts';
import { decideExam } from '../exam/verdict.ts';
import { AGENT, BASELINE, PARENT } from '../prepare/variants.ts';
import { nameAssignment } from '../progress.ts';
import { type CaseResult, summariseCases } from '../results/cases.ts';
import { type Choices, countChoices } from '../results/choice.ts';
import {
  type CaseChange,
  type Comparison,
  compareWithBaseline,
  compareWithShipped,
  toCaseSummary,
} from '../results/comparison.ts';
import { listSandboxed } from '../results/sandbox.ts';
import { type Rate, wilson } from '../results/statistics.ts';
import { countFailures, isCurrent, isUsable } from '../results/trial.ts';
import { decideVerdict } from '../results/verdict.ts';
import type { ValidationRun } from './spec.ts';
import { summariseTriggers, type TriggerResult } from './triggers.ts';
import { listWarnings } from './warnings.ts';

const MOST_CAUSES = 5;

/** What a run says about the agent. Every view of a validation starts from this. */
export interface Validation {
  verdict: Verdict;
  reasons: string[];
  warnings: string[];
  cases: CaseResult[];
  /** Over the cases that have a result. */
  passRate: Rate;
  flaky: string[];
  /** For a skill: its trials on the suite. */
  choices?: Choices;
  baselineCases: CaseResult[];
  baseline?: Comparison;
  triggers: TriggerResult[];
  sinceShipped?: CaseChange[];
  unusedTools: string[];
  environment: Environment;
  /** Of all the trials behind these results, whenever they ran, with their judges. */
  usage: Usage;
  errors: { case: string; message: string }[];
}

const distinct = (values: (string | undefined)[]): string[] => [
  ...new Set(values.filter((value) => value !== undefined)),
];

function computePassRate(cases: CaseResult[]): Rate {
  const decided = cases.filter(({ status }) => status !== 'incomplete');
  return wilson(decided.filter(({ status }) => status === 'passed').length, decided.length);
}

function describeEnvironment({ spec }: ValidationRun, cases: CaseResult[]): Environment {
  const [{ backend, defaultEndpoint }] = spec.variants;
  const results = cases.flatMap(({ trials }) => trials).filter(isCurrent);
  const sandboxed = listSandboxed(cases);
  return {
    backend,
    cliVersions: distinct(results.map(({ trial }) => trial.environment.cliVersion)),
    models: distinct(results.map(({ trial }) => trial.environment.model)),
    judgeModels: distinct(results.flatMap(({ grades }) => grades.map(({ judge }) => judge?.model))),
    defaultEndpoint,
    sandbox: sandboxed.length > 0 && sandboxed.every(Boolean) && !spec.exam?.unconfined,
    setup: SETUP,
  };
}

function listUnusedTools({ spec }: ValidationRun, cases: CaseResult[]): string[] {
  const turns = cases.flatMap(({ trials }) => trials.flatMap(({ trial }) => trial.turns));
  const used = distinct(turns.flatMap(({ calls }) => calls.map((call) => call.name)));
  const isAllHere = cases.every(({ trials }) => trials.every(({ trial }) => !trial.remote));
  return turns.length > 0 && isAllHere
    ? spec.observedTools.filter((tool) => !used.some((name) => covers(toolName(tool), name)))
    : [];
}

/** Why checks have no result: a program that is not installed, or a tool that the back end does not report. */
function explainOpenChecks(cases: CaseResult[]): string[] {
  const checks = cases.flatMap(({ allTrials }) => allTrials.filter(isCurrent).flatMap((result) => result.checks));
  return distinct(checks.filter(({ status, votes }) => status === 'open' && !votes).map(({ reason }) => reason));
}

/** The suite and the exam must both pass. A failure of either outranks the other being unfinished. */
function decideOverall({ spec }: ValidationRun, cases: CaseResult[]): Pick<Validation, 'verdict' | 'reasons'> {
  const { cohorts, brief, exam, isUnderWay } = spec;
  const parts = [
    decideVerdict(cases, cohorts, brief.tier),
    ...(exam ? [decideExam(exam, brief.tier, brief.name)] : []),
    ...(isUnderWay ? [{ verdict: 'incomplete', reasons: ['The run did not finish.'] }] : []),
  ];
  const verdict =
    (['no-ship', 'incomplete'] as const).find((worst) => parts.some((part) => part.verdict === worst)) ?? 'ship';
  return { verdict, reasons: parts.filter((part) => part.verdict === verdict).flatMap(({ reasons }) => reasons) };
}

export function summariseValidation(run: ValidationRun): Validation {
  const { spec, stopped } = run;
  const [cases = [], baselineCases = [], parentCases = []] = [AGENT, BASELINE, PARENT].map((label) =>
    summariseCases(run, label),
  );
  const { verdict, reasons } = decideOverall(run, cases);
  const causes = distinct([stopped, ...run.errors.map(({ message }) => message)]).slice(0, stopped ? 1 : MOST_CAUSES);
  const isIncomplete = verdict === 'incomplete';
  const counted = [...cases, ...baselineCases, ...parentCases].flatMap(({ trials }) => trials.filter(isUsable));
  const validation = {
    verdict,
    reasons: isIncomplete ? [...causes, ...reasons, ...explainOpenChecks(cases).slice(0, MOST_CAUSES)] : reasons,
    cases,
    passRate: computePassRate(cases),
    flaky: cases.filter(({ flaky }) => flaky).map(({ id }) => id),
    choices: countChoices(
      cases
        .flatMap(({ trials }) => trials)
        .filter(({ status }) => status !== 'errored')
        .map((result) => ({ result, isRight: countFailures(result, spec.brief.tier) === 0 })),
    ),
    baselineCases,
    baseline: compareWithBaseline(cases, baselineCases),
    triggers: summariseTriggers(run),
    sinceShipped: spec.shipped && compareWithShipped(spec.shipped, cases.map(toCaseSummary)),
    unusedTools: listUnusedTools(run, cases),
    environment: describeEnvironment(run, cases),
    usage: counted.reduce((sum, { usage }) => addUsage(sum, usage), spec.exam?.usage ?? addUsage()),
    errors: run.errors.map(({ variant, case: id, message }) => ({ case: nameAssignment(variant, id), message })),
  };
  return { ...validation, warnings: [...listWarnings(validation, spec), ...(isIncomplete ? [] : causes)] };
}
