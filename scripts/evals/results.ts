import { addUsage, type Usage } from '../backends/backend.ts';
import { covers, toolName } from '../formats/tools.ts';
import type { Environment, Verdict } from '../workspace/evidence.ts';
import { readShipped } from '../workspace/evidence.ts';
import { type CaseResult, resultOf } from './cases.ts';
import { type Change, type Comparison, compareWithBaseline, compareWithShipped, summarise } from './comparison.ts';
import { unenforced, unobservableChecks } from './limits.ts';
import { type Rate, wilson } from './statistics.ts';
import type { Subject } from './subject.ts';
import { type TriggerResult, triggerResults } from './triggers.ts';
import { verdictOf } from './verdict.ts';

/** What the stored trials say about the present content. */
export interface Results {
  verdict: Verdict;
  reasons: string[];
  warnings: string[];
  cases: CaseResult[];
  /** Over the cases that have a result. */
  passRate: Rate;
  flaky: string[];
  baselineCases: CaseResult[];
  baseline?: Comparison;
  triggers: TriggerResult[];
  sinceShipped?: Change[];
  unusedTools: string[];
  environment: Environment;
  /** Of all the trials behind these results, whenever they ran. */
  usage: Usage;
}

const distinct = (values: (string | undefined)[]): string[] => [
  ...new Set(values.filter((value) => value !== undefined)),
];

export function passRateOf(cases: CaseResult[]): Rate {
  const decided = cases.filter(({ status }) => status !== 'incomplete');
  return wilson(decided.filter(({ status }) => status === 'passed').length, decided.length);
}

function environmentOf(subject: Subject, cases: CaseResult[]): Environment {
  const trials = cases.flatMap((testCase) => testCase.trials);
  return {
    backend: subject.backend.name,
    cliVersions: distinct(trials.map(({ played }) => played.trial.version)),
    models: distinct(trials.map(({ played }) => played.trial.model)),
    judgeModels: distinct(trials.map((trial) => trial.judgeModel)),
    defaultEndpoint: trials.every(({ played }) => played.trial.defaultEndpoint),
  };
}

function unusedTools(subject: Subject, cases: CaseResult[]): string[] {
  const turns = cases.flatMap(({ trials }) => trials.flatMap(({ played }) => played.trial.turns));
  const used = distinct(turns.flatMap(({ calls }) => calls.map((call) => call.name)));
  const granted = turns.length > 0 ? (subject.arms.baseline.turn.tools ?? []) : [];
  return granted.filter((tool) => subject.backend.observes(tool) && !used.some((name) => covers(toolName(tool), name)));
}

function warningsOf({ baseline, triggers, flaky, environment }: Omit<Results, 'warnings'>): string[] {
  const losses = baseline?.cases.filter(({ outcome }) => outcome === 'loss').map(({ id }) => id) ?? [];
  return [
    ...(flaky.length > 0 ? [`Flaky cases, which both passed and failed: ${flaky.join(', ')}.`] : []),
    ...(losses.length > 0 ? [`The bare model did better on: ${losses.join(', ')}.`] : []),
    ...(baseline && baseline.wins === 0 ? ['The agent beat the bare model on no case, so it may add nothing.'] : []),
    ...triggers
      .filter(({ picked, should }) => picked === !should)
      .map(({ prompt, should }) => `Trigger: the agent ${should ? 'was not' : 'was wrongly'} picked for "${prompt}".`),
    ...(environment.defaultEndpoint ? [] : ["Trials ran against a custom endpoint, not the vendor's default one."]),
  ];
}

/** `planned` gives the number of trials that each case should have by now. */
export function collectResults(subject: Subject, planned: (id: string) => number, withBaseline: boolean): Results {
  const { agent, brief, suite, backend } = subject;
  const cases = suite.cases.map((testCase) => resultOf(subject, 'agent', testCase, planned(testCase.id)));
  const baselineCases = suite.cases
    .filter(({ kind }) => withBaseline && kind === 'representative')
    .map((testCase) => resultOf(subject, 'baseline', testCase, 1));
  const shipped = readShipped(agent, backend.name);
  const results = {
    ...verdictOf(cases, brief.tier),
    cases,
    passRate: passRateOf(cases),
    flaky: cases.filter(({ flaky }) => flaky).map(({ id }) => id),
    baselineCases,
    baseline: compareWithBaseline(cases, baselineCases),
    triggers: triggerResults(subject),
    sinceShipped: shipped && compareWithShipped(shipped.cases, cases.map(summarise)),
    unusedTools: unusedTools(subject, cases),
    environment: environmentOf(subject, cases),
    usage: addUsage(...[...cases, ...baselineCases].flatMap(({ trials }) => trials.map((trial) => trial.usage))),
  };
  if (results.verdict === 'incomplete') results.reasons.push(...unobservableChecks(subject));
  return { ...results, warnings: [...warningsOf(results), ...unenforced(subject)] };
}
