import { hash } from '../workspace/hash.ts';

/** Part `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** The ids of a shard's cases, dealt out in the order of their hashes: evenly, and however the suite is arranged. */
export function selectShard(cases: { id: string }[], shard: Shard | undefined): Set<string> {
  const ids = cases.map(({ id }) => id);
  if (!shard) return new Set(ids);
  const ordered = ids.map((id) => [hash(id), id] as const).sort(([a], [b]) => (a < b ? -1 : 1));
  return new Set(ordered.filter((_, position) => position % shard.count === shard.index - 1).map(([, id]) => id));
}
