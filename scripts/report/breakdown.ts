// Results by check and by group, in words.

import type { VariantResult } from '../evals/compare/summary.ts';
import type { Finding, FindingParams } from '../evals/findings.ts';
import type { WeakSpot } from '../evals/results/breakdown.ts';
import {
  type CheckTally,
  describeTally,
  dropRepeats,
  type GroupTally,
  nameCheck,
  nameGroup,
  type PassCount,
  sortLowestFirst,
  type TextTable,
} from '../formats/breakdown.ts';
import { count } from '../workspace/text.ts';
import { keepFirst } from './markdown.ts';

const MOST_SPOTS = 5;
const MOST_GROUPS = 3;

export function describeWeakSpots({ goal, spots, checks, judged }: FindingParams['exam-weak-spots']): string {
  const all = checks.map((check) => ({ check }));
  const describe = ({ check, overall, groups }: WeakSpot): string => {
    const name = check ? `${nameCheck(check, all)}: ` : all.length > 1 ? 'all checks together: ' : '';
    const within = groups.map((group) => `on ${nameGroup(group)} ${describeTally(group)}`);
    return name + [...(overall ? [describeTally(overall)] : []), ...keepFirst(within, MOST_GROUPS)].join('; ');
  };
  const byCheck = spots.filter(({ check }) => check).map(describe);
  const rest = byCheck.length > MOST_SPOTS ? [count(byCheck.length - MOST_SPOTS, 'more check')] : [];
  const parts = [...byCheck.slice(0, MOST_SPOTS), ...rest, ...spots.filter(({ check }) => !check).map(describe)];
  return `Clearly under the goal of ${goal}%${judged ? ' with a model as judge' : ''}: ${parts.join('. Also ')}.`;
}

/** A view puts this warning beside the verdict, and the others further down. */
export function isWeakSpots({ code }: Finding): boolean {
  return code === 'exam-weak-spots';
}

/** The practice rows, with a column for each variant. A check within a group is listed where some variant missed it. */
export function tabulateVariants(results: VariantResult[]): TextTable[] {
  const sides = results.map((result) =>
    dropRepeats(result, result.tasks.filter((task) => task.result.testCase.split === 'practice').length),
  );
  const findCheck = (checks: CheckTally[] = [], check: string): PassCount | undefined =>
    checks.find((own) => own.check === check);
  const findGroup = (groups: GroupTally[] = [], { column, value }: GroupTally): GroupTally | undefined =>
    groups.find((own) => own.column === column && own.value === value);
  const toRow = (name: string, tallies: (PassCount | undefined)[]): string[] => [
    name,
    ...tallies.map((tally) => (tally ? describeTally(tally) : 'no result')),
  ];
  const checks = sides.flatMap((side) => side.checks).filter((own, _, all) => findCheck(all, own.check) === own);
  const groups = sortLowestFirst(sides.flatMap((side) => side.groups)).filter(
    (own, _, all) => findGroup(all, own) === own,
  );
  const checkRows = checks.map(({ check }) =>
    toRow(
      nameCheck(check, checks),
      results.map((result) => findCheck(result.checks, check)),
    ),
  );
  const groupRows = groups.flatMap((group) => {
    const same = results.map((result) => findGroup(result.groups, group));
    const within = checks.flatMap(({ check }) => {
      const tallies = same.map((own) => findCheck(own?.checks, check));
      const isMissed = tallies.some((tally) => tally && tally.passed < tally.total);
      return isMissed ? [toRow(`${nameCheck(check, checks)}, on ${nameGroup(group)}`, tallies)] : [];
    });
    return [toRow(nameGroup(group), same), ...within];
  });
  const labels = results.map(({ label }) => label);
  return [
    { headings: ['Check', ...labels], rows: checkRows },
    { headings: ['Group', ...labels], rows: groupRows },
  ].filter(({ rows }) => rows.length > 0);
}
