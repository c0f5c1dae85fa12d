import { addUsage, type Usage } from '../../backends/backend.ts';
import { covers, toolName } from '../../formats/tools.ts';
import { type Environment, SETUP } from '../../workspace/evidence.ts';
import { findForm } from '../../workspace/forms.ts';
import type { TakenExam } from '../exam/exam.ts';
import type { Attempt } from '../exam/history.ts';
import { decideExam, listExamWarnings } from '../exam/verdict.ts';
import { type Finding, finding, findingIf } from '../findings.ts';
import type { CaseResult } from '../policy/cases.ts';
import { isCurrent, JUDGE } from '../policy/grades.ts';
import { wasMisread } from '../policy/misread.ts';
import { isRight, isSandboxed, isUsable } from '../policy/trials.ts';
import { summariseCases } from '../results/cases.ts';
import { type Choices, countChoices } from '../results/choice.ts';
import { countEveryTime, type EveryTime } from '../results/every-time.ts';
import { type Rate, wilson } from '../results/statistics.ts';
import { type Decision, decideSuite, listFailingCases } from '../results/verdict.ts';
import type { Run } from '../types.ts';
import { type BaselineComparison, compareWithBaseline, hasFewCases } from './baseline.ts';
import type { EarlierResults } from './earlier.ts';
import { listAppliedRulings, listRulingWarnings } from './rulings.ts';
import { compareWithShipped, type SinceShipped } from './shipped.ts';
import type { ValidationSpec } from './spec.ts';
import { summariseTriggers, type TriggerResult } from './triggers.ts';
import { listCaseWarnings, listOutdatedTrials } from './warnings.ts';

const MOST_CAUSES = 5;

/** What a passing agent needs before delivery, or that a failing one is delivered as it is. */
export type DeliveryStanding = 'unapproved' | 'lacks hosts' | 'lacks used' | 'delivered';

/** The suite's run, with the exam's totals if there is an exam. It holds no unseen row. */
export interface ValidationRun extends Run<ValidationSpec>, Partial<Pick<TakenExam, 'exam' | 'sharedExam'>> {
  earlier: EarlierResults;
  /** At an exam that the agent no longer has. */
  pastAttempts?: Attempt[];
  delivery?: DeliveryStanding;
  /** `stale`: files changed during the run. */
  state: 'under way' | 'finished' | 'stale';
}

/** What a run says about the agent. Every view of a validation starts from this. */
export interface Validation extends Decision {
  /** What a reader should know, and what does not change the verdict. */
  warnings: Finding[];
  cases: CaseResult[];
  /** Over the cases that have a result. */
  passRate: Rate;
  everyTime?: EveryTime;
  /** For a skill: its trials on the suite. */
  choices?: Choices;
  baselineCases: CaseResult[];
  baseline?: BaselineComparison;
  parentCases: CaseResult[];
  triggers: TriggerResult[];
  sinceShipped?: SinceShipped;
  unusedTools: string[];
  environment: Environment;
  /** Of all the trials behind these results, whenever they ran, with their judges. */
  usage: Usage;
}

const distinct = (values: (string | undefined)[]): string[] => [
  ...new Set(values.filter((value) => value !== undefined)),
];

function computePassRate(cases: CaseResult[]): Rate {
  const decided = cases.filter(({ status }) => status !== 'incomplete');
  return wilson(decided.filter(({ status }) => status === 'passed').length, decided.length);
}

function readEnvironment({ spec, exam }: ValidationRun, cases: CaseResult[]): Environment {
  const [{ backend, defaultEndpoint }] = spec.variants;
  const results = cases.flatMap(({ trials }) => trials).filter(isCurrent);
  const usable = results.filter(isUsable);
  const authors = results.flatMap(({ grades }) => grades.map(({ by }) => by));
  return {
    backend,
    cliVersions: distinct(results.map(({ trial }) => trial.environment.cliVersion)),
    models: distinct(results.map(({ trial }) => trial.environment.model)),
    resolvedModel: distinct(results.map(({ trial }) => trial.environment.resolvedModel))[0],
    judgeModels: distinct(authors.filter(({ grader }) => grader === JUDGE).map(({ model }) => model)),
    defaultEndpoint,
    sandbox: usable.length > 0 && usable.every(isSandboxed) && !exam?.unconfined,
    setup: SETUP,
  };
}

function listUnusedTools({ spec }: ValidationRun, cases: CaseResult[]): string[] {
  const trials = cases.flatMap((result) => result.trials.map(({ trial }) => trial));
  const turns = trials.flatMap((trial) => trial.turns);
  if (turns.length === 0 || trials.some(({ remote }) => remote)) return [];
  const used = distinct(turns.flatMap(({ calls }) => calls.map((call) => call.name)));
  return spec.observedTools.filter((tool) => !used.some((name) => covers(toolName(tool), name)));
}

const toErrors = (messages: (string | undefined)[]): Finding[] =>
  distinct(messages)
    .slice(0, MOST_CAUSES)
    .map((message) => finding('error', { message }));

/** Why checks have no result: a program that is not installed, or a tool that the back end does not report. */
function explainOpenChecks(cases: CaseResult[]): Finding[] {
  const checks = cases.flatMap(({ allTrials }) => allTrials.filter(isCurrent).flatMap((result) => result.checks));
  return toErrors(checks.filter(({ status, votes }) => status === 'open' && !votes).map(({ reason }) => reason));
}

/** The suite and the exam must both pass. A failure of either outranks the other being unfinished. */
function decideOverall({ spec: { brief }, earlier, exam, state }: ValidationRun, cases: CaseResult[]): Decision {
  const parts = [decideSuite(cases, earlier.suiteVersions, brief.tier)];
  if (exam) parts.push(decideExam(exam, brief.tier, brief.name));
  if (state === 'under way') parts.push({ verdict: 'incomplete', reasons: [finding('under-way', {})] });
  const verdict =
    (['no-ship', 'incomplete'] as const).find((worst) => parts.some((part) => part.verdict === worst)) ?? 'ship';
  return { verdict, reasons: parts.filter((part) => part.verdict === verdict).flatMap(({ reasons }) => reasons) };
}

/** Where the exam has compared the two, or still will, it has the last word. */
function isLevelWithBaseline(baseline: BaselineComparison | undefined, { exam }: ValidationRun): boolean {
  if (!baseline || exam?.baseline || exam?.missing || baseline.conclusion === 'better') return false;
  return baseline.wins <= baseline.losses || !hasFewCases(baseline);
}

function listWarnings(run: ValidationRun, validation: Omit<Validation, 'warnings'>): Finding[] {
  const { spec, earlier, exam, pastAttempts = [] } = run;
  const history = pastAttempts.map(({ passed, total }) => ({ passed, total }));
  const { verdict, cases, baselineCases, baseline, triggers } = validation;
  const { noun } = findForm(spec.brief);
  const failing = new Set(
    earlier.failedCases.length > 0 ? listFailingCases(cases, earlier.suiteVersions, spec.brief.tier) : [],
  );
  const misread = new Set(cases.filter(({ allTrials }) => allTrials.some(wasMisread)).map(({ id }) => id));
  const overruled = new Set(listAppliedRulings(cases).map((ruling) => ruling.case));
  const dropped = earlier.failedCases.filter((id) => !failing.has(id) && !misread.has(id) && !overruled.has(id));
  const baselineKind = spec.variants[1].plain ? { isPlain: true as const } : {};
  const losses = baseline?.cases.filter(({ outcome }) => outcome === 'loss').map(({ id }) => id) ?? [];
  return [
    ...listRulingWarnings(spec.brief.name, cases),
    ...(spec.shard && verdict === 'incomplete' ? [finding('shard', spec.shard)] : []),
    ...(exam ? listExamWarnings(exam, baselineKind) : findingIf(history.length, 'exam-removed', { history })),
    ...findingIf(dropped.length, 'dropped-failures', { cases: dropped }),
    ...listCaseWarnings(cases),
    ...listOutdatedTrials([...cases, ...baselineCases], spec.startedAt),
    ...findingIf(losses.length, 'baseline-losses', { cases: losses }),
    ...findingIf(isLevelWithBaseline(baseline, run), 'baseline-level', { noun, ...baselineKind }),
    ...triggers
      .filter(({ picked, should }) => picked === !should)
      .map(({ prompt, should }) => finding('wrong-trigger', { noun, prompt, should })),
    ...findingIf(!spec.variants[0].defaultEndpoint, 'custom-endpoint', {}),
    ...(run.untested ?? []).map((message) => finding('untested-cli', { message })),
    ...findingIf(spec.otherModel, 'other-model', { model: spec.otherModel ?? '', recorded: spec.recorded }),
    ...spec.caveats,
    ...findingIf(run.state === 'stale', 'stale', {}),
  ];
}

export function summariseValidation(run: ValidationRun, cases = summariseCases(run, 'agent')): Validation {
  const { stopped, earlier, exam } = run;
  const baselineCases = summariseCases(run, 'baseline');
  const parentCases = summariseCases(run, 'parent');
  const { verdict, reasons } = decideOverall(run, cases);
  const errors = toErrors(stopped ? [stopped] : run.errors.map(({ message }) => message));
  const isIncomplete = verdict === 'incomplete';
  const counted = [...cases, ...baselineCases, ...parentCases].flatMap(({ trials }) => trials.filter(isUsable));
  const finished = cases.flatMap(({ trials }) => trials).filter(({ status }) => status !== 'errored');
  const validation = {
    verdict,
    reasons: isIncomplete ? [...errors, ...reasons, ...explainOpenChecks(cases)] : reasons,
    cases,
    passRate: computePassRate(cases),
    everyTime: countEveryTime(cases),
    choices: countChoices(finished.map((result) => ({ passed: isRight(result), chosen: result.chosen }))),
    baselineCases,
    baseline: compareWithBaseline(cases, baselineCases),
    parentCases,
    triggers: summariseTriggers(run.spec, parentCases),
    sinceShipped: earlier.shipped && compareWithShipped(earlier.shipped, cases, exam),
    unusedTools: listUnusedTools(run, cases),
    environment: readEnvironment(run, cases),
    usage: counted.reduce((sum, { usage }) => addUsage(sum, usage), exam?.usage ?? addUsage()),
  };
  return { ...validation, warnings: [...listWarnings(run, validation), ...(isIncomplete ? [] : errors)] };
}
