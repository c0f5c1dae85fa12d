// An agent against the base of a pull request: its results there, and what the change did to its tests.
import { basename, join, posix } from 'node:path';
import { listSourcePaths } from '../agent/judge-sources.ts';
import type { PartChange } from '../agent/parts.ts';
import { listLostRows, listWeakenings, type Standard, type Weakening } from '../agent/weakened.ts';
import { decodeHeldOut, HELD_OUT, readHeldOut } from '../dataset/examples.ts';
import { parseBrief, readBrief } from '../formats/brief.ts';
import { cleanPath } from '../formats/checks.ts';
import { MOCKS, type Mocks, parseMock } from '../formats/mocks.ts';
import { askGit, readCommitted } from '../formats/revision.ts';
import { allWrittenChecks, parseSuite, readSuite } from '../formats/suite.ts';
import { type Agent, BRIEF, SUITE } from '../workspace/agent.ts';
import { isLitter, toText } from '../workspace/files.ts';
import type { PortableVerdict } from '../workspace/local-records.ts';
import { AGENTS_FOLDER } from '../workspace/paths.ts';
import { type Base, readEvidenceAt } from './history.ts';

export interface SinceBase {
  base: string;
  /** With which the agent was delivered there. */
  verdicts: PortableVerdict[];
  weakened: Weakening[];
}

type Changes = Map<string, PartChange['change']>;

const CHANGES: Record<string, PartChange['change']> = { A: 'added', D: 'removed' };

function listPaths(workspace: string, args: string[]): string[] {
  return askGit(workspace, args)?.toString().split('\0').filter(Boolean) ?? [];
}

/** By path in the workspace, with the files that are not committed yet. */
export function listChangedFiles(workspace: string, { commit }: Base): Changes {
  const options = ['-z', '--name-status', '--no-renames', '--relative'];
  const fields = listPaths(workspace, ['diff', ...options, commit, '--', AGENTS_FOLDER]);
  const untracked = listPaths(workspace, ['ls-files', '-z', '--others', '--exclude-standard', '--', AGENTS_FOLDER]);
  const changes: Changes = new Map(untracked.map((path) => [path, 'added']));
  for (let at = 0; at < fields.length; at += 2)
    changes.set(fields[at + 1] ?? '', CHANGES[fields[at] ?? ''] ?? 'changed');
  return changes;
}

function readAt({ workspace, name }: Agent, { commit }: Base, path: string): Buffer | undefined {
  return readCommitted(workspace, commit, `${AGENTS_FOLDER}/${name}/${path}`);
}

/** Only the mocks that changed are read again. */
function readMocksAt(agent: Agent, base: Base, changes: Changes, present: Mocks = {}): Mocks {
  const mocks = new Map(Object.entries(present));
  for (const path of [...changes.keys()].filter((changed) => posix.dirname(changed) === MOCKS)) {
    if (!path.endsWith('.yaml')) continue;
    const bytes = readAt(agent, base, path);
    const mock = bytes && (parseMock(path, toText(bytes)).value ?? { tools: [] });
    if (mock) mocks.set(basename(path, '.yaml'), mock);
    else mocks.delete(basename(path, '.yaml'));
  }
  return Object.fromEntries(mocks);
}

function listFixtureChanges({ suite: { fixture } }: Standard, changes: Changes): Weakening[] {
  const folder = fixture && `evals/${cleanPath(fixture.path)}/`;
  return [...changes].flatMap(([path, change]) =>
    folder && path.startsWith(folder) && !path.split('/').some(isLitter)
      ? { code: 'part', params: { part: `fixture file ${path.slice(folder.length)}`, change } }
      : [],
  );
}

function listSchemaChanges({ suite }: Standard, changes: Changes): Weakening[] {
  const paths = allWrittenChecks(suite).flatMap(({ kind, args }) => (kind === 'reply-fits-schema' ? args : []));
  return [...new Set(paths)].flatMap((path) => {
    const change = changes.get(`evals/${path}`);
    return change ? { code: 'part', params: { part: `schema ${path}`, change } } : [];
  });
}

/** A source may be one of the agent's own files, so it can change while nothing under evals/ does. */
function listSourceChanges(agent: Agent, changes: Changes): Weakening[] {
  const suite = changes.size > 0 && readSuite(agent).value;
  return (suite ? listSourcePaths(suite) : []).flatMap((path) => {
    const change = changes.get(path);
    // A new one shows as a change to the list.
    return change && change !== 'added' ? { code: 'part', params: { part: `the judge's source ${path}`, change } } : [];
  });
}

function listRowChanges(agent: Agent, base: Base, changes: Changes): Weakening[] {
  const bytes = changes.has(HELD_OUT) && readAt(agent, base, HELD_OUT);
  if (!bytes) return [];
  const before = decodeHeldOut(join(agent.dir, HELD_OUT), bytes).value;
  return before ? listLostRows(before, readHeldOut(agent).value) : [{ code: 'unreadable', params: { file: HELD_OUT } }];
}

function findWeakenings(agent: Agent, base: Base, changes: Changes): Weakening[] {
  if (![...changes.keys()].some((path) => path === BRIEF || path.startsWith('evals/'))) return [];
  const [briefBytes, suiteBytes] = [BRIEF, SUITE].map((path) => readAt(agent, base, path));
  if (!briefBytes || !suiteBytes) return [];
  if (changes.get(SUITE) === 'removed') return [{ code: 'part', params: { part: 'the suite', change: 'removed' } }];

  const oldBrief = parseBrief(BRIEF, toText(briefBytes), agent.name).value;
  const oldSuite = parseSuite(SUITE, toText(suiteBytes)).value;
  const brief = readBrief(agent).value;
  const suite = readSuite(agent).value;
  if (!oldBrief || !brief || !oldSuite || !suite)
    return [{ code: 'unreadable', params: { file: oldBrief && brief ? SUITE : BRIEF } }];
  const before = { brief: oldBrief, suite: { ...oldSuite, mocks: readMocksAt(agent, base, changes, suite.mocks) } };
  return [
    ...listWeakenings(before, { brief, suite }),
    ...listRowChanges(agent, base, changes),
    ...listFixtureChanges(before, changes),
    ...listSchemaChanges(before, changes),
  ];
}

/** Those of `all` in the agent's folder, by their path there. */
export function selectChanges({ name }: Agent, all: Changes): Changes {
  const folder = `${AGENTS_FOLDER}/${name}/`;
  const own = [...all].filter(([path]) => path.startsWith(folder));
  return new Map(own.map(([path, change]) => [path.slice(folder.length), change]));
}

export function compareWithBase(
  agent: Agent,
  base: Base,
  changes = selectChanges(agent, listChangedFiles(agent.workspace, base)),
): SinceBase {
  const verdicts = readEvidenceAt(agent, base.commit)?.verdicts ?? [];
  const weakened = [...findWeakenings(agent, base, changes), ...listSourceChanges(agent, changes)];
  return { base: base.name, verdicts, weakened };
}
