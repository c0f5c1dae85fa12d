// Which grades count. A suite keeps the worst grade that it ever saw. A row keeps the first, so that its rate is unbiased.
import type { Case, Grade, JudgeReason, ScoredDimension, TrialContext, Variant, Vote } from '../types.ts';

export const JUDGE = 'judge';
export const DEFAULT_JUDGE = 'sonnet';

const VOTES_TO_CONFIRM_FAILURE = 3;

/** No bar is higher than this, so only a lower score can count against a verdict. */
const HIGHEST_BAR = 5;

export function listExpectationIds({ expectations }: Case): string[] {
  return expectations.map(({ id }) => id).sort();
}

/** Whether the judge knew exactly the case's present `expect:` lines when it gave this score. */
export function knewExpectations({ expectations = [] }: Pick<Grade, 'expectations'>, testCase: Case): boolean {
  const ids = listExpectationIds(testCase);
  return ids.length === expectations.length && ids.every((id, index) => id === expectations[index]);
}

/**
 * One failed case stops a delivery, so in the suite a vote against gets two more. A row gets one vote, pass or fail:
 * a second chance for failures alone would lift a rate of 70% to 85%.
 */
export function tallyVotes(votes: Vote[], { split }: Case): Pick<Grade, 'status' | 'votes'> & JudgeReason {
  const isDecided = split !== 'suite' || votes[0]?.pass || votes.length >= VOTES_TO_CONFIRM_FAILURE;
  const passes = votes.filter(({ pass }) => pass).length * 2 > votes.length;
  const { reason, quote, quoteFound } = votes.find(({ pass }) => pass === passes) as Vote;
  return { status: isDecided ? (passes ? 'passed' : 'failed') : 'open', votes, reason, quote, quoteFound };
}

/** The latest grade of a vote on this check that has begun and is not yet decided. */
export function findOpenVote(grades: Grade[], check: string): Grade | undefined {
  const own = grades.filter((grade) => grade.check === check && grade.votes);
  const isOvertaken = ({ by, votes = [] }: Grade): boolean =>
    own.some((other) => other.by.version === by.version && (other.votes?.length ?? 0) > votes.length);
  return own.find((grade) => grade.status === 'open' && !isOvertaken(grade));
}

/** The judge found that its answer depends on calls that it could not be shown. */
export function isAbstention({ by, error }: Grade): boolean {
  return by.grader === JUDGE && error === 'unobserved';
}

/**
 * The version of the grader of `run` checks. Before it had one, a check's own server was refused under `network:`.
 * From 3 on, every case's commands are also tried on its starting files.
 */
export const COMMAND_VERSION = '3';

function mayBeProxysFault({ by, status, sandbox, reason = '' }: Grade): boolean {
  const isOlderFailure = by.grader === 'command' && !by.version && status === 'failed' && sandbox === true;
  return isOlderFailure && /\b403\b|is not under `network:`/.test(reason);
}

/** Such a check runs again, which calls no model. Without `network:` there was no proxy, so its failure stands. */
export function dropProxyFailures({ config }: Variant, grades: Grade[]): Grade[] {
  return config.network?.length ? grades.filter((grade) => !mayBeProxysFault(grade)) : grades;
}

/** Of a trial's stored grades, oldest first, those that may count. For a row: the first of each, by today's judge, and any broken gate. */
export function selectGrades(testCase: Case, stored: Grade[], judgeModel = DEFAULT_JUDGE): Grade[] {
  if (testCase.split === 'suite') return stored;
  const isEligible = (grade: Grade): boolean =>
    grade.by.grader !== JUDGE ||
    (grade.by.version === judgeModel &&
      grade.by.lessons === testCase.lessons?.version &&
      (grade.status !== 'scored' || knewExpectations(grade, testCase)));
  const breaksGate = ({ status, check }: Grade): boolean =>
    status === 'failed' && testCase.checks.some(({ id, gate }) => gate && id === check);
  return [...stored.filter(breaksGate), ...stored.filter(isEligible)]
    .filter((grade, index, kept) => kept.findIndex(({ check }) => check === grade.check) === index)
    .map((grade) => (grade.votes ? { ...grade, ...tallyVotes(grade.votes.slice(0, 1), testCase) } : grade));
}

/** Whether it ran in the way, on the models and at the kind of endpoint that a trial would now. */
export function isCurrent({ variant, testCase, trial: { environment } }: TrialContext): boolean {
  const { resolvedModel = variant.model, outdated, userModel } = environment;
  if (outdated || userModel !== testCase.user.simulated?.model) return false;
  return environment.defaultEndpoint === variant.defaultEndpoint && resolvedModel === (variant.model ?? resolvedModel);
}

/** A failure outranks any other grade. So does a vote that no run will finish: its trial is gone, or not current. */
export function findDecidingGrade(context: TrialContext, check: string): Grade | undefined {
  const own = context.grades.filter((grade) => grade.check === check);
  const failed = own.find(({ status }) => status === 'failed');
  if (failed) return failed;
  const vote = findOpenVote(own, check);
  if (vote) return context.trial.status === 'lost' || !isCurrent(context) ? { ...vote, status: 'failed' } : vote;
  return own.findLast(({ status }) => status === 'passed') ?? own[0];
}

/** The lowest score whose `expect:` lines are all still there, so that adding one cannot raise a score. */
export function findDecidingScore({ testCase, grades }: TrialContext, { check }: ScoredDimension): Grade | undefined {
  const isPresent = (id: string): boolean => testCase.expectations.some((expectation) => expectation.id === id);
  return grades
    .filter((grade) => grade.check === check && (grade.expectations ?? []).every(isPresent))
    .sort((a, b) => (a.value ?? 0) - (b.value ?? 0))[0];
}

/** Such a grade is also kept outside the workspace, so that removing its record does not undo it. */
export function mayCountAgainst({ status, value = HIGHEST_BAR, votes = [] }: Grade): boolean {
  return status === 'failed' || value < HIGHEST_BAR || votes.some(({ pass }) => !pass);
}
