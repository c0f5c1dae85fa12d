// With a `threshold`, promptfoo passes a test on its weighted score. Here every check has to pass.
import { type Fields, lookUp, toArray, toFields } from './data.ts';
import { skip } from './types.ts';

/** The types that score 0 or 1, and nothing between. */
const ALL_OR_NOTHING = /^(not-)?(i?contains(-a(ll|ny))?|equals|starts-with|regex|is-json|skill-used)$/;
const ROUNDING = 1e-9;

/** Follows `$ref`s, in sets too. */
export function resolveAssertions(config: Fields, list: unknown, depth = 0): Fields[] {
  if (depth > 5) skip('Its assertions refer to each other in a circle.');
  return toArray(list)
    .map(toFields)
    .flatMap<Fields>(({ $ref, ...assertion }) => {
      if (!$ref && assertion.type !== 'assert-set') return assertion;
      if (!$ref) return { ...assertion, assert: resolveAssertions(config, assertion.assert, depth + 1) };
      const inner = lookUp(config, String($ref).split('/').slice(1)) ?? skip(`${$ref} is not in this file.`);
      return resolveAssertions(config, inner, depth + 1).map((found) => ({ ...found, ...assertion }));
    });
}

/** The least that one failure takes off the score. Nothing, where an assertion can earn part of its weight. */
function findLeastLoss(assertions: Fields[]): number {
  const weighed = assertions
    .map((item) => ({ item, weight: Number(item.weight ?? 1) }))
    .filter(({ weight }) => weight !== 0);
  const total = weighed.reduce((sum, { weight }) => sum + weight, 0);
  const losses = weighed.map(({ item: { type, assert }, weight }) => {
    const loss = type === 'assert-set' ? findLeastLoss(assert as Fields[]) : Number(ALL_OR_NOTHING.test(String(type)));
    return (loss * weight) / total;
  });
  return losses.length > 0 ? Math.min(...losses) : 0;
}

/** Skips unless the threshold is met exactly when all of the assertions pass. */
export function requireAllToPass(assertions: Fields[], threshold: unknown): void {
  if (threshold === undefined || threshold === null) return;
  const bar = Number(threshold);
  if (bar <= 1 && 1 - findLeastLoss(assertions) < bar - ROUNDING) return;
  skip(`Its \`threshold: ${threshold}\` passes it on a score, and here every check must pass. Remove the threshold.`);
}
