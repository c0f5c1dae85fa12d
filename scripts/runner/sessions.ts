import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, listEntries, writeAtomic } from '../workspace/files.ts';
import { hashValue } from '../workspace/hash.ts';
import { withLock } from '../workspace/lock.ts';
import { FORMAT, readJson, refuseNewer } from '../workspace/records.ts';
import { array, fits, number, object, string, unknown } from '../workspace/shape.ts';
import type { Settings } from './settings.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

export interface Exchange {
  timestamp: string;
  request: { agent: string; prompt: string; cwd?: string; extra_args?: string[] };
  /** `stdout` is a JSON object with `result` and `is_error`, or else the answer itself. */
  response: { stdout: string; stderr: string; exitCode: number; executionTime: number };
}

/** The parts of an exchange that a replay needs. */
export interface Replayable {
  request: Pick<Exchange['request'], 'prompt'>;
  response: Pick<Exchange['response'], 'stdout' | 'exitCode'>;
}

/** The CLI's own conversation. It holds `turns` exchanges, and serves while the `context` is the same. */
interface Native {
  session: string;
  context: string;
  turns: number;
}

/** What makes a file a session. It is the layout of sub-agents-mcp, whose files have no `format` and no `native`. */
interface SessionFile {
  format?: unknown;
  sessionId: string;
  /** The agent's name. */
  agentType: string;
  /** Exchanges. An entry of another shape is kept, and left out of a replay. */
  history: unknown[];
  native?: unknown;
}

export interface Session extends SessionFile {
  native?: Native;
}

const REPLAYABLE = object<Replayable>({
  request: object({ prompt: string }),
  response: object({ stdout: string, exitCode: number }),
});

const NATIVE = object<Native>({ session: string, context: string, turns: number });

const SESSION_FILE = object<SessionFile>({
  format: unknown,
  sessionId: string,
  agentType: string,
  history: array(unknown),
  native: unknown,
});

export function isReplayable(entry: unknown): entry is Replayable {
  return fits(REPLAYABLE, entry);
}

function readSession(file: string): Session | undefined {
  const stored = readJson(file, SESSION_FILE);
  return stored && { ...stored, native: fits(NATIVE, stored.native) ? stored.native : undefined };
}

/** Both halves of the usual name may hold `_`, so another session, or another file, can have taken it. */
function listFileNames(id: string, agent: string): string[] {
  return [`${id}_${agent}.json`, `${id}_${agent}.${hashValue([id, agent]).slice(0, 8)}.json`];
}

const lockPath = (dir: string, [usual]: string[]): string => join(dir, `${usual}.lock`);

/** Removes sessions past their retention, and nothing that is not a session. */
export function clearExpired({ dir, retentionDays }: Settings['sessions']): void {
  for (const { name } of listEntries(dir).filter((entry) => entry.isFile() && entry.name.endsWith('.json'))) {
    const file = join(dir, name);
    if (Date.now() - (ifPresent(() => statSync(file).mtimeMs) ?? Date.now()) < retentionDays * DAY_MS) continue;
    const session = readSession(file);
    const names = session ? listFileNames(session.sessionId, session.agentType) : [];
    if (names.includes(name) && !existsSync(lockPath(dir, names))) rmSync(file, { force: true });
  }
}

function open(files: string[], id: string, agent: string): { file: string; session: Session } {
  for (const file of files) {
    const session = readSession(file);
    if (session?.sessionId !== id || session.agentType !== agent) continue;
    refuseNewer(file, session.format);
    return { file, session };
  }
  const file = files.find((candidate) => !existsSync(candidate));
  if (!file)
    throw new Failure('usage', `${files.join(' and ')} are not this session's. Move them, or use another session id.`);
  const session = { sessionId: id, agentType: agent, history: [], createdAt: new Date().toISOString() };
  return { file, session };
}

/** Calls on one session take turns, also across servers, so that each sees all those before it. */
export function withSession<T>(
  { dir, id, agent, signal }: { dir: string; id: string; agent: string; signal: AbortSignal },
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const names = listFileNames(id, agent);
  const files = names.map((name) => join(dir, name));
  const locked = async (): Promise<T> => {
    const { file, session } = open(files, id, agent);
    const result = await work(session);
    writeAtomic(
      file,
      JSON.stringify({ format: FORMAT, ...session, lastUpdatedAt: new Date().toISOString() }, null, 2),
      0o600,
    );
    return result;
  };
  return withLock(lockPath(dir, names), locked, { signal });
}
