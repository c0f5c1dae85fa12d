import { MANY_ROWS } from '../../backends/pool.ts';
import { hashValue } from '../../workspace/hash.ts';
import type { Cell } from '../cells.ts';
import type { Job } from '../plan.ts';
import { listSkipped, listUsedSkipped } from '../skipped.ts';
import type { Tree } from '../tree.ts';

/** The cells whose trials start as many others do, so that sharing processes among them pays. */
export function findAlike(jobs: Job[]): Set<Cell> {
  const fixtures = new Map<Tree, string>();
  const groups = new Map<string, Cell[]>();
  for (const { cell, context } of jobs) {
    const { start, stopAt } = cell.testCase;
    // A case whose own rows are taken out of the lookup has a folder like no other.
    const skips = [listSkipped, listUsedSkipped].some((list) => list(cell.variant, cell.testCase).length > 0);
    if (context || stopAt || skips) continue;
    if (!fixtures.has(start.fixture)) fixtures.set(start.fixture, hashValue(start.fixture));
    const key = hashValue([cell.variant.identity, start.repository?.commit, fixtures.get(start.fixture), start.files]);
    const group = groups.get(key) ?? [];
    group.push(cell);
    groups.set(key, group);
  }
  return new Set([...groups.values()].filter((group) => group.length >= MANY_ROWS).flat());
}
