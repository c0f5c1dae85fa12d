import { join } from 'node:path';
import { listAccepted } from '../dataset/columns.ts';
import type { Examples } from '../dataset/examples.ts';
import { findRowFile } from '../dataset/files/row-file.ts';
import type { Check } from '../formats/checks.ts';
import { allDimensions, allWrittenChecks, type Gate, type SuiteCase } from '../formats/suite.ts';
import type { Agent } from '../workspace/agent.ts';
import { hashAgentFiles } from '../workspace/checkout.ts';
import type { Approval } from '../workspace/evidence.ts';
import { hashFile, hashValue } from '../workspace/hash.ts';
import { listSourcePaths } from './judge-sources.ts';
import type { Design } from './load.ts';

export type Parts = Record<string, string>;

export interface PartChange {
  part: string;
  change: 'changed' | 'removed' | 'added';
}

/** Parts that change what the exam measures by being there at all. */
export const EXAM_PARTS = {
  section: 'the Examples section',
  baseline: 'the Baseline section',
  rows: 'the set of held-out rows',
  columns: 'the list of allowed columns',
  copied: 'the list of columns that `lookup` copies',
};

/** Parts that every approved case would meet. */
export const SETTING_PARTS = {
  repository: "the repository's commit",
  network: 'the list of network hosts',
  setup: 'the set-up',
  timeout: 'the time limit for commands',
  plainBaseline: 'the plain baseline',
  styles: 'the way to read dates and numbers',
  sources: "the list of the judge's sources",
};

const listTexts = (checks: Check[]): string[] => checks.map((check) => check.text);

export function gatePart({ id, checks }: Gate): [string, string] {
  return [`gate ${id}`, hashValue(listTexts(checks))];
}

export function casePart(testCase: SuiteCase): [string, string] {
  const { id, kind, files, turns, mocks, ref, solution, hidden, hiddenFiles, user } = testCase;
  const asked = turns.map((turn) => [turn.prompt, listTexts(turn.checks)]);
  const settings = { ref, solution, hidden: hidden?.toSorted(), hiddenFiles };
  // A case that has neither mocks nor settings keeps the hash that it was approved with.
  const more = [...(mocks ? [mocks] : []), ...(Object.values(settings).some(Boolean) ? [settings] : [])];
  return [`case ${id}`, hashValue([kind, files, asked, ...more, ...(user ? [user] : [])])];
}

export function examplesPart(template: SuiteCase): [string, string] {
  return [EXAM_PARTS.section, casePart(template)[1]];
}

export function heldOutPart(examples: Examples): [string, string] {
  const { input, inputs, label, labels, heldOut, modelWritten, heldOutFamilies = {} } = examples;
  const hasLists = heldOut.some((row) => listAccepted(row, examples));
  const families = Object.entries(heldOutFamilies).sort();
  const rows = heldOut.map((row) => hashValue(examples.files ? [row, findRowFile(row, examples.files)] : row)).sort();
  return [
    EXAM_PARTS.rows,
    hashValue([
      inputs ?? input,
      labels ?? label ?? null,
      modelWritten,
      rows,
      ...families,
      ...(hasLists ? ['lists'] : []),
    ]),
  ];
}

/** A hash of what each part of the suite means. Comments, layout and order are left out. */
export function hashParts({
  brief,
  suite,
  fixture,
  repository,
  examples,
  judgeSources = [],
}: Pick<Design, 'suite' | 'fixture'> & Partial<Design>): Parts {
  return Object.fromEntries([
    ['number of trials', hashValue(suite.trials ?? null)],
    ...suite.gates.map(gatePart),
    ...allDimensions(suite).map((dimension) => [
      `dimension ${dimension.id}`,
      hashValue(suite.dimensions.includes(dimension) && !dimension.hasBuiltInAnchors ? dimension.anchors : 'built in'),
    ]),
    ...suite.dimensions.flatMap(({ id, pass }) => (pass ? [[`the bar for ${id}`, hashValue(pass)]] : [])),
    ...suite.cases.map(casePart),
    ...suite.triggers.map(({ prompt, should }) => [`trigger "${prompt}"`, hashValue(should)]),
    ...(suite.examples ? [examplesPart(suite.examples)] : []),
    ...(suite.baseline ? [[EXAM_PARTS.baseline, hashValue(suite.baseline)]] : []),
    ...(examples?.heldOut.length ? [heldOutPart(examples)] : []),
    ...(brief?.lookup && examples
      ? [[EXAM_PARTS.copied, hashValue([examples.inputs ?? examples.input, examples.labels ?? examples.label])]]
      : []),
    ...(suite.allowedColumns ? [[EXAM_PARTS.columns, hashValue(suite.allowedColumns.names)]] : []),
    ...(suite.by?.names ?? []).map((column) => [`the grouping by ${column}`, hashValue(true)]),
    ...(repository ? [[SETTING_PARTS.repository, repository.commit]] : []),
    ...(suite.network ? [[SETTING_PARTS.network, hashValue(suite.network)]] : []),
    ...(suite.setup ? [[SETTING_PARTS.setup, hashValue(suite.setup)]] : []),
    ...(suite.commandTimeout ? [[SETTING_PARTS.timeout, hashValue(suite.commandTimeout)]] : []),
    ...(suite.hasPlainBaseline ? [[SETTING_PARTS.plainBaseline, hashValue(true)]] : []),
    ...(suite.styles ? [[SETTING_PARTS.styles, hashValue(suite.styles)]] : []),
    ...(suite.sources ? [[SETTING_PARTS.sources, hashValue(listSourcePaths(suite))]] : []),
    ...judgeSources.map(({ path, text }) => [`the judge's source ${path}`, hashValue(text)]),
    ...allWrittenChecks(suite).flatMap(({ args, schema }) =>
      schema ? [[`schema ${args[0]}`, hashValue(schema)]] : [],
    ),
    ...Object.entries(suite.mocks ?? {}).map(([server, mock]) => [`mock ${server}`, hashValue(mock)]),
    ...fixture.files.map((path) => [`fixture file ${path}`, hashFile(join(fixture.dir, path))]),
  ]);
}

/**
 * The differences that need the user's approval again. Additions are free, except to the exam, fixture, mocks and sources:
 * every approved case would see a new fixture file or mock, and it could hold their answers. A source is the judge's standard.
 */
export function listChangedParts(approved: Parts, present: Parts): PartChange[] {
  const altered = Object.keys(approved)
    .filter((part) => approved[part] !== present[part])
    .map((part): PartChange => ({ part, change: part in present ? 'changed' : 'removed' }));
  const planted = Object.keys(present)
    .filter((part) => !(part in approved))
    .filter(
      (part) =>
        /^(fixture file|mock|the judge's source) /.test(part) ||
        Object.values({ ...EXAM_PARTS, ...SETTING_PARTS }).includes(part),
    )
    .map((part): PartChange => ({ part, change: 'added' }));
  return [...altered, ...planted];
}

export function changesSince(approved: Parts, present: Parts): string[] {
  return listChangedParts(approved, present).map(({ part, change }) => `${part} was ${change}`);
}

/** A file that git checked out with CRLF is still the one that was approved with LF. */
export function listSuiteChanges(agent: Agent, { parts }: Approval, design: Design): string[] {
  const present = hashParts(design);
  if (changesSince(parts, present).length === 0) return [];
  const files = Object.entries(hashAgentFiles(agent)).filter(([, digest]) => !digest.endsWith(' link'));
  const folded = new Map(files.map(([path, digest]) => [hashFile(join(agent.dir, path)), digest.split(' ')[0]]));
  const same = Object.entries(parts).filter(
    ([label, digest]) => present[label] && folded.get(present[label]) === digest,
  );
  return changesSince(parts, { ...present, ...Object.fromEntries(same) });
}
