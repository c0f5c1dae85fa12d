import { join } from 'node:path';
import type { Design } from '../../agent/load.ts';
import type { Check } from '../../formats/checks.ts';
import { allDimensions, type Suite, type SuiteCase, type Trigger } from '../../formats/suite.ts';
import { hashValue } from '../../workspace/hash.ts';
import { readRepositoryTree } from '../run/repository.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Tree } from '../tree.ts';
import type { Case, CaseCheck, ScoredDimension } from '../types.ts';
import { toCaseMocks } from './mocks.ts';

/** The parent may look around first. After this many calls it has plainly chosen to do the work itself. */
const MAX_TRIGGER_CALLS = 6;

const toId = (...meaning: unknown[]): string => hashValue(meaning).slice(0, 16);

/** What every case starts with: the fixture, over the repository if there is one. */
export function readFixtureTree({ fixture: { dir, files }, repository }: Design, blobs: BlobStore): Tree {
  return {
    ...(repository && readRepositoryTree(repository, blobs)),
    ...Object.fromEntries(files.map((path) => [path, blobs.addFile(join(dir, path))])),
  };
}

export function listScoredDimensions(suite: Suite): ScoredDimension[] {
  return allDimensions(suite).map(({ id, anchors }) => ({ id, anchors, check: toId('score', id, anchors) }));
}

/** Each gate applies after every turn. */
export function toCase(
  { id, kind, files, turns, mocks: overrides }: Omit<SuiteCase, 'line'>,
  { gates, mocks }: Pick<Suite, 'gates' | 'mocks'>,
  dimensions: ScoredDimension[],
  blobs: BlobStore,
): Case {
  const applied = turns.flatMap(({ checks }, index) => {
    const turn = index + 1;
    const apply = ({ kind, args, text }: Check, gate?: string): CaseCheck => ({
      id: toId(turn, kind, args),
      kind,
      args,
      text,
      turn,
      gate,
    });
    return [
      ...checks.map((check) => apply(check)),
      ...gates.flatMap((gate) => gate.checks.map((check) => apply(check, gate.id))),
    ];
  });
  return {
    id,
    kind,
    turns: turns.map(({ prompt }) => prompt),
    files: blobs.addAll(Object.entries(files).map(([path, text]) => ({ path, content: Buffer.from(text) }))),
    ...toCaseMocks(blobs, mocks, overrides),
    checks: applied.filter((check) => check.kind !== 'expect'),
    dimensions,
    expectations: applied
      .filter((check) => check.kind === 'expect')
      .map(({ id, turn, args }) => ({ id, turn, goodAnswer: args.join('') })),
  };
}

export function toCases(suite: Suite, blobs: BlobStore): Case[] {
  const dimensions = listScoredDimensions(suite);
  return suite.cases.map((testCase) => toCase(testCase, suite, dimensions, blobs));
}

export function nameTrigger({ prompt }: Trigger): string {
  return `trigger "${prompt}"`;
}

export function toTriggerCase(trigger: Trigger, agent: string, { mocks }: Suite, blobs: BlobStore): Case {
  const empty = { files: {}, checks: [], dimensions: [], expectations: [] };
  return {
    id: nameTrigger(trigger),
    kind: 'trigger',
    turns: [trigger.prompt],
    ...empty,
    ...toCaseMocks(blobs, mocks),
    stopAt: { agent, calls: MAX_TRIGGER_CALLS },
  };
}
