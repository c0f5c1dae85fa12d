// How far one reply, given to every row, gets with checks on fields.
import type { FilledCheck } from '../formats/checks.ts';
import { toAmount } from './numbers.ts';
import { findValueType, isFieldCheck, readValue } from './values.ts';

/** The most of these values that one number is within the margin of. */
export function countWithinReach(values: string[], margin: string): number {
  const amounts = values.map(toAmount).sort((a, b) => a.cmp(b));
  const width = toAmount(margin).times(2);
  let start = 0;
  return amounts.reduce((most, amount, at) => {
    while (amount.minus(amounts[start] ?? amount).gt(width)) start++;
    return Math.max(most, at - start + 1);
  }, 0);
}

/** What a check asks for: `exact` is the same in rows that one reply passes, and `near` need only be close. */
function readDemand(check: FilledCheck): { exact: unknown; near?: string; margin?: string } {
  const [path, text = '', margin] = check.args;
  const read = isFieldCheck(check) ? readValue(findValueType(check), text, check.style) : undefined;
  if (!read || 'fault' in read) return { exact: check.args };
  return margin && read.value ? { exact: [path], near: read.value, margin } : { exact: [path, read.value] };
}

/**
 * The most rows that one reply could pass, given each row's checks. With several margins it may be too high, which
 * only asks more of the agent. Where no field differs from row to row, the fields say nothing of it, and it is 0.
 */
export function countFixedReplyPasses(rows: FilledCheck[][]): number {
  const wanted = new Set(rows.map((checks) => JSON.stringify(checks.filter(isFieldCheck).map(({ args }) => args))));
  if (wanted.size < 2) return 0;
  const groups = new Map<string, ReturnType<typeof readDemand>[][]>();
  for (const demands of rows.map((checks) => checks.map(readDemand))) {
    const key = JSON.stringify(demands.map(({ exact }) => exact));
    const group = groups.get(key) ?? [];
    group.push(demands);
    groups.set(key, group);
  }
  return [...groups.values()].reduce((most, group) => {
    const listNear = (at: number): string[] => group.flatMap((demands) => demands[at]?.near ?? []);
    const reached = (group[0] ?? []).flatMap(({ margin }, at) =>
      margin ? countWithinReach(listNear(at), margin) : [],
    );
    return Math.max(most, Math.min(group.length, ...reached));
  }, 0);
}
