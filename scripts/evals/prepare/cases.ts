import { join } from 'node:path';
import type { Design } from '../../agent/load.ts';
import { type ExamDesign, hasKind, listRowGates, type RowCase } from '../../dataset/rows.ts';
import type { Check } from '../../formats/checks.ts';
import { type Mocks, overrideReplies } from '../../formats/mocks.ts';
import { allDimensions, type Gate, type Suite, type SuiteCase, type Trigger } from '../../formats/suite.ts';
import { leastScore, type Tier } from '../../formats/tiers.ts';
import { hashValue } from '../../workspace/hash.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Tree } from '../tree.ts';
import type { Case, CaseCheck, ScoredDimension, Start } from '../types.ts';
import { readRepositoryTree, toCheckout } from './repository.ts';

/** The parent may look around first. After this many calls it has plainly chosen to do the work itself. */
const MAX_TRIGGER_CALLS = 6;

const toId = (...meaning: unknown[]): string => hashValue(meaning).slice(0, 16);

/** What all of an agent's cases have in common. */
export interface CaseSource extends Pick<Start, 'repository' | 'fixture'> {
  suite: Suite;
  tier: Tier;
  blobs: BlobStore;
}

/** The fixture lies over the repository, if there is one. */
export function openCaseSource({ brief, suite, fixture, repository }: Design, blobs: BlobStore): CaseSource {
  const tree = {
    ...(repository && readRepositoryTree(repository, blobs)),
    ...Object.fromEntries(fixture.files.map((path) => [path, blobs.addFile(join(fixture.dir, path))])),
  };
  return { suite, tier: brief.tier, blobs, fixture: tree, repository: repository && toCheckout(repository) };
}

function listScoredDimensions(suite: Suite, tier: Tier): ScoredDimension[] {
  return allDimensions(suite).map(({ id, anchors }) => ({
    id,
    anchors,
    check: toId('score', id, anchors),
    least: leastScore(tier, id),
  }));
}

function toMockTree(blobs: BlobStore, mocks: Mocks, overrides: Mocks = {}): Tree {
  return blobs.addAll(
    Object.entries(mocks).map(([server, mock]) => ({
      path: `${server}.json`,
      content: Buffer.from(JSON.stringify(overrideReplies(mock, overrides[server]))),
    })),
  );
}

function toStart({ repository, fixture, suite, blobs }: CaseSource, own: Pick<SuiteCase, 'files' | 'mocks'>): Start {
  return {
    repository,
    fixture,
    files: blobs.addAll(Object.entries(own.files).map(([path, text]) => ({ path, content: Buffer.from(text) }))),
    mocks: suite.mocks && toMockTree(blobs, suite.mocks, own.mocks),
  };
}

/** Each gate applies after every turn. */
function toCase(source: CaseSource, written: SuiteCase, gates: Gate[], dimensions: ScoredDimension[]): Case {
  const applied = written.turns.flatMap(({ checks }, index) => {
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
    id: written.id,
    split: 'suite',
    kind: written.kind,
    user: { turns: written.turns.map(({ prompt }) => prompt) },
    start: toStart(source, written),
    checks: applied.filter((check) => check.kind !== 'expect'),
    dimensions,
    expectations: applied
      .filter((check) => check.kind === 'expect')
      .map(({ id, turn, args }) => ({ id, turn, goodAnswer: args.join('') })),
    metadata: {},
  };
}

export function toSuiteCases(source: CaseSource): Case[] {
  const { suite, tier } = source;
  const dimensions = listScoredDimensions(suite, tier);
  return suite.cases.map((written) => toCase(source, written, suite.gates, dimensions));
}

export function toRowCases(
  source: CaseSource,
  { template }: ExamDesign,
  rows: RowCase[],
  split: Case['split'],
): Case[] {
  const { suite, tier } = source;
  const gates = listRowGates(suite, template);
  // Without scores, a row that has only `expect:` could not be wrong.
  const dimensions = hasKind(template, 'expect') ? listScoredDimensions({ ...suite, scores: true }, tier) : [];
  return rows.map(({ filled, input, expected }) => ({
    ...toCase(source, filled, gates, dimensions),
    split,
    metadata: { input, expected },
  }));
}

export function nameTrigger({ prompt }: Trigger): string {
  return `trigger "${prompt}"`;
}

export function toTriggerCase(source: CaseSource, trigger: Trigger, agent: string): Case {
  return {
    id: nameTrigger(trigger),
    split: 'suite',
    kind: 'trigger',
    user: { turns: [trigger.prompt] },
    start: toStart(source, { files: {} }),
    checks: [],
    dimensions: [],
    expectations: [],
    metadata: {},
    stopAt: { agent, calls: MAX_TRIGGER_CALLS },
  };
}
