// From a history to the agent's next examples: prove the commits, word their tasks, and split them.

import { FEWEST_ROWS } from '../dataset/examples.ts';
import { addFixIds, type FixIds } from '../dataset/fix-ids.ts';
import { Failure } from '../workspace/failure.ts';
import { type HistorySource, listSplitRows, openCandidates } from './candidates.ts';
import { type CommitProver, type Mined, type MiningControl, mineCommits } from './mine.ts';
import { type CommitSplit, type CommitSplitting, splitCommits } from './split.ts';
import { type TaskWriter, writeTasks } from './write-tasks.ts';

export interface Mining extends CommitSplit, Pick<Mined, 'tried' | 'endedBy'> {
  /** False when the split would hold out too few rows for an exam, and so must not be written. */
  isEnough: boolean;
  /** The skipped commit whose output may be shown, to tell why commits fail. */
  sample?: CommitSplit['skipped'][number];
  /** Why commits had no result. */
  causes: string[];
}

export interface MiningRequest extends HistorySource, MiningControl, Pick<CommitSplitting, 'practised' | 'percent'> {
  prover: CommitProver;
  /** Those of earlier splits. */
  notedIds?: FixIds;
  /** For `--write-tasks`. */
  writer?: TaskWriter;
}

const isEnough = ({ split }: CommitSplit): boolean => split.heldOut.length >= FEWEST_ROWS;

/**
 * A check's output may quote any fix up to its commit, and a run with a higher limit or share holds out older tasks
 * than this one. So it is shown only from before every task.
 */
function chooseSample({ split, skipped }: CommitSplit, { graph, old }: CommitSplitting): Mining['sample'] {
  const ageOf = (commit = ''): number => graph.get(commit)?.age ?? -1;
  const oldest = Math.max(-1, ...[...(old?.heldOut ?? []), ...listSplitRows(split)].map(({ commit }) => ageOf(commit)));
  return skipped.findLast(({ commit, output }) => output && ageOf(commit) > oldest);
}

export async function mineExam(request: MiningRequest): Promise<Mining> {
  const { old, prover, writer } = request;
  const history = openCandidates(request);
  const mined = await mineCommits(history.entries, prover, request);
  const fixIds = addFixIds(request.dir, mined.rows, old?.history?.fixIds, request.notedIds);
  const splitting = { ...request, graph: history.graph, fixIds };
  const finish = (result: CommitSplit): Mining => ({
    ...result,
    tried: mined.tried,
    endedBy: mined.endedBy,
    isEnough: isEnough(result),
    causes: [...new Set(mined.skipped.flatMap(({ cause }) => cause ?? []))],
    // All that `--since` leaves may be held out in the end, as may the newest commits, at which a hopeless run stops.
    sample: request.since === undefined && mined.endedBy !== 'no-result' ? chooseSample(result, splitting) : undefined,
  });
  const plain = splitCommits(mined, splitting);
  if (!isEnough(plain) || mined.endedBy === 'no-result') return finish(plain);
  const wereWritten = old?.history?.tasksWritten === true;
  if (!writer && wereWritten && plain.added > 0)
    throw new Failure(
      'usage',
      'A model wrote the earlier tasks, and an exam has one kind. Add --write-tasks. The proofs are kept.',
    );
  if (!writer) return finish(plain);

  const written = new Set(wereWritten ? listSplitRows(old).map(({ commit }) => commit) : []);
  const unwritten = listSplitRows(plain.split).filter(({ commit }) => !written.has(commit));
  const tasks = await writeTasks(history, unwritten, writer, request);
  const refused = new Set(unwritten.map(({ commit }) => commit).filter((commit) => !tasks.has(commit)));
  const skipped = [...mined.skipped, ...[...refused].map((commit) => ({ commit, code: 'quotes-fix' as const }))];
  const result = splitCommits({ rows: mined.rows.filter(({ commit }) => !refused.has(commit)), skipped }, splitting);
  for (const row of listSplitRows(result.split)) row.task = tasks.get(row.commit) ?? row.task;
  result.split.history.tasksWritten = true;
  return finish(result);
}
