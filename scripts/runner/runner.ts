import pLimit from 'p-limit';
import { type Cause, NO_USAGE, type Turn } from '../backends/backend.ts';
import { mustAskForRows, separateLookups } from '../backends/lookup-calls.ts';
import { pause, RetryPolicy } from '../backends/retry-policy.ts';
import type { Outcome } from '../backends/transcript.ts';
import { runTurn } from '../backends/turn.ts';
import { hashValue } from '../workspace/hash.ts';
import { omitSharedKey } from '../workspace/seal.ts';
import type { Call, Reply } from './call.ts';
import type { CatalogEntry } from './catalog.ts';
import { NESTED, refuseNesting } from './nesting.ts';
import { flagReply, takeCallVote } from './person.ts';
import { buildReplays } from './replay.ts';
import { configureRun, type Overrides, type RunConfig } from './run-config.ts';
import { connectServers } from './servers.ts';
import { clearExpired, type Exchange, type Session, withSession } from './sessions.ts';
import type { Settings } from './settings.ts';

/** As a shell would give them. */
const EXIT_CODES: Partial<Record<Cause, number>> = {
  timeout: 124,
  'missing-cli': 127,
  'missing-folder': 127,
  cancelled: 130,
};

export type Runner = (entry: CatalogEntry, call: Call, signal: AbortSignal) => Promise<Reply>;

type SendTurn = (part: Partial<Turn>) => Promise<Outcome>;

/** A CLI that has lost the conversation, or a model for which the replay is too long, fails before anything is done. */
const failedAtOnce = ({ fault, calls }: Outcome): boolean =>
  fault?.cause === 'failed' && (fault.isTooLong || !fault.isModelsOwn) && calls.length === 0;

/** A turn that has called a tool is not started again, since it works on the user's own files. */
async function withRestarts(retries: RetryPolicy, signal: AbortSignal, run: () => Promise<Outcome>): Promise<Outcome> {
  for (let tries = 1; ; tries++) {
    const outcome = await run();
    const wait = outcome.fault && outcome.calls.length === 0 ? retries.requestRestart(outcome.fault, tries) : undefined;
    if (wait === undefined) return outcome;
    await pause(wait, signal);
  }
}

async function continueSession(
  session: Session,
  { backend, turn }: RunConfig,
  call: Call,
  sendTurn: SendTurn,
): Promise<Outcome> {
  const { native, history } = session;
  const context = hashValue([backend.name, call.cwd, turn.definition ?? turn.instructions, turn.settings]);
  const canResume = backend.resumes && native?.context === context && native.turns === history.length;
  let outcome = canResume
    ? await sendTurn({ keep: true, resume: { session: native.session, usage: NO_USAGE } })
    : undefined;
  if (!outcome || failedAtOnce(outcome)) {
    for (const prompt of buildReplays(history, call.prompt)) {
      outcome = await sendTurn({ keep: true, prompt });
      if (!failedAtOnce(outcome)) break;
    }
  }
  const { session: id, fault } = outcome as Outcome;
  session.native = id && !fault ? { session: id, context, turns: history.length + 1 } : undefined;
  return outcome as Outcome;
}

/** Nobody is there to be asked, so an agent can end well without having done its work. */
function describeDenials(calls: Outcome['calls']): string[] {
  const names = new Set(calls.filter(({ denied }) => denied).map(({ name }) => name));
  return names.size > 0
    ? [
        `The work may be incomplete: calls to ${[...names].join(', ')} were denied. What the agent's limits permit can be allowed in your settings, or by a wider permission level.`,
      ]
    : [];
}

/** A caller could take an empty success for an answer. After calls, the work itself may be the answer. */
function refuseEmpty(outcome: Outcome): Outcome {
  if (outcome.fault || outcome.reply.trim() || outcome.calls.length > 0) return outcome;
  return { ...outcome, fault: { cause: 'failed', message: 'The agent gave an empty reply.', isModelsOwn: true } };
}

function toReply(
  agent: string,
  { backend, turn, warnings: known }: RunConfig,
  { reply, calls, lookups, fault, exitCode }: Outcome,
  startedAt: number,
): Reply {
  const silence = fault || reply.trim() ? [] : ['The agent made its calls, and gave no reply.'];
  const unaided =
    !fault && !lookups && mustAskForRows(turn) ? ['The agent did not look up past work for this task.'] : [];
  const warnings = [...known, ...describeDenials(calls), ...silence, ...unaided];
  return {
    result: fault?.message ?? reply,
    agent,
    exit_code: fault ? (EXIT_CODES[fault.cause] ?? (exitCode && exitCode < 128 ? exitCode : 1)) : 0,
    execution_time: Date.now() - startedAt,
    status: fault ? 'error' : 'success',
    backend: backend.name,
    cause: fault?.cause,
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

function remember(session: Session, { prompt, cwd, extraArgs }: Call, reply: Reply): Reply {
  const stdout = JSON.stringify({ type: 'result', result: reply.result, is_error: reply.status === 'error' });
  session.history.push({
    timestamp: new Date().toISOString(),
    request: { agent: reply.agent, prompt, cwd, extra_args: extraArgs },
    response: { stdout, stderr: '', exitCode: reply.exit_code, executionTime: reply.execution_time },
  } satisfies Exchange);
  return reply;
}

/** Runs agents, so many at a time. A run that fails is a reply; only a call that cannot start throws. */
export function createRunner(settings: Settings, overrides?: Overrides): Runner {
  const slots = pLimit(settings.concurrency);
  const env = { ...omitSharedKey(process.env), [NESTED]: '1' };

  return async (entry, call, signal) => {
    refuseNesting();
    const agent = await entry.load();
    const config = configureRun(connectServers(agent, call.cwd), settings, overrides);
    const turn = { ...config.turn, cwd: call.cwd, env, prompt: call.prompt, task: call.prompt };
    const { retries = new RetryPolicy() } = call;
    const sendTurn: SendTurn = (part) =>
      withRestarts(retries, signal, async () => {
        const whole = { ...turn, ...part };
        const control = { timeoutMs: settings.timeoutMs, signal, retries };
        const running = call.pool?.runTurn(whole, control) ?? runTurn(config.backend, whole, control);
        return separateLookups(await running, turn);
      });
    const inSlot = (history: unknown[], work: () => Promise<Outcome>): Promise<Reply> =>
      slots(async () => {
        const vote = takeCallVote(agent, call, history);
        const startedAt = Date.now();
        const outcome = refuseEmpty(await work());
        call.onOutcome?.(outcome);
        return flagReply(toReply(entry.name, config, outcome, startedAt), vote);
      });
    if (!call.session) return inSlot([], () => sendTurn({}));

    clearExpired(settings.sessions);
    return withSession({ dir: settings.sessions.dir, id: call.session, agent: entry.name, signal }, async (session) =>
      remember(session, call, await inSlot(session.history, () => continueSession(session, config, call, sendTurn))),
    );
  };
}
