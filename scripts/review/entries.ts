// A trial as the user is shown it.
import { hashCell } from '../dataset/groups.ts';
import { diffFile, readForDisplay } from '../evals/grade/diffs.ts';
import { type FileChange, listFileChanges, MAX_SHOWN_FILES } from '../evals/grade/turn-state.ts';
import { nameReply } from '../evals/policy/marks.ts';
import type { TrialResult } from '../evals/policy/trials.ts';
import { readTask } from '../evals/prepare/cases.ts';
import type { BlobStore } from '../evals/store/blobs.ts';
import type { QueueEntry } from './queue.ts';
import type { JudgeVerdict, ReviewDiff } from './types.ts';

function toDiff(fileChange: FileChange, isShown: boolean, blobs: BlobStore): ReviewDiff {
  const { path, before, after } = fileChange;
  const change = before && after ? 'changed' : after ? 'added' : 'removed';
  const entry = after ?? before;
  if (!isShown || !entry) return { path, change };
  const diff = diffFile(fileChange, blobs);
  return diff ? { path, change, diff } : { path, change, text: readForDisplay(entry, blobs) };
}

/** For a failure, the reasons are those of what failed. */
function readJudgeVerdict({ testCase, checks, scores, lowScores }: TrialResult): JudgeVerdict | undefined {
  const ids = new Set(testCase.checks.filter(({ kind }) => kind === 'judge').map(({ id }) => id));
  const judged = checks.filter(({ id, status }) => ids.has(id) && status !== 'open');
  const against = [...judged.filter(({ status }) => status === 'failed'), ...lowScores];
  const told = against.length > 0 ? against : [...judged, ...scores];
  if (told.length === 0) return undefined;
  const reasons = new Set(told.flatMap(({ reason }) => reason || []));
  return { passed: against.length === 0, reason: [...reasons].join('\n') };
}

export function toQueueEntry(result: TrialResult, blobs: BlobStore): QueueEntry {
  const { trial, testCase } = result;
  const { file, start, split } = testCase;
  const original = file && start.files[file.path];
  const said = trial.turns.map(({ prompt, reply }) => ({ prompt, reply }));
  const listDiffs = (turn: number): ReviewDiff[] =>
    listFileChanges(result, turn).map((change, place) => toDiff(change, place < MAX_SHOWN_FILES, blobs));
  return {
    content: {
      id: nameReply(trial),
      task: readTask(testCase) || (said[0]?.prompt ?? ''),
      persona: testCase.user.simulated?.persona,
      turns: trial.turns.map(({ prompt, simulated, reply }, index) => ({
        prompt,
        simulated,
        reply,
        diffs: listDiffs(index + 1),
      })),
      wasCut: trial.user?.wasCut,
      file: file && { name: file.path, text: file.text && readForDisplay(file.text, blobs) },
    },
    stored: {
      trial: trial.id,
      case: testCase.id,
      ...(split === 'practice' && { turns: said, row: hashCell(testCase.metadata.input ?? '') }),
    },
    judge: readJudgeVerdict(result),
    readFile: original && (() => blobs.read(original)),
  };
}
