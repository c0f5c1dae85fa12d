// The rows of `examples --from-git`.
import type { Row } from '../formats/table.ts';

export const COMMIT_COLUMNS = ['commit', 'parent', 'tests', 'task'];

/**
 * A split tells rows apart by its input column. For commits that is the id, since two fixes may share a message and
 * `--write-tasks` changes the wording. So the agent is never given the input of such a row: it gets `task`.
 */
export const COMMIT_INPUT = 'commit';

export interface CommitRow extends Row {
  /** The full id of the fix. */
  commit: string;
  /** The full id of its first parent. */
  parent: string;
  /** The tests that it adds or changes, one path to a line. */
  tests: string;
  task: string;
}
