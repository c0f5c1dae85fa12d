import { NO_REPLY } from '../../mocks/replies.ts';
import { DELIVERY_WARNINGS, describeOtherModel } from '../../workspace/evidence.ts';
import { findForm } from '../../workspace/forms.ts';
import { count } from '../../workspace/text.ts';
import { listExamWarnings } from '../exam/wording.ts';
import { describeSetting } from '../results/cases.ts';
import { isCurrent, isUsable } from '../results/trial.ts';
import { listFailingCases } from '../results/verdict.ts';
import { deniedCalls, shallowGlobs, unfinishedChanges, unmatchedGlobs } from './file-warnings.ts';
import { nearMisses } from './near-misses.ts';
import { listTrials, type WarningRule, when } from './warning-rule.ts';

const flakyCases: WarningRule = ({ flaky }) =>
  when(flaky, (names) => `Flaky cases, which both passed and failed: ${names}.`);

const droppedFailures: WarningRule = ({ cases }, { failedBefore, cohorts, brief }) => {
  const failing = new Set(listFailingCases(cases, cohorts, brief.tier));
  return when(
    failedBefore.filter((id) => !failing.has(id)),
    (names) =>
      `${DELIVERY_WARNINGS.droppedFailure} ${names} before the suite was changed, and that no longer counts. Unless the suite was wrong, fix the agent.`,
  );
};

const unansweredCalls: WarningRule = ({ cases }) =>
  when(
    listTrials(cases).flatMap(({ trial }) =>
      trial.turns
        .flatMap(({ calls }) => calls.filter(({ output }) => output.includes(NO_REPLY)))
        .map(({ name }) => `${name} in ${trial.case}`),
    ),
    (calls) => `A mock had no reply, so the agent got an error: ${calls}. Add one under evals/mocks/.`,
  );

/** An agent that hangs or loops one time in two would otherwise look as good as its finished trials. */
const unfinishedAttempts: WarningRule = ({ cases }) => {
  const ids = cases
    .filter(({ trials }) => trials.some(isUsable))
    .flatMap(({ allTrials }) => allTrials)
    .filter(({ trial: { error } }) => error?.cause === 'timeout' || error?.cause === 'budget')
    .map(({ trial }) => trial.case);
  return when(ids, (names) => `${count(ids.length, 'other attempt')} ran out of time or budget, in: ${names}.`);
};

const otherSettings: WarningRule = ({ cases }) => {
  const others = cases
    .flatMap(({ allTrials }) => allTrials)
    .filter((result) => !isCurrent(result) && !result.trial.environment.outdated && result.trial.status !== 'errored');
  return when(
    others.map(({ trial }) => describeSetting(trial)),
    (names) =>
      `Earlier trials ran on ${names}. The model or endpoint has changed since, so their passes no longer count. Their failures do, until the agent changes.`,
  );
};

/** Said until they have run again, and by the run that does so. */
const outdatedTrials: WarningRule = ({ cases, baselineCases }, { startedAt }) => {
  const due = [...cases, ...baselineCases].filter(
    ({ trials }) => !trials.some((result) => isUsable(result) && result.trial.endedAt < startedAt),
  );
  const reasons = due.flatMap(({ allTrials }) => allTrials.flatMap(({ trial }) => trial.environment.outdated ?? []));
  return when(reasons, (why) => `Trials of an earlier agentspawn are run again, because ${why}.`);
};

const shard: WarningRule = ({ verdict }, { shard: part }) =>
  part && verdict === 'incomplete'
    ? [
        `This was shard ${part.index} of ${part.count}. Copy the .agentspawn/ folders of all the shards over one another, then validate once more for the verdict. Shards on different machines need the same AGENTSPAWN_KEY.`,
      ]
    : [];

const remoteTrials: WarningRule = ({ cases }) =>
  when(
    listTrials(cases).flatMap(({ trial }) => (trial.remote ? trial.case : [])),
    (names) => `These cases count trials from evidence.json, whose transcripts are on another machine: ${names}.`,
  );

const exam: WarningRule = (_, spec) => (spec.exam ? listExamWarnings(spec.exam) : []);

/** Where the exam has compared the two, it has the last word. */
const baselineLosses: WarningRule = ({ baseline }, spec) => [
  ...when(
    baseline?.cases.filter(({ outcome }) => outcome === 'loss').map(({ id }) => id) ?? [],
    (names) => `The baseline did better on: ${names}.`,
  ),
  ...(baseline &&
  !spec.exam?.baseline &&
  !spec.exam?.missing &&
  !baseline.conclusion.startsWith('better') &&
  (baseline.wins <= baseline.losses || !baseline.conclusion.startsWith('too few'))
    ? [
        `The ${findForm(spec.brief).noun} does not clearly beat the baseline on the suite, so a short prompt may be enough.`,
      ]
    : []),
];

const unchosenCases: WarningRule = ({ cases }) =>
  when(
    listTrials(cases).flatMap(({ chosen, status, trial }) =>
      chosen === false && status === 'passed' ? trial.case : [],
    ),
    (names) =>
      `The skill was not chosen in: ${names}. The model passed those by itself, so they say nothing of the skill.`,
  );

const wrongTriggers: WarningRule = ({ triggers }, { brief }) =>
  triggers
    .filter(({ picked, should }) => picked === !should)
    .map(
      ({ prompt, should }) =>
        `${DELIVERY_WARNINGS.trigger} the ${findForm(brief).noun} ${should ? 'was not' : 'was wrongly'} picked for "${prompt}".`,
    );

const customEndpoint: WarningRule = ({ environment }) =>
  environment.defaultEndpoint ? [] : ["Trials ran against a custom endpoint, not the vendor's default one."];

const otherModel: WarningRule = (_, { otherModel: model, recorded }) => {
  if (!model) return [];
  return [
    recorded
      ? describeOtherModel(model)
      : `This run on ${model} is a comparison: the agent's own verdict is unchanged.`,
  ];
};

const RULES = [
  shard,
  exam,
  flakyCases,
  droppedFailures,
  deniedCalls,
  unansweredCalls,
  unmatchedGlobs,
  nearMisses,
  shallowGlobs,
  unfinishedAttempts,
  unfinishedChanges,
  otherSettings,
  outdatedTrials,
  remoteTrials,
  baselineLosses,
  unchosenCases,
  wrongTriggers,
  customEndpoint,
  otherModel,
];

/** What a reader should know, and what does not change the verdict. */
export const listWarnings: WarningRule = (validation, spec) => [
  ...RULES.flatMap((rule) => rule(validation, spec)),
  ...spec.warnings,
];
