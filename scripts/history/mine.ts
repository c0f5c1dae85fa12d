// Proves a history's candidates, newest first, until there are enough.
import pLimit from 'p-limit';
import type { CommitRow } from '../dataset/commit-rows.ts';
import type { EvaluationParams } from '../public/workspace.ts';
import { Failure } from '../workspace/failure.ts';
import type { Candidates } from './candidates.ts';
import type { SkipCause, SkippedCommit } from './skips.ts';

/** When the first commits all have no result, the fault is the set-up's or the machine's. */
const MOST_WITHOUT_RESULT = 6;

/** With no `skip`, the commit is a task. */
export interface CommitProof {
  skip?: SkipCause;
}

export interface CommitProver {
  /** What an earlier run found, under the same checks and set-up. */
  recall(row: CommitRow): CommitProof | undefined;
  prove(row: CommitRow, signal: AbortSignal): Promise<CommitProof>;
}

export interface MiningControl extends Pick<EvaluationParams, 'onStart' | 'onStep'> {
  limit?: number;
  concurrency: number;
  signal: AbortSignal;
}

export interface Mined {
  rows: CommitRow[];
  skipped: SkippedCommit[];
  /** How many commits this run tried, rather than recalled. */
  tried: number;
  /** `limit`: older commits were not looked at. `no-result`: nothing could be run. */
  endedBy?: 'limit' | 'no-result';
}

/** The second proof tells a flaky test from a sound one, whichever way the first went. */
export async function proveTwice(prove: () => Promise<CommitProof>): Promise<CommitProof> {
  const first = await prove();
  if (first.skip?.code === 'no-result') return first;
  const second = await prove();
  if (second.skip?.code === 'no-result' || second.skip?.code === first.skip?.code) return second;
  return { skip: { ...first.skip, ...second.skip, code: 'flaky' } };
}

/** After the first error no more work starts, and what is running is cancelled and cleans up before this throws. */
export async function runEach<T>(
  items: T[],
  { concurrency, signal }: Pick<MiningControl, 'concurrency' | 'signal'>,
  work: (item: T, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const failure = new AbortController();
  const ending = AbortSignal.any([signal, failure.signal]);
  await pLimit(concurrency).map(items, async (item) => {
    if (!ending.aborted) await work(item, ending).catch((error) => failure.abort(error));
  });
  if (signal.aborted) throw new Failure('unfinished', 'Interrupted. Run the command again to go on from here.');
  failure.signal.throwIfAborted();
}

export async function mineCommits(
  entries: Candidates['entries'],
  prover: CommitProver,
  control: MiningControl,
): Promise<Mined> {
  const { limit = Number.POSITIVE_INFINITY, onStart, onStep } = control;
  const mined: Mined = { rows: [], skipped: [], tried: 0 };
  let hasResult = false;
  const add = (row: CommitRow, { skip }: CommitProof): void => {
    if (skip) mined.skipped.push({ commit: row.commit, ...skip });
    else mined.rows.push(row);
    hasResult ||= skip?.code !== 'no-result';
  };
  const isHopeless = (): boolean => !hasResult && mined.tried >= MOST_WITHOUT_RESULT;

  /** No more than could all be needed, so that the tasks found do not depend on which proof ends first. */
  const takeRound = (): CommitRow[] => {
    const round: CommitRow[] = [];
    while (mined.rows.length + round.length < limit) {
      const { done, value } = entries.next();
      if (done) break;
      if ('code' in value) mined.skipped.push(value);
      else {
        const known = prover.recall(value.row);
        if (known) add(value.row, known);
        else round.push(value.row);
      }
    }
    return round;
  };

  for (let round = takeRound(); round.length > 0; round = takeRound()) {
    onStart?.(round.length);
    await runEach(round, control, async (row, signal) => {
      if (isHopeless()) return;
      const proof = await prover.prove(row, signal);
      mined.tried++;
      add(row, proof);
      // Any of these commits may end up held out, so a step names none.
      const status = !proof.skip ? 'passed' : proof.skip.code === 'no-result' ? 'errored' : 'failed';
      onStep?.({ label: 'proof of a commit', status, isTallied: true });
    });
    if (isHopeless()) break;
  }
  if (!hasResult && mined.tried > 0) return { ...mined, endedBy: 'no-result' };
  return mined.rows.length < limit ? mined : { ...mined, endedBy: 'limit' };
}
