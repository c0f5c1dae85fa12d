import { TrialError } from '../../backends/scheduler.ts';
import { fits } from '../../formats/schema.ts';
import { clip, oneLine } from '../../workspace/text.ts';
import { JUDGE, listExpectationIds, tallyVotes } from '../policy/grades.ts';
import type { Question } from '../run/executor.ts';
import type { Grade, JudgeReason, TrialContext } from '../types.ts';
import { hasLongEdit, type ShownTurn, showConversation } from './conversation.ts';
import type { Grader, Services } from './grader.ts';
import { buildInstructions } from './judge-prompt.ts';
import { buildAnswerSchema, findPendingRubric, type Rubric } from './rubric.ts';
import { leaveUnobserved, mayLackCalls } from './unseen-calls.ts';

export interface JudgeAnswer {
  reason: string;
  quote: string;
  pass?: boolean;
  score?: number;
}

function buildPrompt(
  { testCase }: TrialContext,
  { statements, dimensions }: Rubric,
  conversation: ShownTurn[],
): string {
  const rubric = {
    statements: statements.map(({ property, check }) => ({
      property,
      turn: check.turn,
      toEnd: check.toEnd,
      statement: check.args.join(''),
    })),
    expectations: testCase.expectations.map(({ turn, toEnd, goodAnswer }) => ({ turn, toEnd, goodAnswer })),
    dimensions: dimensions.map(({ property, dimension: { id, anchors } }) => ({ property, id, anchors })),
  };
  return JSON.stringify(
    { sources: testCase.sources, examples: testCase.lessons?.examples, rubric, conversation },
    null,
    1,
  );
}

export function toJudgeReason({ reason, quote }: JudgeAnswer, conversation: ShownTurn[]): JudgeReason {
  const passages = conversation.flatMap(
    ({ user, givenFile, assistant, assistantMeanwhile, toolCalls, changedFiles }) => [
      user,
      givenFile?.text ?? '',
      assistant,
      ...assistantMeanwhile,
      ...toolCalls.flatMap(({ input, output }) => [JSON.stringify(input) ?? '', output]),
      ...changedFiles.flatMap(({ content, diff = '' }) => [content ?? '', diff, diff.replace(/^[-+]/gm, '')]),
    ],
  );
  return { reason, quote, quoteFound: passages.some((text) => oneLine(text).includes(oneLine(quote))) };
}

/** One structured answer from Claude. Anything else is an error, and never a result. */
export async function askForAnswer<T>(
  who: string,
  question: Question,
  { executor, scheduler }: Pick<Services, 'executor' | 'scheduler'>,
): Promise<{ answer: T; model?: string; usage: Grade['usage'] }> {
  const { structured, reply, model, usage } = await scheduler.withRetry(async () => {
    const outcome = await executor.ask(question, scheduler.admitCall());
    if (outcome.fault) throw new TrialError(outcome.fault);
    return outcome;
  });
  if (fits(question.schema, structured)) return { answer: structured as T, model, usage };
  throw new TrialError({
    cause: 'failed',
    message: `${who} did not answer in the required shape: ${clip(reply, 200)}`,
  });
}

/** One call for each rubric. The judge is always Claude, whichever back end ran the trial. */
async function askJudge(context: TrialContext, services: Services): Promise<Grade[]> {
  const rubric = findPendingRubric(context, services.judgeModel);
  if (!rubric) return [];
  const conversation = showConversation(context, services.blobs);
  const prompt = buildPrompt(context, rubric, conversation);
  const mayAbstain = mayLackCalls(context, services.executor);
  const instructions = buildInstructions(context.testCase, mayAbstain);
  const question = { model: rubric.model, instructions, prompt, schema: buildAnswerSchema(rubric, mayAbstain) };
  const {
    answer: answers,
    model,
    usage,
  } = await askForAnswer<Record<string, JudgeAnswer>>('The judge', question, services);

  const { lessons } = context.testCase;
  const shared = {
    trial: context.trial.id,
    by: { grader: JUDGE, version: rubric.model, model, ...(lessons && { lessons: lessons.version }) },
    ...(hasLongEdit(context, services.blobs) && { sawLongEdit: true }),
  };
  const votes = rubric.statements.map(({ property, check, earlierVotes }): Grade => {
    const answer = answers[property] as JudgeAnswer;
    // With `null` the judge abstains, which does not lift an earlier vote against.
    if (answer.pass === null && earlierVotes.length === 0)
      return { ...shared, check: check.id, ...leaveUnobserved(context, check) };
    const vote = { pass: answer.pass === true, ...toJudgeReason(answer, conversation) };
    return { ...shared, check: check.id, ...tallyVotes([...earlierVotes, vote], context.testCase) };
  });
  const expectations = listExpectationIds(context.testCase);
  const scores = rubric.dimensions.map(({ property, dimension: { check } }): Grade => {
    const answer = answers[property] as JudgeAnswer;
    return {
      ...shared,
      check,
      status: 'scored',
      value: answer.score,
      expectations,
      ...toJudgeReason(answer, conversation),
    };
  });
  return [...votes, ...scores].map((grade, index) => (index === 0 ? { ...grade, usage } : grade));
}

export const judgeGrader: Grader = {
  cost: 'model',
  hasWork: (context, judgeModel) => findPendingRubric(context, judgeModel) !== undefined,
  grade: askJudge,
};
