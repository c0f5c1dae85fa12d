import { listFileChanges, MAX_SHOWN_FILES } from '../evals/grade/turn-state.ts';
import type { Run, TrialContext } from '../evals/types.ts';

export interface ShownChange {
  path: string;
  before?: string;
  after?: string;
}

/** The files that a turn changed: some with their text, and the names of the rest. */
export function showChanges(
  { texts }: Run,
  context: TrialContext,
  turn: number,
): { shown: ShownChange[]; rest: string[] } {
  const changes = listFileChanges(context, turn);
  return {
    shown: changes.slice(0, MAX_SHOWN_FILES).map(({ path, before, after }) => ({
      path,
      before: before && texts[before.hash],
      after: after && texts[after.hash],
    })),
    rest: changes.slice(MAX_SHOWN_FILES).map(({ path }) => path),
  };
}
