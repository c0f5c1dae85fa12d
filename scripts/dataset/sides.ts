// Decides which of a table's new inputs are held out.

import type { Row } from '../formats/table.ts';
import { Clusters } from './alike/clusters.ts';
import type { Kinship } from './alike/families.ts';
import type { LabelColumns } from './columns.ts';
import { compareText, foldCell, joinLabels, readCell } from './groups.ts';

/** Look-alikes may tie groups together, until those would be more than this share of the table. */
const LARGEST_BLOCK = 1 / 4;

/** The rows that have one input. */
export interface InputRows {
  key: string;
  rows: Row[];
  /** Whether the split does not have it yet. */
  isNew: boolean;
  /** Where it is already, or must go. */
  side?: 'practice' | 'heldOut';
  /** When it first occurred, under `--time`. */
  time?: number;
}

export interface SplitRules extends LabelColumns {
  percent: number;
  /** About how many of the new rows may be held out, whatever the share. */
  most?: number;
  group?: string;
  time?: string;
}

/** Inputs that go to one side together. */
interface Block {
  /** The new ones. */
  inputs: InputRows[];
  /** How many rows of them would count. */
  size: number;
  side?: InputRows['side'];
  /** Whether it joins inputs that the split already has. */
  isJoining: boolean;
}

/** In the order of their first members. Most have only one, so those need no table of roots. */
function listClusters(clusters: Clusters, inputs: InputRows[]): number[][] {
  const sorted = clusters.listJoined().map((members) => members.toSorted((a, b) => a - b));
  const byFirst = new Map(sorted.map((members) => [members[0], members]));
  const all: number[][] = [];
  for (const at of inputs.keys()) {
    const members = clusters.countMembers(at) === 1 ? [at] : byFirst.get(at);
    if (members) all.push(members);
  }
  return all;
}

export function listGroups({ rows }: InputRows, group: string | undefined): string[] {
  return rows.map((row) => foldCell(readCell(row, group))).filter(Boolean);
}

/**
 * Joins the `units` that share a group. One automatic reply in every thread would join the whole table, so a unit
 * that ties too much together is left out, and is `scattered`.
 */
function joinGroups(inputs: InputRows[], units: number[][], group: string): { blocks: Clusters; scattered: number[] } {
  const blocks = new Clusters(inputs.length);
  const firstOfGroup = new Map<string, number>();
  const scattered: number[][] = [];
  const spanning = units
    .map((members) => ({
      members,
      groups: [...new Set(members.flatMap((at) => listGroups(inputs[at] as InputRows, group)))],
    }))
    .sort((a, b) => a.groups.length - b.groups.length);
  for (const { members, groups } of spanning) {
    blocks.joinAll(members);
    const roots = [...new Set(groups.flatMap((name) => firstOfGroup.get(name) ?? []).map((at) => blocks.findRoot(at)))];
    const size = roots.reduce((sum, root) => sum + blocks.countMembers(root), 0);
    if (roots.length > 1 && size > inputs.length * LARGEST_BLOCK) {
      scattered.push(members);
      continue;
    }
    blocks.joinAll([members[0] as number, ...roots]);
    for (const name of groups) if (!firstOfGroup.has(name)) firstOfGroup.set(name, members[0] as number);
  }
  return { blocks, scattered: scattered.flat() };
}

/** Practice wins, since the builder may have read it. */
function findSide(sides: InputRows['side'][]): InputRows['side'] {
  return sides.includes('practice') ? 'practice' : sides.find(Boolean);
}

/** Under `--time`, an input follows a look-alike that is held out, or one that is practice and no older than itself. */
function followLookAlikes(inputs: InputRows[], together: Clusters): InputRows['side'][] {
  const sides = inputs.map(({ side }) => side);
  for (const members of together.listJoined()) {
    const kin = members.map((at) => inputs[at] as InputRows);
    const isHeldOut = kin.some(({ side }) => side === 'heldOut');
    const practisedUntil = kin.reduce(
      (latest, { side, time = 0 }) => (side === 'practice' ? Math.max(latest, time) : latest),
      Number.NEGATIVE_INFINITY,
    );
    for (const at of members) {
      if ((inputs[at]?.time ?? 0) <= practisedUntil) sides[at] ??= 'practice';
      if (isHeldOut) sides[at] ??= 'heldOut';
    }
  }
  return sides;
}

/**
 * Walks the blocks label by label, in the order of their hashes, and holds one out whenever the held-out side has
 * fallen behind its share. The start is taken from a hash, so that rows that come one at a time are split fairly too.
 * Blocks that must be practice come first, so that the others make up for them.
 */
function chooseByLabel(blocks: Block[], rules: SplitRules): Block[] {
  const ordered = blocks
    .map((block) => ({
      block,
      key: block.inputs[0]?.key ?? '',
      labels: joinLabels(
        block.inputs.flatMap(({ rows }) => rows),
        rules,
      ),
    }))
    .sort((a, b) => compareText(a.labels, b.labels) || b.block.size - a.block.size || compareText(a.key, b.key));
  let behind = (Number.parseInt(ordered[0]?.key.slice(-8) ?? '0', 16) % 100) - 50;
  ordered.sort((a, b) => compareText(a.labels, b.labels) || Number(!a.block.side) - Number(!b.block.side));
  const chosen: Block[] = [];
  for (const { block } of ordered) {
    behind += block.size * rules.percent;
    if (block.side || behind < block.size * 50) continue;
    behind -= block.size * 100;
    chosen.push(block);
  }
  return chosen;
}

/** A group is as old as its first row, so that no held-out row is older than the cut. */
function chooseNewest(blocks: Block[], { percent }: SplitRules): Block[] {
  const findStart = ({ inputs }: Block): number =>
    inputs.reduce((first, { time = 0 }) => Math.min(first, time), Number.POSITIVE_INFINITY);
  const ordered = blocks.map((block) => ({ block, start: findStart(block) })).sort((a, b) => b.start - a.start);
  let wanted = (blocks.reduce((sum, { inputs }) => sum + inputs.length, 0) * percent) / 100;
  const chosen: Block[] = [];
  for (const { block } of ordered) {
    if (wanted < block.inputs.length / 2) break;
    wanted -= block.inputs.length;
    if (!block.side) chosen.push(block);
  }
  return chosen;
}

/** `inputs` are the old ones and the new, in the order of their keys, as `kinship` numbers them. */
export function chooseHeldOut(
  inputs: InputRows[],
  { families, together }: Kinship,
  rules: SplitRules,
): { heldOut: Set<string>; scattered: InputRows[] } {
  const byTime = rules.time !== undefined;
  const tied = byTime ? new Clusters(inputs.length) : together;
  const joined =
    rules.group === undefined
      ? { blocks: tied, scattered: [] }
      : joinGroups(inputs, listClusters(tied, inputs), rules.group);
  const sides = byTime ? followLookAlikes(inputs, together) : inputs.map(({ side }) => side);
  const scattered = new Set(joined.scattered);

  const blocks = listClusters(joined.blocks, inputs).flatMap((members): Block[] => {
    const added = members.filter((at) => inputs[at]?.isNew);
    if (added.length === 0) return [];
    const side =
      findSide(members.map((at) => sides[at])) ?? (scattered.has(members[0] as number) ? 'practice' : undefined);
    const size = new Set(added.map((at) => families.findRoot(at))).size;
    const isJoining = added.length < members.length || side === 'heldOut';
    return [{ inputs: added.map((at) => inputs[at] as InputRows), size, side, isJoining }];
  });
  const free = blocks.filter(({ isJoining }) => !isJoining);
  const { most = Number.POSITIVE_INFINITY } = rules;
  const total = free.reduce((sum, block) => sum + (byTime ? block.inputs.length : block.size), 0);
  const percent = Math.min(rules.percent, (100 * most) / (total || 1));
  const chosen = [
    ...blocks.filter(({ side }) => side === 'heldOut'),
    ...(byTime ? chooseNewest : chooseByLabel)(free, { ...rules, percent }),
  ];
  return {
    heldOut: new Set(chosen.flatMap((block) => block.inputs.map(({ key }) => key))),
    scattered: inputs.filter((_, at) => scattered.has(at)),
  };
}
