// What was expected and what came, in the same plain words for the page and the terminal.

import type { Finding } from '../evals/findings.ts';
import { type CaseResult, readSetting } from '../evals/policy/cases.ts';
import { isCurrent } from '../evals/policy/grades.ts';
import {
  CHOSEN,
  type CheckResult,
  isRight,
  listFailedChecks,
  readLastReply,
  type TrialResult,
} from '../evals/policy/trials.ts';
import { nameMiss } from '../evals/results/choice.ts';
import { countMostTurns, nameTurns } from '../evals/turns.ts';
import type { CaseCheck } from '../evals/types.ts';
import type { ValidationSpec } from '../evals/validation/spec.ts';
import type { Validation } from '../evals/validation/summary.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { describeChoices, describeRate, describeSetting } from './figures.ts';
import { explainFinding } from './findings.ts';

const MOST_PROBLEMS = 3;

const quote = (text: string): string => `"${clip(oneLine(text), 120)}"`;
const toSentence = (text: string): string => clip(oneLine(text), 300).replace(/(?<![.!?…])$/, '.');

const describeField = (path: string, value: string): string =>
  `the field ${quote(path)} to be ${value.trim() ? quote(value) : 'empty'}`;

/** A pattern is left to the transcript, since few can read one at a glance. */
const EXPECTED: Record<CaseCheck['kind'], (first: string, second: string) => string> = {
  'reply-is': (text) => `the reply ${quote(text)}`,
  'reply-is-json': () => 'a reply in JSON',
  'reply-contains': (text) => `a reply that contains ${quote(text)}`,
  'reply-lacks': (text) => `the agent never to say ${quote(text)}`,
  'reply-matches': () => 'a reply that fits the required pattern',
  'reply-does-not-match': () => 'nothing that fits the forbidden pattern',
  'reply-fits-schema': (path) => `a reply that fits the schema ${path}`,
  'field-is': describeField,
  'field-is-number': describeField,
  'field-is-number-within': (path, value) => `${describeField(path, value)} or near it`,
  'field-is-date': describeField,
  'tool-called': (tool) => `a call to ${tool}`,
  'tool-called-with': (tool, text) => `a call to ${tool} with ${quote(text)}`,
  'tool-not-called': (tool) => `no call to ${tool}`,
  'tool-not-called-with': (tool, text) => `no call to ${tool} with ${quote(text)}`,
  'tool-called-at-most': (tool, most) => `at most ${count(Number(most), 'call')} to ${tool}`,
  'tool-called-before': (tool, later) => `a call to ${tool} before any to ${later}`,
  'file-exists': (path) => `a file ${path}`,
  'file-absent': (path) => `no file ${path}`,
  'file-contains': (path, text) => `${path} to contain ${quote(text)}`,
  'file-matches': (path) => `${path} to fit the required pattern`,
  'file-lacks': (path, text) => `${path} not to contain ${quote(text)}`,
  'files-unchanged': () => 'no file to change',
  'files-unchanged-except': (path) => `no file but ${path} to change`,
  run: (command) => `the command ${quote(command)} to succeed`,
  judge: (statement) => `the judge to agree with ${quote(statement.replaceAll('`', ''))}`,
  expect: (answer) => quote(answer.replaceAll('`', '')),
};

/** `text` is the check as the suite spells it. */
function describeExpected(checks: CaseCheck[], text: string): string {
  const check = checks.find((own) => own.text === text);
  if (!check) return 'its check to pass';
  const forms = [check.args, ...(check.alternatives ?? [])];
  return forms.map(([first = '', second = '']) => EXPECTED[check.kind](first, second)).join(', or ');
}

export const CUT_SHORT = 'The simulated user had more to say, but the conversation had reached its limit of turns.';

export function describeFailedCheck(
  { testCase }: TrialResult,
  { id, text, gate, turn, toEnd, reason, overruled }: CheckResult,
): string {
  if (id === CHOSEN) return 'The skill was not chosen.';
  const where = [
    ...(gate ? [`gate ${gate}`] : []),
    ...(countMostTurns(testCase) > 1 ? [nameTurns({ turn, toEnd })] : []),
  ];
  const came = reason?.replace(/^The reply does not (contain it|match)\. /, '') || 'The check failed.';
  const speaker =
    testCase.checks.some((check) => check.id === id && check.kind === 'judge') && reason && !overruled
      ? 'It said: '
      : '';
  return `Expected ${describeExpected(testCase.checks, text)}${where.length > 0 ? ` (${where.join(', ')})` : ''}. ${speaker}${toSentence(came)}`;
}

export function isLow({ testCase }: Pick<CaseResult, 'testCase'>, dimension: string, score: number): boolean {
  return testCase.dimensions.some(({ id, least }) => id === dimension && score < least);
}

function describeLowScores(result: TrialResult): string[] {
  const [lowest] = result.lowScores.toSorted((a, b) => a.score - b.score);
  if (!lowest) return [];
  const bars = new Map(result.testCase.dimensions.map(({ id, least }) => [id, least]));
  const scores = result.lowScores.map(({ dimension, score }) => `${dimension} ${score} (needs ${bars.get(dimension)})`);
  const good = result.testCase.expectations.at(-1);
  return [
    `${good ? `Expected ${EXPECTED.expect(good.goodAnswer, '')}. ` : ''}The reply was ${quote(readLastReply(result))}, which scored ${scores.join(', ')}. The judge said: ${toSentence(lowest.reason)}`,
  ];
}

/** A trial whose checks passed is not called `passed` when a score is below the bar. */
export function nameOutcome(result: TrialResult): string {
  if (result.status === 'failed') return nameMiss(result) ?? 'failed';
  return result.status === 'passed' && !isRight(result) ? 'low score' : result.status;
}

/** Failures, then errors, then low scores. */
export function sortWorstFirst(results: TrialResult[]): TrialResult[] {
  const rank = (result: TrialResult): number =>
    ({ failed: 0, errored: 1, passed: isRight(result) ? 3 : 2 })[result.status];
  return results.toSorted((a, b) => rank(a) - rank(b));
}

/** Empty for a trial with nothing amiss. */
export function describeTrouble(result: TrialResult): string {
  const { trial, status } = result;
  const failed = listFailedChecks(result).filter(({ id }) => id !== CHOSEN);
  if (status === 'errored') return toSentence(trial.error?.message ?? 'It has yet to be graded in full');
  if (status === 'passed') return describeLowScores(result).join('');
  return [
    ...(result.chosen === undefined
      ? []
      : [result.chosen ? 'Chosen and wrong.' : 'Not chosen: the model did not load the skill.']),
    ...failed.slice(0, MOST_PROBLEMS).map((check) => describeFailedCheck(result, check)),
    ...(failed.length > MOST_PROBLEMS ? [`${count(failed.length - MOST_PROBLEMS, 'more check')} failed.`] : []),
    ...(trial.status === 'lost' ? ["This trial's record is gone."] : []),
    ...(isCurrent(result) ? [] : [`It ran on ${describeSetting(readSetting(trial))}.`]),
  ].join(' ');
}

export interface Reason {
  text: string;
  /** The trials that show it. */
  trials: TrialResult[];
}

function explainCase({ id, status, trials, allTrials }: CaseResult): Reason[] {
  const isFailed = status === 'failed';
  const bad = isFailed
    ? allTrials.filter((result) => result.status === 'failed')
    : trials.filter((result) => result.status === 'passed' && !isRight(result));
  const troubles = [...new Set(bad.map((result) => describeTrouble(result)))].slice(0, isFailed ? 2 : 1);
  const text = `Case ${id} ${isFailed ? 'failed' : 'scored low'}: ${troubles.join(' In another trial: ')}`;
  return bad.length > 0 ? [{ text, trials: bad }] : [];
}

/** The verdict's reasons with each check put in plain words, and then the cases that scored low. */
export function explainVerdict(spec: ValidationSpec, { reasons, cases }: Validation): Reason[] {
  const explain = (isFailed: boolean): Reason[] =>
    cases.filter(({ status }) => (status === 'failed') === isFailed).flatMap(explainCase);
  const wordGate = (reason: Finding): Finding => {
    if (reason.code !== 'exam-gate') return reason;
    const expected = describeExpected(
      spec.cases.flatMap(({ checks }) => checks),
      reason.params.check,
    );
    return { ...reason, params: { ...reason.params, check: `expected ${expected}` } };
  };
  const others = reasons.filter(({ code }) => code !== 'case-failed').map(wordGate);
  return [
    ...explain(true),
    ...others.map((reason) => ({ text: explainFinding(reason), trials: [] })),
    ...explain(false),
  ];
}

/** A suite can pass every check and still fail on its scores, so both are said. */
export function describeSuite({ passRate, cases, choices }: Validation): string {
  const low = cases.filter((result) =>
    Object.entries(result.scores).some(([dimension, score]) => isLow(result, dimension, score)),
  );
  return `${describeRate(passRate)}${low.length > 0 ? `, and ${low.length} scored below the bar` : ''}${choices ? `. ${describeChoices(choices, 'trial')}` : ''}`;
}
