// A rate by check and by group, and the parts of it that are clearly under the goal.

import { FEWEST_IN_GROUP, type RowGroups } from '../../dataset/by-columns.ts';
import { compareText, foldCell, groupBy } from '../../dataset/groups.ts';
import {
  type Breakdown,
  type CheckTally,
  dropRepeats,
  type GroupTally,
  type PassCount,
  sortLowestFirst,
} from '../../formats/breakdown.ts';
import { isJudged } from '../plan.ts';
import { findRowFault } from '../policy/errors.ts';
import type { TrialResult } from '../policy/trials.ts';
import { nameTurns } from '../turns.ts';
import { wilson } from './statistics.ts';

/** Whether a row passed each check, by the check's text. `null`: the check has no result. */
export type RowChecks = Record<string, boolean | null>;

export interface RowDetail {
  passed: boolean;
  /** Absent in older evidence. */
  checks?: RowChecks;
  groups?: RowGroups;
  /** It was graded by checks that have changed since. */
  isOutdated?: boolean;
}

/** A check with the groups in which it is under the goal; or, with no `check`, such groups as a whole. */
export interface WeakSpot {
  check?: string;
  /** Present when the check is under the goal over all rows too. */
  overall?: PassCount;
  groups: Omit<GroupTally, 'checks'>[];
}

/**
 * Gates have no rate. A row that hung or gave no answer misses every check that it did not pass, and one that read its
 * answer misses them all, since leaving it out would flatter them.
 */
export function readRowChecks(result: TrialResult): RowChecks {
  const { testCase, checks, scores } = result;
  const fault = findRowFault(result);
  const settle = (hasPassed: boolean | undefined): boolean | null => {
    if (fault === 'read-answer') return false;
    return hasPassed ?? (fault && fault !== 'script' ? false : null);
  };
  const decided = checks.filter(({ status }) => status !== 'open');
  const own = [...testCase.checks, ...checks].filter(({ gate }) => !gate);
  return Object.fromEntries([
    ...own.map(({ id, turn, toEnd, text }) => {
      const status = decided.find((check) => check.id === id)?.status;
      return [turn > 1 ? `${nameTurns({ turn, toEnd })}: ${text}` : text, settle(status && status === 'passed')];
    }),
    ...testCase.dimensions.map(({ id, least }) => {
      const score = scores.find(({ dimension }) => dimension === id)?.score;
      return [`${id} scores ${least} or more`, settle(score === undefined ? undefined : score >= least)];
    }),
  ]);
}

const tally = (passes: boolean[]): PassCount => ({ passed: passes.filter(Boolean).length, total: passes.length });

function tallyChecks(names: string[], rows: RowDetail[]): CheckTally[] {
  return names
    .map((check) => ({ check, ...tally(rows.flatMap(({ checks }) => checks?.[check] ?? [])) }))
    .filter(({ total }) => total > 0);
}

function tallyGroups(column: string, names: string[], rows: RowDetail[]): GroupTally[] {
  const read = ({ groups }: RowDetail): string => groups?.[column] ?? '';
  const known = rows.filter(({ groups = {} }) => Object.hasOwn(groups, column));
  return [...groupBy(known, (row) => foldCell(read(row))).values()]
    .filter((same) => same.length >= FEWEST_IN_GROUP)
    .map((same) => ({
      column,
      value: read(same[0] as RowDetail),
      ...tally(same.map(({ passed }) => passed)),
      ...(names.length > 1 && { checks: tallyChecks(names, same) }),
    }))
    .sort((a, b) => compareText(a.value, b.value));
}

/** Where a row lacks the detail, no check has a rate: one from the other rows alone could be far too high. */
export function summariseBreakdown(rows: RowDetail[], columns: string[]): Breakdown {
  const isKnown = rows.every(({ checks }) => checks);
  const current = isKnown ? rows.filter(({ isOutdated }) => !isOutdated) : [];
  const names = [...new Set(current.flatMap(({ checks = {} }) => Object.keys(checks)))];
  return {
    ...(names.length > 0 && { checks: tallyChecks(names, rows) }),
    ...(columns.length > 0 && { groups: columns.flatMap((column) => tallyGroups(column, names, rows)) }),
  };
}

/** For practice rows, whose values anybody may see. */
export function summarisePracticeRows(rows: { passed: boolean; result: TrialResult }[]): Breakdown {
  const details = rows.map(({ passed, result }) => ({
    passed,
    checks: readRowChecks(result),
    groups: result.testCase.metadata.groups,
  }));
  const columns = [...new Set(details.flatMap(({ groups = {} }) => Object.keys(groups)))];
  const judged = rows.some(({ result }) => isJudged(result.testCase));
  return { ...summariseBreakdown(details, columns), ...(judged && { judged }) };
}

/** What is under the goal even at the top of its interval, the worst first. */
export function findWeakSpots(rate: Breakdown & { total: number; goal: number }): WeakSpot[] {
  const { checks, groups } = dropRepeats(rate, rate.total);
  const isWeak = ({ passed, total }: PassCount): boolean =>
    passed < total && wilson(passed, total).high * 100 < rate.goal;
  const explained = new Set<GroupTally>();
  const byCheck = sortLowestFirst(checks).flatMap((check) => {
    const within = groups.flatMap((group) => {
      const own = group.checks?.find((other) => other.check === check.check);
      if (!own || !isWeak(own)) return [];
      if (own.passed === group.passed) explained.add(group);
      return { column: group.column, value: group.value, passed: own.passed, total: own.total };
    });
    const overall = isWeak(check) ? { passed: check.passed, total: check.total } : undefined;
    return overall || within.length > 0 ? { check: check.check, overall, groups: sortLowestFirst(within) } : [];
  });
  const others = groups.filter((group) => isWeak(group) && !explained.has(group)).map(({ checks, ...group }) => group);
  return [...byCheck, ...(others.length > 0 ? [{ groups: sortLowestFirst(others) }] : [])];
}
