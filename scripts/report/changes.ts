import { nameDiff } from '../evals/grade/diffs.ts';
import { type FileChange, listFileChanges, MAX_SHOWN_FILES } from '../evals/grade/turn-state.ts';
import type { Run, TrialContext } from '../evals/types.ts';

export interface ShownChange {
  path: string;
  /** A file that was `Changed` has a diff for its text. One that was `Rewrote` has none, and is shown whole. */
  verb: 'Created' | 'Changed' | 'Rewrote' | 'Removed';
  text: string;
}

function showChange({ texts }: Run, change: FileChange): ShownChange {
  const { path, before, after } = change;
  const diff = texts[nameDiff(change)];
  if (diff) return { path, verb: 'Changed', text: diff };
  const text = texts[(after ?? before)?.hash ?? ''] ?? '';
  if (!after) return { path, verb: 'Removed', text };
  return { path, verb: before ? 'Rewrote' : 'Created', text };
}

/** The files that a turn changed: some with their text, and the names of the rest. */
export function showChanges(run: Run, context: TrialContext, turn: number): { shown: ShownChange[]; rest: string[] } {
  const changes = listFileChanges(context, turn);
  return {
    shown: changes.slice(0, MAX_SHOWN_FILES).map((change) => showChange(run, change)),
    rest: changes.slice(MAX_SHOWN_FILES).map(({ path }) => path),
  };
}
