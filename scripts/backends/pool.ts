// Starting Claude Code costs many times what a row does, so the rows of one command share its processes.
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { hashValue } from '../workspace/hash.ts';
import { addUsage, type Turn } from './backend.ts';
import { claude } from './claude.ts';
import { arrivesUnchanged, keepsNoState } from './reuse-rules.ts';
import { findLookupServer, getsRows, type PreparedRow, RowLookup } from './row-lookup.ts';
import { SharedProcess } from './shared-process.ts';
import type { Outcome } from './transcript.ts';
import { type Control, explain, runTurn } from './turn.ts';

/** With fewer rows, sharing saves a few seconds at most. */
export const MANY_ROWS = 50;
/** Idle processes of other agents that may stay when a new one starts, so that agents which take turns keep theirs. */
const SPARE = 2;
/** After an error of the API, subagents get fresh processes for this long, since only those show their retries. */
const REST_MS = 30_000;

const identify = (turn: Turn): string =>
  hashValue({ ...turn, prompt: undefined, task: undefined, maxCostUsd: undefined });

/** The caller cannot tell whose session a row had, so the pool removes the records of all that are not to be kept. */
async function runFresh(turn: Turn, control: Control): Promise<Outcome> {
  const outcome = await runTurn(claude, turn, control);
  if (outcome.session && !turn.keep) claude.forget?.(outcome.session);
  return outcome;
}

export class ProcessPool {
  private readonly verdicts = new Map<string, Promise<boolean>>();
  private readonly open = new Set<SharedProcess>();
  /** With the agent that each serves, the oldest first. */
  private readonly idle = new Map<SharedProcess, string>();
  /** Processes that start all at once are all ready late. In turns, the first can already ask the model. */
  private readonly starts = pLimit(availableParallelism());
  private readonly lookups = new Map<string, RowLookup>();
  private restsUntil = 0;
  private isClosed = false;

  /** `version` is that of the CLI on which sharing is known to work. */
  constructor(
    private readonly version: string,
    private readonly signal?: AbortSignal,
  ) {}

  /** Whether this agent's rows may share processes, and so a folder. The first process is started to find out. */
  accepts(turn: Turn): Promise<boolean> {
    const key = identify(turn);
    const scout = async (): Promise<boolean> => {
      const canShare = keepsNoState(turn) && (!getsRows(turn) || findLookupServer(turn));
      const first = canShare ? await this.start(turn) : undefined;
      if (first) this.idle.set(first, key);
      return first !== undefined;
    };
    const verdict = this.verdicts.get(key) ?? scout();
    this.verdicts.set(key, verdict);
    return verdict;
  }

  /** As `runTurn`, to which it leaves every turn that a shared process would not take in the same way. */
  async runTurn(turn: Turn, control: Control): Promise<Outcome> {
    const row = (await this.accepts(turn)) ? await this.prepareRow(turn) : undefined;
    if (!row || !arrivesUnchanged({ ...turn, prompt: row.prompt })) return runFresh(turn, control);
    const work = (): Promise<Outcome> => this.runRow(turn, row, { ...control, slot: undefined });
    return control.slot?.(work) ?? work();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.open, ...this.lookups.values()].map((each) => each.close()));
  }

  /** With the past rows that a fresh process's hook would add. Nothing if those cannot be had. */
  private async prepareRow(turn: Turn): Promise<PreparedRow | undefined> {
    return getsRows(turn) ? this.openLookup(turn)?.addRows(turn) : { prompt: turn.prompt };
  }

  private openLookup(turn: Turn): RowLookup | undefined {
    if (this.isClosed) return undefined;
    const key = identify(turn);
    const server = this.lookups.get(key)?.hasEnded !== false && findLookupServer(turn);
    if (server) this.lookups.set(key, new RowLookup(server, turn));
    return this.lookups.get(key);
  }

  private async runRow(turn: Turn, { prompt, hookAnswer }: PreparedRow, control: Control): Promise<Outcome> {
    const key = identify(turn);
    const isResting = turn.definition && Date.now() < this.restsUntil;
    const askedAt = Date.now();
    const shared = isResting ? undefined : (this.takeIdle(key) ?? (await this.start(turn)));
    if (!shared || control.signal?.aborted) {
      await Promise.all([shared?.close(), this.closeIdle(SPARE)]);
      return runFresh(turn, control);
    }
    const queuedMs = Date.now() - askedAt;
    const { outcome: own, hasStrayed, isUnretried } = await shared.answer({ ...turn, prompt }, control, hookAnswer);
    const outcome = { ...own, waitedMs: (own.waitedMs ?? 0) + queuedMs };
    if (shared.isOpen) this.idle.set(shared, key);
    if (hasStrayed) this.verdicts.set(key, Promise.resolve(false));
    const { fault, calls, texts, usage } = outcome;
    if (isUnretried) this.restsUntil = Date.now() + REST_MS;
    // What the agent has said or done must be graded, so only a row with nothing in it is simply begun again.
    if (hasStrayed || (isUnretried && calls.length + texts.length === 0)) {
      const fresh = await runFresh(turn, control);
      return { ...fresh, usage: addUsage(usage, fresh.usage) };
    }
    // A fresh process would have renewed its login and gone on, so this one must not end the whole run.
    if (isUnretried && fault?.cause === 'login') return { ...outcome, fault: { ...fault, cause: 'unreachable' } };
    return explain(claude, outcome);
  }

  private takeIdle(key: string): SharedProcess | undefined {
    const [found] = [...this.idle].findLast(([shared, own]) => own === key && shared.isOpen) ?? [];
    if (found) this.idle.delete(found);
    return found;
  }

  private async closeIdle(kept: number): Promise<void> {
    const oldest = [...this.idle.keys()].slice(0, Math.max(0, this.idle.size - kept));
    for (const shared of oldest) this.idle.delete(shared);
    await Promise.all(oldest.map((shared) => shared.close()));
  }

  private start(turn: Turn): Promise<SharedProcess | undefined> {
    return this.starts(async () => {
      // One may have become free while this row waited for its turn to start.
      const freed = this.takeIdle(identify(turn));
      if (freed) return freed;
      await this.closeIdle(SPARE);
      if (this.isClosed || this.signal?.aborted) return undefined;
      const shared = new SharedProcess(turn, this.version, () => this.openLookup(turn));
      const forget = (): boolean => this.open.delete(shared) && this.idle.delete(shared);
      const cancel = (): void => void shared.close();
      this.open.add(shared);
      shared.closed.then(forget, forget);
      this.signal?.addEventListener('abort', cancel);
      if (await shared.isFit().finally(() => this.signal?.removeEventListener('abort', cancel))) return shared;
      await shared.close();
      return undefined;
    });
  }
}
