import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { addUsage, type Fault, NO_USAGE, type ToolCall } from '../../backends/backend.ts';
import { separateLookups } from '../../backends/lookup-calls.ts';
import type { CallControl } from '../../backends/scheduler.ts';
import { TrialError } from '../../backends/scheduler.ts';
import { SETUP } from '../../workspace/evidence.ts';
import { qualifyName } from '../../workspace/plugin.ts';
import { clip } from '../../workspace/text.ts';
import { loadsSkill, triesSkill } from '../grade/choice.ts';
import type { Services } from '../grade/grader.ts';
import { layVariantFiles } from '../skipped.ts';
import { mergeLayers } from '../tree.ts';
import { countMostTurns } from '../turns.ts';
import type { Case, CellAddress, Simulation, Trial, TrialContext, TrialTurn, TrialUser, Variant } from '../types.ts';
import type { SendTurn, Sharing } from './executor.ts';
import { toSetupSpec } from './setup.ts';
import { askUser } from './simulated-user.ts';
import { stampPastRows, takeTrialVote, toTrialVote } from './vote.ts';

const MAX_TOOL_OUTPUT_CHARS = 8000;
const KILLED: Fault = { cause: 'cancelled', message: 'The run was killed during this trial.' };

let lastEnd = 0;

/** No two trials of a process end at the same time, so their order is certain. */
function takeEndTime(): number {
  lastEnd = Math.max(Date.now(), lastEnd + 1);
  return lastEnd;
}

export function picksAgent({ name, input }: Pick<ToolCall, 'name' | 'input'>, agent: string): boolean {
  return name === 'Agent' && (input as { subagent_type?: string }).subagent_type === agent;
}

/** Claude Code finds a plugin's agent only by its full name. */
function nameInTrial(agent: string, { config: { pluginDir } }: Variant): string {
  return qualifyName(agent, pluginDir && basename(pluginDir));
}

export function isPicked({ trial, variant }: TrialContext, agent: string): boolean {
  if (trial.remote?.picked !== undefined) return trial.remote.picked;
  if (variant.skill) return triesSkill(trial, variant);
  return trial.turns.some(({ calls }) => calls.some((call) => picksAgent(call, nameInTrial(agent, variant))));
}

/** A trigger's conversation is cut off at the choice, so the agent itself is not paid for. */
function watchForChoice({ stopAt }: Case, variant: Variant): CallControl['watch'] {
  let calls = 0;
  const picks = (call: Pick<ToolCall, 'name' | 'input'>, name: string): boolean =>
    variant.skill ? loadsSkill(call, variant) : picksAgent(call, nameInTrial(name, variant));
  return (event) => stopAt && event.type === 'call' && (picks(event, stopAt.agent) || ++calls >= stopAt.calls);
}

/** A model that refuses, or runs on to its limit, has given no answer. That is graded, and not retried until it does. */
function toTurn(
  prompt: string,
  { reply, texts, calls, changes, fault, lookups }: Awaited<ReturnType<SendTurn>>,
): TrialTurn {
  const clipped = calls.map((call) => ({ ...call, output: clip(call.output, MAX_TOOL_OUTPUT_CHARS) }));
  const turn = { prompt, reply: fault ? '' : reply, texts, calls: clipped, changes, ...(lookups && { lookups }) };
  if (!fault) return turn;
  return fault.isModelsOwn ? { ...turn, unanswered: fault.message } : { ...turn, cutOff: true };
}

/**
 * Holds one conversation, and records what was said, called and changed in each turn. An error ends it as an errored
 * trial with the turns so far. It throws only when not even the first turn could start.
 */
export function runTrial(
  { key, variant, testCase }: CellAddress,
  { executor, scheduler, blobs }: Services,
  saveDraft: (draft: Trial) => void,
  sharing?: Sharing,
): Promise<Trial> {
  const { model: resolvedModel, defaultEndpoint } = variant;
  const pastRows = testCase.split === 'exam' ? stampPastRows(variant, blobs) : undefined;
  const { turns: written, simulated } = testCase.user;
  const trial = {
    id: `${Date.now().toString(36)}-${randomUUID().slice(0, 8)}`,
    key,
    variant: variant.identity,
    case: testCase.id,
    turns: [] as TrialTurn[],
    usage: NO_USAGE,
    user: undefined as TrialUser | undefined,
    environment: { resolvedModel, defaultEndpoint, setup: SETUP, userModel: simulated?.model } as Trial['environment'],
    seconds: 0,
    ...(pastRows && { pastRows }),
  };
  const finish = (error?: Fault): Trial => ({
    ...trial,
    status: error ? 'errored' : 'completed',
    error,
    endedAt: takeEndTime(),
    ...(vote && { vote: toTrialVote(vote, error ? undefined : trial.turns.at(-1)?.reply) }),
  });

  async function takeTurn(prompt: string, sendTurn: SendTurn): Promise<Fault | undefined> {
    const control = scheduler.admitCall();
    const slot: CallControl['slot'] = (work) =>
      control.slot(() => {
        const startedAt = performance.now();
        return work().finally(() => (trial.seconds += (performance.now() - startedAt) / 1000));
      });
    const outcome = await sendTurn(prompt, { ...control, slot, watch: watchForChoice(testCase, variant) });
    trial.seconds = Math.max(0, trial.seconds - (outcome.waitedMs ?? 0) / 1000);
    const turn = toTurn(prompt, separateLookups(outcome, variant.config));
    trial.turns.push(trial.turns.length < written.length ? turn : { ...turn, simulated: true });
    trial.usage = addUsage(trial.usage, outcome.usage);
    trial.environment.sandbox = outcome.sandbox === true;
    trial.environment.model ??= outcome.model;
    trial.environment.cliVersion ??= outcome.version;
    return outcome.fault?.isModelsOwn ? undefined : outcome.fault;
  }

  /** An agent that gave no answer has left the user nothing to reply to. */
  async function simulateUser(simulation: Simulation, sendTurn: SendTurn): Promise<Fault | undefined> {
    while (!trial.turns.at(-1)?.unanswered) {
      saveDraft(finish(KILLED));
      const { message, usage = NO_USAGE } = await askUser(simulation, trial.turns, { executor, scheduler });
      const wasCut = message !== undefined && trial.turns.length >= simulation.maxTurns;
      trial.user = { usage: addUsage(trial.user?.usage ?? NO_USAGE, usage), ...(wasCut && { wasCut }) };
      if (message === undefined || wasCut) break;
      const fault = await takeTurn(message, sendTurn);
      if (fault) return fault;
    }
    return undefined;
  }

  const { repository, fixture, files, mocks } = testCase.start;
  const tree = mergeLayers([fixture, files, layVariantFiles({ variant, testCase }, blobs)]);
  const vote = takeTrialVote({ variant, testCase }, tree, blobs);
  // A shared folder stays until the run ends, and no other row starts with this one's file.
  return (testCase.file ? executor : (sharing ?? executor)).converse(
    {
      variant,
      repository,
      setup: toSetupSpec(testCase),
      tree,
      mocks,
      turns: countMostTurns(testCase),
      signal: scheduler.signal,
    },
    async (sendTurn) => {
      try {
        for (const prompt of written) {
          if (trial.turns.length > 0) saveDraft(finish(KILLED));
          const fault = await takeTurn(prompt, sendTurn);
          if (fault) return finish(fault);
        }
        return finish(simulated && (await simulateUser(simulated, sendTurn)));
      } catch (error) {
        if (error instanceof TrialError && trial.turns.length > 0) return finish(error.fault);
        throw error;
      }
    },
  );
}
