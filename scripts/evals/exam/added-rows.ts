// A reply stands when past rows are added, but it must not vouch for rows that have made the agent worse. The vote
// costs no model call, so it is taken again with today's rows, and compared with the one that the reply had.

import { readInput } from '../../dataset/columns.ts';
import type { Examples } from '../../dataset/examples.ts';
import { groupBy, groupByInput, hashCell } from '../../dataset/groups.ts';
import { selectPastRows } from '../../dataset/past-work.ts';
import { listRowCases } from '../../dataset/rows.ts';
import { SEVERAL } from '../../formats/confusion.ts';
import { openLookup } from '../../lookup/search.ts';
import { voteOn } from '../../lookup/vote.ts';
import { toRowCases } from '../prepare/cases.ts';
import { skipOwnRows } from '../prepare/own-rows.ts';
import { compareTwo } from '../results/paired.ts';
import { mean } from '../results/statistics.ts';
import { createFileReader, stampPastRows } from '../run/vote.ts';
import { listSkipped } from '../skipped.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Case } from '../types.ts';
import { listAnswerHashes, type RowResult } from './results.ts';
import type { ExamRun, ExamSpec } from './spec.ts';
import type { AddedRows, VoteChange } from './summary.ts';

/** By the `input` of a result. A teammate knows a revealed row only from the evidence, and finds it among the practice rows. */
function findCases({ design, source }: ExamRun, { rows, heldOut }: ExamSpec, results: RowResult[]): Map<string, Case> {
  const cases = new Map([...heldOut, ...rows].map(({ key, testCase }) => [key.input, testCase]));
  const others = results.filter(({ input }) => !cases.has(input));
  if (others.length === 0) return cases;
  const practice = groupByInput(design.examples.practice, design.examples);
  const revealed = others.flatMap(({ input }) => practice.get(input)?.slice(0, 1) ?? []);
  for (const testCase of toRowCases(source, design, listRowCases(design, revealed), 'exam'))
    cases.set(hashCell(testCase.metadata.input ?? ''), testCase);
  return cases;
}

/** Under `--time`, a held-out row was shown its older look-alikes, so once revealed it goes without itself alone. */
function narrowSkipped(examples: Examples, input: string, places: number[]): number[] {
  if (examples.time === undefined) return places;
  const { rows } = selectPastRows(examples);
  return places.filter((place) => hashCell(readInput(rows[place] ?? {}, examples)) === input);
}

/** Whether today's vote is right, for each result whose row can still be found. A revealed row does not find itself. */
function voteAgain(exam: ExamRun, spec: ExamSpec, results: RowResult[], blobs: BlobStore): Map<RowResult, boolean> {
  const { examples } = exam.design;
  const cases = findCases(exam, spec, results);
  const heldOut = new Set(spec.heldOut.map(({ key }) => key.input));
  const revealed = results.flatMap(({ input }) => (heldOut.has(input) ? [] : (cases.get(input) ?? [])));
  const agent = skipOwnRows({ ...exam.agent, skipped: undefined }, revealed, blobs, examples);
  const readInstalled = createFileReader([agent.files], blobs);
  // Not `openVoting`: added rows can turn labels into free text, and that must not hide what they did.
  const lookup = openLookup((name) => readInstalled(`${agent.lookup}/${name}`));
  const votes = new Map<RowResult, boolean>();
  for (const result of results) {
    const testCase = cases.get(result.input);
    if (!testCase) continue;
    const { user, start } = testCase;
    const task = { prompts: user.turns, readFile: createFileReader([start.fixture, start.files, agent.files], blobs) };
    const label = voteOn(lookup, task, narrowSkipped(examples, result.input, listSkipped(agent, testCase)));
    votes.set(result, label !== undefined && listAnswerHashes(result).includes(hashCell(label)));
  }
  return votes;
}

function compareVotes(all: RowResult[], votes: Map<RowResult, boolean>): VoteChange {
  const before = [...votes.keys()].map(({ id, vote }) => ({ id, passed: vote?.passed === true }));
  const after = [...votes].map(([{ id }, passed]) => ({ id, passed }));
  const computeLift = (rows: RowResult[]): number =>
    mean(rows.map((row) => (votes.has(row) ? Number(row.vote?.passed) - Number(votes.get(row)) : 0)));
  return {
    total: votes.size,
    before: before.filter(({ passed }) => passed).length,
    after: after.filter(({ passed }) => passed).length,
    isWorse: compareTwo(before, after).conclusion === 'worse',
    lift: computeLift(all),
    balancedLift: mean(
      [...groupBy(all, (row) => (listAnswerHashes(row).length > 1 ? SEVERAL : (row.answer ?? ''))).values()].map(
        computeLift,
      ),
    ),
  };
}

/** Nothing while every reply was given with today's rows, or with the same in another order and as good a vote. */
export function findAddedRows(
  exam: ExamRun,
  spec: ExamSpec,
  results: RowResult[],
  blobs: BlobStore,
): AddedRows | undefined {
  const today = stampPastRows(exam.agent, blobs);
  const older = results.filter(({ pastRows }) => pastRows?.hash !== today?.hash);
  if (!today || older.length === 0) return undefined;
  const voted = older.filter(({ vote }) => vote);
  const votes = voted.length > 0 ? voteAgain(exam, spec, voted, blobs) : undefined;
  const vote = votes?.size ? compareVotes(results, votes) : undefined;
  const lacked = older.map(({ pastRows = today }) => today.rows - pastRows.rows).filter((rows) => rows > 0);
  if (lacked.length === 0 && (!vote || vote.after >= vote.before)) return undefined;
  const added = lacked.reduce((most, rows) => Math.max(most, rows), 0);
  return { replies: lacked.length || older.length, total: results.length, added, installed: today.rows, vote };
}
