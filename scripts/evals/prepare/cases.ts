import { join } from 'node:path';
import type { JudgeSource } from '../../agent/judge-sources.ts';
import type { LoadedAgent, SuiteFiles } from '../../agent/load.ts';
import { openStart, type Repository } from '../../agent/repository.ts';
import { listGroupColumns, readRowGroups } from '../../dataset/by-columns.ts';
import { listAccepted } from '../../dataset/columns.ts';
import { type ExamDesign, hasKind, listRowGates, type RowCase } from '../../dataset/rows.ts';
import { listCommitNames } from '../../formats/case-settings.ts';
import type { Check } from '../../formats/checks.ts';
import { mergeMocks } from '../../formats/merge-mocks.ts';
import { type Mocks, overrideReplies } from '../../formats/mocks.ts';
import { allDimensions, type Gate, type Suite, type SuiteCase, type Trigger } from '../../formats/suite.ts';
import { leastScore, type Tier } from '../../formats/tiers.ts';
import { isApprovedBefore } from '../../lint/newer-rules.ts';
import type { Agent } from '../../workspace/agent.ts';
import { hashValue } from '../../workspace/hash.ts';
import { DEFAULT_USER_MODEL } from '../run/simulated-user.ts';
import type { BlobStore } from '../store/blobs.ts';
import { type Changes, diffTrees, type Tree } from '../tree.ts';
import type { Case, CaseCheck, JudgeMarks, ScoredDimension, Start } from '../types.ts';
import { addRulings, createTeacher, readJudgeMarks } from './judge-marks.ts';
import { readRepositoryTree, toCheckout } from './repository.ts';
import { addRowFile } from './row-file.ts';

/** The parent may look around first. After this many calls it has plainly chosen to do the work itself. */
const MAX_TRIGGER_CALLS = 6;

const toId = (...meaning: unknown[]): string => hashValue(meaning).slice(0, 16);

type StartingFiles = Pick<Start, 'repository' | 'fixture'>;

/** What all of an agent's cases have in common. */
export interface CaseSource extends StartingFiles {
  /** Whose folder holds the files of rows. */
  owner?: Agent;
  suite: Suite;
  /** The suite's, and those of the agents that it uses. */
  mocks?: Mocks;
  tier: Tier;
  /** The one that plays a simulated user. */
  userModel: string;
  blobs: BlobStore;
  /** What the judge reads, and its hash. */
  judgeSources?: { files: JudgeSource[]; version: string };
  marks: JudgeMarks;
  isIdleExcused(): boolean;
  /** The suite's own fixture, without the repository under it. */
  overlay: Tree;
  /** The starting files at another commit of the repository. */
  openAt(commit: string): StartingFiles;
  /** Makes that quick for the commits of many cases. */
  loadCommits(cases: SuiteCase[]): void;
}

/** The fixture lies over the repository, if there is one. Mining has no brief yet, and uses no score. */
export function openCaseSource(
  design: SuiteFiles & Partial<LoadedAgent>,
  blobs: BlobStore,
  userModel = DEFAULT_USER_MODEL,
): CaseSource {
  const { agent, brief, references = [], suite, fixture, repository } = design;
  const overlay = Object.fromEntries(fixture.files.map((path) => [path, blobs.addFile(join(fixture.dir, path))]));
  const open = (at?: Repository): StartingFiles => ({
    repository: at && toCheckout(at),
    fixture: { ...(at && readRepositoryTree(at, blobs)), ...overlay },
  });
  const opened = new Map<string, StartingFiles>();
  const openAt = (commit: string): StartingFiles => {
    const files = opened.get(commit) ?? open(repository?.openAt(commit));
    opened.set(commit, files);
    return files;
  };
  let isExcused: boolean | undefined;
  const isIdleExcused = (): boolean =>
    (isExcused ??= !!agent && !!brief && isApprovedBefore('idle-commands', agent, { ...design, brief, references }));
  const loadCommits = (cases: SuiteCase[]): void => repository?.commits.load(listCommitNames(cases));
  const start = open(repository && openStart(repository));
  const files = design.judgeSources ?? [];
  const judgeSources = files.length > 0 ? { files, version: toId(files) } : undefined;
  return {
    owner: agent,
    suite,
    mocks: mergeMocks([suite.mocks, ...(design.used ?? []).map((used) => used.suite.mocks)]),
    tier: brief?.tier ?? 1,
    userModel,
    blobs,
    judgeSources,
    marks: agent ? readJudgeMarks(agent) : { examples: [], rulings: [] },
    isIdleExcused,
    ...start,
    overlay,
    openAt,
    loadCommits,
  };
}

/** A judge that reads other sources answers another question, so its stored grades no longer count. */
function listJudgeConditions({ judgeSources }: CaseSource): string[] {
  return judgeSources ? [judgeSources.version] : [];
}

function listScoredDimensions(source: CaseSource, suite = source.suite): ScoredDimension[] {
  return allDimensions(suite).map(({ id, anchors, pass }) => ({
    id,
    anchors,
    check: toId('score', id, anchors, ...listJudgeConditions(source)),
    least: Math.max(leastScore(source.tier, id), pass ?? 0),
    ...(pass && { pass }),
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

function toTree(blobs: BlobStore, files: Record<string, string> = {}): Tree {
  return blobs.addAll(Object.entries(files).map(([path, text]) => ({ path, content: Buffer.from(text) })));
}

function toStart(source: CaseSource, own: Pick<SuiteCase, 'files' | 'mocks' | 'ref'>): Start {
  const { suite, mocks, blobs } = source;
  const { repository, fixture } = own.ref ? source.openAt(own.ref) : source;
  return {
    repository,
    fixture,
    files: toTree(blobs, own.files),
    mocks: mocks && toMockTree(blobs, mocks, own.mocks),
    setup: suite.setup,
  };
}

/** `.git` stays the start's, so that nothing names the solution's commit. */
function readSolution(source: CaseSource, { fixture }: Start, commit: string): Changes {
  const changes = Object.entries(diffTrees(fixture, source.openAt(commit).fixture));
  return Object.fromEntries(changes.filter(([path]) => !path.startsWith('.git/')));
}

/** A `run` check is another check when it gets other files or more time, so its stored grades no longer count. */
function listRunConditions({ commandTimeout }: Suite, { hidden, hiddenFiles, solution }: SuiteCase): unknown[] {
  const conditions = [hidden?.toSorted(), hiddenFiles, solution, commandTimeout];
  return conditions.some(Boolean) ? conditions : [];
}

/** Each gate applies after every turn, also those that a simulated user may add. */
function toCase(source: CaseSource, written: SuiteCase, gates: Gate[], dimensions: ScoredDimension[]): Case {
  const conditions = listRunConditions(source.suite, written);
  const { turns, user } = written;
  const applied = Array.from({ length: user?.maxTurns ?? turns.length }, (_, index) => index + 1).flatMap((turn) => {
    const checks = turns[turn - 1]?.checks ?? [];
    const waitsForEnd = (gate?: string): boolean => !gate && user !== undefined && turn === turns.length;
    const apply = ({ kind, args, alternatives, text, style, schema }: Check, gate?: string): CaseCheck => ({
      id: toId(
        waitsForEnd(gate) ? [turn, 'end'] : turn,
        kind,
        args,
        ...(kind === 'run' ? conditions : []),
        ...(kind === 'judge' ? listJudgeConditions(source) : []),
        ...[style, schema, alternatives].filter(Boolean),
      ),
      kind,
      args,
      text,
      ...(alternatives && { alternatives }),
      ...(style && { style }),
      ...(schema && { schema }),
      turn,
      ...(waitsForEnd(gate) && { toEnd: true }),
      gate,
    });
    return [
      ...checks.map((check) => apply(check)),
      ...gates.flatMap((gate) => gate.checks.map((check) => apply(check, gate.id))),
    ];
  });
  const { hidden, hiddenFiles, solution } = written;
  const start = toStart(source, written);
  return {
    id: written.id,
    split: 'suite',
    kind: written.kind,
    user: {
      turns: turns.map(({ prompt }) => prompt),
      ...(user && { simulated: { ...user, model: source.userModel } }),
    },
    start,
    ...((hidden || hiddenFiles || solution) && {
      hidden: { globs: hidden ?? [], files: toTree(source.blobs, hiddenFiles) },
    }),
    ...(solution && { solution: readSolution(source, start, solution) }),
    commandTimeout: source.suite.commandTimeout,
    ...(applied.some(({ kind }) => kind === 'run') && source.isIdleExcused() && { isIdleExcused: true }),
    checks: applied.filter((check) => check.kind !== 'expect'),
    dimensions,
    expectations: applied
      .filter((check) => check.kind === 'expect')
      .map(({ id, turn, toEnd, args }) => ({ id, turn, ...(toEnd && { toEnd }), goodAnswer: args.join('') })),
    ...(source.judgeSources && { sources: source.judgeSources.files }),
    metadata: {},
  };
}

export function toSuiteCases(source: CaseSource): Case[] {
  const { suite } = source;
  const dimensions = listScoredDimensions(source);
  source.loadCommits(suite.cases);
  return suite.cases.map((written) => addRulings(toCase(source, written, suite.gates, dimensions), source.marks));
}

export function toRowCases(
  source: CaseSource,
  { template, examples }: ExamDesign,
  rows: RowCase[],
  split: Case['split'],
): Case[] {
  const { suite } = source;
  const gates = listRowGates(suite, template);
  // Without scores, a row that has only `expect:` could not be wrong.
  const dimensions = hasKind(template, 'expect') ? listScoredDimensions(source, { ...suite, scores: true }) : [];
  source.loadCommits(rows.map(({ filled }) => filled));
  const columns = split === 'practice' ? listGroupColumns(suite, examples) : [];
  const cases = rows.map(({ filled, row, input, expected, file }) => {
    const accepted = listAccepted(row, examples);
    return addRowFile(source, file, examples.files, {
      ...toCase(source, filled, gates, dimensions),
      split,
      metadata: {
        input,
        expected,
        ...(accepted && { accepted }),
        ...(columns.length > 0 && { groups: readRowGroups(row, columns) }),
        ...(examples.history && { task: filled.turns.map(({ prompt }) => prompt).join('\n') }),
      },
    });
  });
  return cases.map(createTeacher(source.marks));
}

/** What a row asks, for a person or a model to read. */
export function readTask({ metadata }: Case): string {
  return metadata.task ?? metadata.input ?? '';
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
