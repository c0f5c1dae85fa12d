import type { ToolCall } from '../backends/backend.ts';
import { claude } from '../backends/claude.ts';
import { cleanEnvironment } from '../backends/environment.ts';
import { fits } from '../formats/schema.ts';
import { clip } from '../workspace/text.ts';
import { type Caller, TrialError } from './caller.ts';
import { inFolder } from './folder.ts';
import instructions from './judge-prompt.md?raw';
import { answerSchema, rubricKey, rubricOf } from './rubric.ts';
import { fileChanges, type Played } from './scenes.ts';
import { type Answer, saveTrial } from './store.ts';

export const DEFAULT_JUDGE = 'sonnet';

const MAX_OUTPUT_CHARS = 4000;
const MAX_FILE_CHARS = 20_000;
const TELLING_LINE_CHARS = 30;

/** Leaves out the calls that would show the judge the agent's instructions, or that it has any. */
function blind({ subject, arm }: Played, calls: ToolCall[]): ToolCall[] {
  const paths = Object.keys(subject.arms[arm].files);
  if (paths.length === 0) return calls;
  const { definition, skills } = subject.source;
  const lines = [definition, ...skills.map((skill) => skill.matter)]
    .flatMap(({ body }) => body.split('\n'))
    .filter((line) => line.length >= TELLING_LINE_CHARS);
  const tells = [...paths, `agent-files/${subject.agent.name}`, ...lines];
  return calls.filter(({ name, input, output }) => {
    const seen = JSON.stringify(input) + output;
    return name !== 'Skill' && !tells.some((tell) => seen.includes(tell));
  });
}

function conversationOf(played: Played): object[] {
  const changes = fileChanges(played);
  return played.trial.turns.map(({ prompt, calls, texts, reply }, index) => ({
    turn: index + 1,
    user: prompt,
    toolCalls: blind(played, calls).map((call) => ({ ...call, output: clip(call.output, MAX_OUTPUT_CHARS) })),
    changedFiles: changes[index]?.map(({ path, after }) => ({
      path,
      content: after === undefined ? null : clip(after, MAX_FILE_CHARS),
    })),
    assistantMeanwhile: texts.filter((text) => text !== reply),
    assistant: reply,
  }));
}

/** One call, with no tools and no history. The judge is always Claude, whichever back end ran the trial. */
export async function judge(played: Played, model: string, caller: Caller): Promise<void> {
  const { subject, testCase, trial } = played;
  const rubric = rubricOf(subject.suite, testCase);
  const schema = answerSchema(rubric);
  const prompt = JSON.stringify({ rubric, conversation: conversationOf(played) }, null, 1);
  const outcome = await inFolder(subject, {}, ({ cwd, tmp }) => {
    const env = cleanEnvironment(tmp, claude);
    return caller.call(claude, {
      cwd,
      env,
      prompt,
      instructions,
      bare: true,
      model,
      permission: 'trial',
      tools: [],
      schema,
      maxSteps: 4,
    });
  });
  if (outcome.session) claude.forget?.(outcome.session);
  if (!fits(schema, outcome.structured)) {
    throw new TrialError({
      cause: 'failed',
      message: `The judge did not answer in the required shape: ${clip(outcome.reply, 200)}`,
    });
  }
  const answers = outcome.structured as Record<string, Answer>;
  trial.judgements[rubricKey(rubric)] = { answers, asked: model, model: outcome.model, usage: outcome.usage };
  saveTrial(subject.agent, trial);
}
