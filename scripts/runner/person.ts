// Flags the tasks of real use that need a person.
import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { MOST_FILE_BYTES } from '../lookup/task-texts.ts';
import { needsPerson, openVoting, type RowVote, type TakeVote } from '../lookup/vote.ts';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { ifPresent, readRange } from '../workspace/files.ts';
import { isInside } from '../workspace/paths.ts';
import type { Call, Reply } from './call.ts';
import type { RunnableAgent } from './catalog.ts';
import { isReplayable } from './sessions.ts';

/** A batch loads its agent once, and so opens its rows once. */
const opened = new WeakMap<RunnableAgent, TakeVote | undefined>();

function openFolder(folder: string): TakeVote | undefined {
  try {
    return openVoting((name) => ifPresent(() => readFileSync(join(folder, name))));
  } catch (error) {
    throw new Failure(
      'usage',
      `The agent's past rows in ${folder} cannot be read. ${errorMessage(error)} Deliver the agent again.`,
    );
  }
}

/** Any word of a prompt is tried as a path, and most are none. */
function readNamedFile(cwd: string, path: string): Buffer | undefined {
  const file = resolve(cwd, path);
  try {
    const isFile = isInside(cwd, file) && statSync(file, { throwIfNoEntry: false })?.isFile();
    return isFile ? readRange(file, 0, MOST_FILE_BYTES) : undefined;
  } catch {
    return undefined;
  }
}

function findVoting(agent: RunnableAgent): TakeVote | undefined {
  if (agent.lookup && !opened.has(agent)) opened.set(agent, openFolder(agent.lookup));
  return opened.get(agent);
}

/** Call it before the agent starts, since that may change the files. `history` is the session's. */
export function takeCallVote(agent: RunnableAgent, { prompt, cwd }: Call, history: unknown[]): RowVote | undefined {
  const earlier = history.filter(isReplayable).map(({ request }) => request.prompt);
  return findVoting(agent)?.({ prompts: [...earlier, prompt], readFile: (path) => readNamedFile(cwd, path) });
}

function explainFlag({ label }: RowVote): string {
  const reason =
    label === undefined
      ? 'past tasks point to no one answer'
      : `the most similar past tasks point to ${JSON.stringify(label)}, and the agent did not clearly answer that`;
  return `This task needs a person: ${reason}.`;
}

export function flagReply(reply: Reply, vote: RowVote | undefined): Reply {
  if (!vote) return reply;
  if (reply.status === 'error') return { ...reply, needs_person: needsPerson(vote, undefined) };
  if (!needsPerson(vote, reply.result)) return { ...reply, needs_person: false };
  return { ...reply, needs_person: true, warnings: [...(reply.warnings ?? []), explainFlag(vote)] };
}

/** Whether its replies say if they need a person. */
export function flagsTasks(agent: RunnableAgent): boolean {
  return findVoting(agent) !== undefined;
}
