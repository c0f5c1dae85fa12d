// The changes to a design that could let a worse agent pass.
import { areSameColumns, listInputs, listLabels } from '../dataset/columns.ts';
import type { HeldOut } from '../dataset/examples.ts';
import type { Brief } from '../formats/brief.ts';
import type { Check } from '../formats/checks.ts';
import type { Suite, SuiteCase } from '../formats/suite.ts';
import { TIERS } from '../formats/tiers.ts';
import { hashValue } from '../workspace/hash.ts';
import { EXAM_PARTS, hashParts, listChangedParts, type PartChange, type Parts } from './parts.ts';

/** A design at one revision. */
export interface Standard {
  brief: Brief;
  suite: Suite;
}

type Aspect = 'prompt' | 'kind' | 'files' | 'mock replies' | 'commit' | 'solution' | 'hidden files' | 'simulated user';

export type Weakening =
  | { code: 'part'; params: PartChange }
  | { code: 'check'; params: { part: string; check: string } }
  | { code: 'unhidden'; params: { part: string; glob: string } }
  | { code: 'rewritten'; params: { part: string; aspect: Aspect } }
  | {
      code: 'lowered';
      params: { setting: 'goal' | 'tier' | 'number of trials' | 'number of marks'; from: number; to: number };
    }
  | { code: 'rows'; params: { lost: number; total: number } }
  | { code: 'unreadable'; params: { file: string } };

function listLostChecks(part: string, before: Check[], after: Check[] = []): Weakening[] {
  return before
    .filter(({ text }) => !after.some((check) => check.text === text))
    .map(({ text }) => ({ code: 'check', params: { part, check: text } }));
}

function compareCase(part: string, before: SuiteCase, after: SuiteCase): Weakening[] {
  const aspects = [
    ['prompt', ({ turns }: SuiteCase) => turns.slice(0, before.turns.length).map(({ prompt }) => prompt)],
    ['kind', ({ kind }: SuiteCase) => kind],
    ['files', ({ files }: SuiteCase) => files],
    ['mock replies', ({ mocks }: SuiteCase) => mocks ?? {}],
    ['commit', ({ ref }: SuiteCase) => ref ?? ''],
    ['solution', ({ solution }: SuiteCase) => solution ?? ''],
    ['hidden files', ({ hiddenFiles }: SuiteCase) => hiddenFiles ?? {}],
    ['simulated user', ({ user }: SuiteCase) => user ?? {}],
  ] as const;
  return [
    ...(before.hidden ?? [])
      .filter((glob) => !after.hidden?.includes(glob))
      .map((glob): Weakening => ({ code: 'unhidden', params: { part, glob } })),
    ...aspects
      .filter(([, read]) => hashValue(read(before)) !== hashValue(read(after)))
      .map(([aspect]): Weakening => ({ code: 'rewritten', params: { part, aspect } })),
    ...before.turns.flatMap(({ checks }, at) => listLostChecks(part, checks, after.turns[at]?.checks)),
  ];
}

/** A case or a gate that only gained checks is no weaker. Of any other part, nothing tells which way it went. */
function explainChange(changed: PartChange, before: Suite, after: Suite): Weakening[] {
  const { part } = changed;
  const findCase = (suite: Suite): SuiteCase | undefined =>
    part === EXAM_PARTS.section ? suite.examples : suite.cases.find(({ id }) => part === `case ${id}`);
  const [oldCase, newCase] = [before, after].map(findCase);
  if (oldCase && newCase) return compareCase(part, oldCase, newCase);
  const [oldGate, newGate] = [before, after].map(({ gates }) => gates.find(({ id }) => part === `gate ${id}`));
  if (oldGate && newGate) return listLostChecks(part, oldGate.checks, newGate.checks);
  const [oldBar, newBar] = [before, after].map(
    ({ dimensions }) => dimensions.find(({ id }) => part === `the bar for ${id}`)?.pass,
  );
  if (oldBar && newBar && newBar > oldBar) return [];
  // An exam where there was none only asks for more.
  const isNewExam = !before.examples && Object.values(EXAM_PARTS).includes(part);
  return isNewExam ? [] : [{ code: 'part', params: changed }];
}

/** The fixture's files and the repository's commit are not at hand for a revision, so their names stand in. */
function hashStandard({ brief, suite }: Standard): Parts {
  const { fixture, repo, ref } = suite;
  return {
    ...hashParts({ suite: { ...suite, trials: undefined }, fixture: { dir: '', files: [] } }),
    ...Object.fromEntries(brief.hosts.map((host) => [`host ${host}`, host])),
    "the fixture's folder": fixture?.path ?? '',
    'the repository or its ref': hashValue([repo?.path, ref?.name]),
  };
}

function listLowered(before: Standard, after: Standard): Weakening[] {
  const settings = [
    ['goal', ({ brief }: Standard) => brief.goal ?? 0],
    ['number of marks', ({ brief }: Standard) => brief.review ?? 0],
    ['tier', ({ brief }: Standard) => brief.tier],
    ['number of trials', ({ brief, suite }: Standard) => suite.trials ?? TIERS[brief.tier].trials],
  ] as const;
  return settings
    .filter(([, read]) => read(after) < read(before))
    .map(([setting, read]) => ({ code: 'lowered', params: { setting, from: read(before), to: read(after) } }));
}

/** Starts from the changes that need the user's approval again, so that a new part of a suite is covered here too. */
export function listWeakenings(before: Standard, after: Standard): Weakening[] {
  const changes = listChangedParts(hashStandard(before), hashStandard(after));
  return [...listLowered(before, after), ...changes.flatMap((part) => explainChange(part, before.suite, after.suite))];
}

/** Counts the held-out rows that are gone or have other cells. It never quotes one. */
export function listLostRows(before: HeldOut, after?: HeldOut): Weakening[] {
  const identify = (row: Record<string, string>): string => hashValue(before.columns.map((column) => row[column]));
  const isSameTask =
    after &&
    areSameColumns(listInputs(before), listInputs(after)) &&
    areSameColumns(listLabels(before), listLabels(after));
  const kept = new Set(isSameTask ? after.heldOut.map(identify) : []);
  const lost = before.heldOut.filter((row) => !kept.has(identify(row))).length;
  return lost > 0 ? [{ code: 'rows', params: { lost, total: before.heldOut.length } }] : [];
}
