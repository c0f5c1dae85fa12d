// What every view of a validation starts with: sentences for a reader who knows no statistics.
import { FEWEST_ROWS } from '../dataset/examples.ts';
import { describeWithdrawal } from '../delivery/standing.ts';
import type { ExamResult } from '../evals/exam/summary.ts';
import { decideExam, isBaselineGuessing, reaches } from '../evals/exam/verdict.ts';
import type { Finding, FindingCode } from '../evals/findings.ts';
import type { ValidationSpec } from '../evals/validation/spec.ts';
import type { Validation, ValidationRun } from '../evals/validation/summary.ts';
import { count } from '../workspace/text.ts';
import { nameBaseline } from './commits.ts';
import { describeAccuracy } from './exam.ts';
import { describeLikelyRange, floorToHundred, roundToHundred } from './figures.ts';

/** It holds no text of a user's or a model's but the agent's name, so it needs no escaping in Markdown. */
export interface Lead {
  /** Beside the agent's name. */
  outcome: string;
  /** What to do, and why. */
  advice: string;
  /** How often it is right on new work. It is absent where it would stand in the way of a failure. */
  accuracy?: string;
  /** The exact figures, unless `accuracy` has said all. */
  figures?: string;
}

export const EXAM_TO_COME = 'tests passed, exam to come';

const BROKE_RULE = 'it broke a rule that it must always keep';

const CAUSES: Partial<Record<FindingCode, string>> = {
  'low-scores': 'too many of its replies scored low',
  'exam-gate': BROKE_RULE,
  'exam-gates-hidden': BROKE_RULE,
  'exam-below-goal': 'it is not right often enough',
  'exam-corrected': 'by your marks, it is not shown to be right often enough',
  'exam-interval': 'for work this risky, it must beat the goal by more',
  'exam-balanced': 'it is wrong too often on the rarer answers',
  error: 'an error kept some tests from finishing',
  'under-way': 'the run did not finish',
  'exam-too-few': 'the exam needs more examples',
  'exam-file-too-new': 'the exam needs newer examples',
  'exam-missing': 'the exam is not finished',
  'exam-unmarked': 'it waits for you to mark some replies',
  'exam-goal-too-low': 'giving one answer every time would meet the goal',
  'exam-idle-floor': 'doing nothing would meet the goal',
  'exam-lifted': 'it meets the goal only without some tasks that it missed',
  'exam-rows-worse': 'the examples that were added may make it worse',
  'exam-no-conversation': 'no back-and-forth was tested',
};

function nameCause({ code }: Finding, { cases, passRate: { passed, total } }: Validation): string | undefined {
  const all = count(cases.length, 'test case');
  if (code === 'case-failed') return `it failed ${total - passed} of ${all}`;
  if (code === 'missing-trials' && total < cases.length) return `it has passed ${passed} of ${all} so far`;
  return code === 'missing-trials' ? 'some tests have yet to run' : CAUSES[code];
}

/** As after a clean `--no-exam`: nothing went wrong, and only the exam is left. */
export function isExamToCome({ spec }: ValidationRun, { verdict, reasons }: Validation): boolean {
  return (
    verdict === 'incomplete' &&
    !spec.shard &&
    reasons.every((reason) => reason.code === 'exam-missing' && reason.params.causes.length === 0)
  );
}

function advise({ spec, state, delivery }: ValidationRun, validation: Validation): string {
  const { name } = spec.brief;
  const causes = [...new Set(validation.reasons.flatMap((reason) => nameCause(reason, validation) ?? []))];
  const why = causes.join(', and ') || 'it failed';
  if (delivery === 'delivered') return `It is delivered, and no longer passes: ${why}. ${describeWithdrawal(name)}`;
  if (validation.verdict === 'no-ship') return `Do not deliver it yet: ${why}.`;
  if (validation.verdict === 'incomplete') return `No verdict yet: ${causes[0] ?? 'some results are missing'}.`;
  if (state === 'stale') return 'It passed its tests, but its files have changed since. Validate it again.';
  if (spec.otherModel) return 'It passed its tests, on another model than its own.';
  if (validation.sinceShipped?.mayBeWorse) return 'It passed its tests, but read what changed before you deliver it.';
  if (!delivery) return 'Ready to deliver: it passed its tests.';
  const first = {
    unapproved: `its brief and suite are not approved as they are. Before delivery, type /build ${name}.`,
    'lacks hosts': `it must pass on its other hosts too. \`agentspawn status ${name}\` gives the command.`,
    'lacks used': `the agents that it uses must be delivered first, where it will find them. \`agentspawn deliver ${name} --dry-run\` says more.`,
  };
  return `It passed its tests, but ${first[delivery]}`;
}

/** The rate alone does not decide whether the goal is met, so the exam's own verdict is asked. */
function compareWithGoal(exam: ExamResult, { brief }: ValidationSpec): string {
  const goal = `your goal of ${exam.goal}`;
  if (decideExam({ ...exam, broken: [], brokenRows: 0 }, brief.tier, brief.name).verdict === 'ship')
    return `, which meets ${goal}`;
  return reaches((exam.calibration ?? exam).rate, exam.goal)
    ? `, which is not yet enough to show that it meets ${goal}`
    : `, which is below ${goal}`;
}

function compareWithBaseline(exam: ExamResult, { variants }: ValidationSpec): string[] {
  const { baseline, total, calibration } = exam;
  if (!baseline) return [];
  const name = nameBaseline(variants[1].backend, variants[1].plain);
  const { conclusion } = baseline;
  const standing = `the agent is ${conclusion === 'unclear' ? 'not clearly better' : `clearly ${conclusion}`}`;
  const subject = `${name.charAt(0).toUpperCase()}${name.slice(1)}`;
  if (conclusion === 'better' && isBaselineGuessing(exam))
    return [`${subject} did worse than guessing, so beating it shows little.`];
  // The baseline's rate must not stand beside one that was measured in another way, or on other tasks.
  if (calibration) return [`By the judge's grades alone, ${standing} than ${name}.`];
  if (baseline.total < total)
    return [`On the ${count(baseline.total, 'task')} that both took, ${standing} than ${name}.`];
  return [
    `${subject} gets ${roundToHundred(baseline.rate, exam.goal)}, ${conclusion === 'unclear' ? 'and' : 'so'} ${standing}.`,
  ];
}

/** Nothing, until a row of the exam has a result. */
export function describePlainAccuracy(exam: ExamResult | undefined, spec: ValidationSpec): string | undefined {
  if (!exam?.total) return undefined;
  const { passed, total, missing, goal, commits, modelWritten, judged, calibration } = exam;
  const verb = commits ? 'Fixes' : 'Right on';
  const tasks = commits ? 'past bugs that it never saw' : `new tasks${modelWritten ? ' that a model wrote' : ''}`;
  const by = calibration ? ', corrected by your marks' : judged ? ', as a model judged them' : '';
  if (missing > 0) return `${verb} ${passed} of ${total} ${tasks} so far${by}, with ${missing} still to go.`;
  if (total < FEWEST_ROWS) return `${verb} ${passed} of ${total} ${tasks}${by}, which are too few to go by.`;
  // The review page has just shown a corrected rate, and the two must agree.
  const share = calibration ? floorToHundred(calibration.rate) : roundToHundred(exam.rate, goal);
  const rate = `about ${share} in 100 ${tasks}${by} (${describeLikelyRange(calibration ?? exam)})`;
  return [
    `${verb} ${rate}${compareWithGoal(exam, spec)}.`,
    ...compareWithBaseline(exam, spec),
    ...(commits?.builderRead.fixes ? ['Its builder saw code from after some fixes, so that may be too high.'] : []),
  ].join(' ');
}

export function describeLead(run: ValidationRun, validation: Validation): Lead {
  const { verdict } = validation;
  const accuracy = describePlainAccuracy(run.exam, run.spec);
  const figures = describeAccuracy(run.exam);
  if (isExamToCome(run, validation))
    return {
      outcome: EXAM_TO_COME,
      advice:
        'It passed its test cases. For a verdict, let it take the exam: validate without `--no-exam` or `--case`.',
      accuracy,
      figures,
    };
  const advice = advise(run, validation);
  return verdict === 'ship' && !accuracy
    ? { outcome: verdict, advice, accuracy: figures }
    : { outcome: verdict, advice, accuracy, figures };
}

export const joinLead = ({ advice, accuracy }: Lead): string => (accuracy ? `${advice} ${accuracy}` : advice);
