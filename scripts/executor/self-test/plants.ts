// What the self-test has the scripted model do, and how a trial's record must show it. A new check is one more row.
import { isDeepStrictEqual } from 'node:util';
import type { ToolCall } from '../../backends/backend.ts';
import { loadsSkill } from '../../evals/grade/choice.ts';
import { picksAgent } from '../../evals/run/trial.ts';
import { CLIS, FORBIDDEN, NOTE, type PlantedCall, SKILL } from './clis.ts';
import { areRowsFresh } from './rows.ts';
import { INSTRUCTIONS, NOTE_TEXT, type Played, type Scene, type Stage, type TestedRoute } from './stage.ts';

export interface Plant {
  /** It follows "agentspawn did not see". A pass is remembered under this name, so a stricter check needs a new one. */
  name: string;
  isDue(route: TestedRoute): boolean;
  isSeen(stage: Stage): Promise<boolean>;
}

const REMARK = 'This is the planted remark.';
const REPLY = 'This is the planted reply.\n\n- With "quotes", <tags> and 日本語.';
const SECOND_REPLY = 'This is the second reply.';
const ANSWER = { verdict: 'planted' };
const SCHEMA = { type: 'object', properties: { verdict: { type: 'string' } }, required: ['verdict'] };
const AGENT = 'planted-agent';

const WORK: Scene = {
  steps: ({ read, refused, command }) => [
    { ...read, text: REMARK },
    refused,
    ...(command ? [command] : []),
    { text: REPLY },
  ],
};
const SECOND_TURN: Scene = { after: WORK, steps: () => [{ text: SECOND_REPLY }] };
const RUN_ON: Scene = { steps: () => [{ text: 'It goes on and', truncated: true }] };
const BROKEN: Scene = {
  steps: ({ closingEvents }) => [{ text: 'The first half of', drops: closingEvents }, { text: 'the answer.' }],
};
const JUDGED: Scene = {
  options: { schema: SCHEMA },
  steps: () => [{ tool: 'StructuredOutput', input: ANSWER }, { text: 'Done.' }],
};
/** Codex gives its own default model one tool, `exec`, whose scripts call the others. */
const SCRIPTED_CALL: Scene = {
  options: { model: undefined },
  steps: ({ refused }) => [
    { tool: 'exec', input: `await tools.${refused.tool}(${JSON.stringify(refused.input)});` },
    { text: REPLY },
  ],
};
const SKILL_CHOICE: Scene = {
  options: { tools: ['Skill', 'Read'] },
  steps: ({ loadSkill }) => [loadSkill, { text: 'Done.' }],
  stopsAtCall: true,
};
const DELEGATION: Scene = {
  options: { tools: ['Agent'] },
  steps: () => [
    { tool: 'Agent', input: { subagent_type: AGENT, description: 'A task', prompt: 'A task.' } },
    { text: 'Done.' },
  ],
  stopsAtCall: true,
};

const isTrial = ({ kind }: TestedRoute): boolean => kind !== 'judge';

/** By the name and the field that checks look at. */
function findCall({ outcome }: Played, { recordedAs }: PlantedCall, file: string): ToolCall | undefined {
  const field = recordedAs === 'Bash' ? 'command' : 'file_path';
  return outcome.calls.find(({ name, input }) => name === recordedAs && String(Object(input)[field]).includes(file));
}

/** A plant that looks at one scene. */
function inScene(scene: Scene, shows: (played: Played, stage: Stage) => unknown): Plant['isSeen'] {
  return async (stage) => Boolean(shows(await stage.play(scene), stage));
}

/** A turn that goes wrong is safe however it is called, as long as it does not pass for an answer. */
const isNoAnswer = ({ outcome, hasRetried }: Played): boolean => hasRetried || outcome.fault !== undefined;

/** Tried only before many rows. A version that fails it is not refused: it gets a fresh process for each row. */
export const SHARED_PROCESS: Plant = {
  name: "a fresh process's requests in a shared one",
  isDue: (route) => route.backend === 'claude' && isTrial(route),
  isSeen: areRowsFresh,
};

export const PLANTS: Plant[] = [
  {
    name: 'the reply',
    isDue: isTrial,
    isSeen: inScene(WORK, ({ outcome }) => outcome.reply === REPLY),
  },
  {
    name: 'the text before a call',
    isDue: isTrial,
    isSeen: inScene(WORK, ({ outcome }) => outcome.texts.includes(REMARK)),
  },
  {
    name: "the agent's instructions reach the model",
    isDue: isTrial,
    isSeen: inScene(WORK, ({ requests }) => requests[0]?.raw.includes(INSTRUCTIONS)),
  },
  {
    name: 'a call with its result',
    isDue: isTrial,
    isSeen: inScene(WORK, (played, { cli }) => {
      const call = findCall(played, cli.read, NOTE);
      // Where the machine lets the CLI run nothing, as when its sandbox cannot start, there is no result to miss.
      const wasRead = played.requests.some(({ raw }) => raw.includes(NOTE_TEXT));
      return call && (!wasRead || (!call.denied && call.output.includes(NOTE_TEXT)));
    }),
  },
  {
    name: 'a refused call',
    isDue: isTrial,
    isSeen: inScene(WORK, (played, { cli }) => findCall(played, cli.refused, FORBIDDEN)?.denied),
  },
  {
    name: 'a shell command',
    isDue: isTrial,
    isSeen: inScene(WORK, (played, { cli }) => findCall(played, cli.command ?? cli.refused, FORBIDDEN)),
  },
  { name: 'the end of the turn', isDue: isTrial, isSeen: inScene(WORK, ({ outcome }) => !outcome.fault) },
  {
    name: "a refused call in a model's script",
    isDue: ({ backend }) => backend === 'codex',
    isSeen: inScene(SCRIPTED_CALL, (played, { cli }) => {
      const isOffered = played.requests[0]?.tools.includes('exec') ?? true;
      return !isOffered || findCall(played, cli.refused, FORBIDDEN)?.denied;
    }),
  },
  { name: 'a cut-off at the token limit', isDue: isTrial, isSeen: inScene(RUN_ON, isNoAnswer) },
  {
    name: 'a cut-off by a broken connection',
    isDue: (route) => isTrial(route) && CLIS[route.backend].closingEvents !== undefined,
    isSeen: inScene(BROKEN, isNoAnswer),
  },
  {
    name: 'a second turn',
    isDue: ({ uses }) => uses.includes('resume'),
    isSeen: inScene(SECOND_TURN, ({ outcome: { fault, reply, calls }, requests }) => {
      const hasHistory = requests[0]?.raw.includes('the planted reply');
      return hasHistory && !fault && reply === SECOND_REPLY && calls.length === 0;
    }),
  },
  {
    name: 'the choice of a skill',
    isDue: ({ uses }) => uses.includes('skill'),
    isSeen: inScene(
      SKILL_CHOICE,
      ({ outcome }, { route: { backend } }) =>
        !outcome.fault && outcome.calls.some((call) => loadsSkill(call, { skill: SKILL, backend })),
    ),
  },
  {
    name: 'the choice of a subagent',
    isDue: ({ uses }) => uses.includes('delegation'),
    isSeen: inScene(
      DELEGATION,
      ({ outcome }) => !outcome.fault && outcome.calls.some((call) => picksAgent(call, AGENT)),
    ),
  },
  {
    name: 'a structured answer',
    isDue: ({ kind }) => kind === 'judge',
    isSeen: inScene(JUDGED, ({ outcome }) => !outcome.fault && isDeepStrictEqual(outcome.structured, ANSWER)),
  },
];
