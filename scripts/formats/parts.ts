import { join } from 'node:path';
import { hashFile, hashValue } from '../workspace/hash.ts';
import type { Check } from './checks.ts';
import type { Fixture } from './fixture.ts';
import { allDimensions, type Case, type Gate, type Suite } from './suite.ts';

export type Parts = Record<string, string>;

const listTexts = (checks: Check[]): string[] => checks.map((check) => check.text);

export function gatePart({ id, checks }: Gate): [string, string] {
  return [`gate ${id}`, hashValue(listTexts(checks))];
}

export function casePart({ id, kind, files, turns }: Case): [string, string] {
  return [`case ${id}`, hashValue([kind, files, turns.map((turn) => [turn.prompt, listTexts(turn.checks)])])];
}

/** A hash of what each part of the suite means. Comments, layout and order are left out. */
export function hashParts(suite: Suite, fixture: Fixture): Parts {
  return Object.fromEntries([
    ['number of trials', hashValue(suite.trials ?? null)],
    ...suite.gates.map(gatePart),
    ...allDimensions(suite).map((dimension) => [
      `dimension ${dimension.id}`,
      hashValue(suite.dimensions.includes(dimension) ? dimension.anchors : 'built in'),
    ]),
    ...suite.cases.map(casePart),
    ...suite.triggers.map(({ prompt, should }) => [`trigger "${prompt}"`, hashValue(should)]),
    ...fixture.files.map((path) => [`fixture file ${path}`, hashFile(join(fixture.dir, path))]),
  ]);
}

/**
 * The differences that need the user's approval again. Additions are free, except to the fixture: every approved
 * case would see such a file, and it could hold their answers.
 */
export function changesSince(approved: Parts, present: Parts): string[] {
  const altered = Object.keys(approved)
    .filter((part) => approved[part] !== present[part])
    .map((part) => `${part} was ${part in present ? 'changed' : 'removed'}`);
  const planted = Object.keys(present)
    .filter((part) => part.startsWith('fixture file ') && !(part in approved))
    .map((part) => `${part} was added`);
  return [...altered, ...planted];
}
