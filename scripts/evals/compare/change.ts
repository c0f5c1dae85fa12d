// One line's worth of a comparison, for the table of all agents.
import type { AgentChange } from '../../public/results.ts';
import type { VerdictRecord } from '../../workspace/evidence.ts';
import { countLosses, countWins, type Difference, reverseDifference } from '../results/paired.ts';
import { nameModel } from '../tested-model.ts';
import { compareWithShipped } from '../validation/shipped.ts';
import type { Validation, ValidationRun } from '../validation/summary.ts';
import type { VariantResult } from './summary.ts';
import { CURRENT, SHIPPED, TESTED } from './versions.ts';

interface Signs {
  /** The other side would ship, and this one would not. */
  stoppedPassing: boolean;
  mayBeWorse: boolean;
  isComplete: boolean;
}

function conclude(
  difference: Difference,
  { stoppedPassing, mayBeWorse, isComplete }: Signs,
): AgentChange['conclusion'] {
  if (stoppedPassing || difference.conclusion === 'worse') return 'worse';
  if (mayBeWorse || difference.gatesBroken.length > 0) return 'may be worse';
  if (!isComplete || difference.total === 0) return 'unknown';
  return difference.conclusion === 'better' ? 'better' : 'no clear change';
}

function toChange(of: string, against: string, difference: Difference, signs: Signs): AgentChange {
  const { broken, fixed, total } = difference;
  return { of, against, conclusion: conclude(difference, signs), broken: broken.length, fixed: fixed.length, total };
}

/** A rival, such as the baseline, is not what the agent was before, so losing to it is no decline. */
export function isAgainstRival({ of, against }: AgentChange): boolean {
  return of === CURRENT && /^(baseline$|file:|without:)/.test(against);
}

/** Each speaks of what is new: of a model that is being tried, and otherwise of the current version. */
export function listComparisonChanges([current, ...others]: VariantResult[]): AgentChange[] {
  return others.flatMap(({ label, model, difference, alonePassesSuite, missing, unpairedMisses }) => {
    if (!current || !difference) return [];
    const isTried = label.startsWith('model:');
    const own = isTried ? difference : reverseDifference(difference);
    const signs = {
      stoppedPassing: alonePassesSuite === (isTried ? 'current' : 'variant'),
      mayBeWorse: countLosses(own) > countWins(own),
      isComplete: missing + current.missing + unpairedMisses === 0,
    };
    if (isTried) return toChange(label, CURRENT, own, signs);
    if (label === TESTED) return toChange(current.model ?? CURRENT, model ?? label, own, signs);
    return toChange(CURRENT, label, own, signs);
  });
}

/** Against the verdict on an earlier model if there is one, or else against the delivered version. */
export function listValidationChanges(
  { spec, exam, earlier }: ValidationRun,
  { verdict, cases }: Validation,
  onEarlierModel: VerdictRecord | undefined,
): AgentChange[] {
  const before = onEarlierModel ?? earlier.shipped;
  if (!before) return [];
  const since = compareWithShipped(before, cases, exam);
  const { mayBeWorse } = since;
  const hasShipped = !onEarlierModel || onEarlierModel.verdict === 'ship';
  const signs = {
    stoppedPassing: hasShipped && verdict === 'no-ship' && (mayBeWorse || Boolean(exam?.brokenRows)),
    mayBeWorse,
    isComplete: verdict !== 'incomplete',
  };
  const of = (onEarlierModel && spec.variants[0].model) ?? CURRENT;
  const against = (onEarlierModel && nameModel(onEarlierModel.environment)) ?? SHIPPED;
  return [{ ...toChange(of, against, since.difference, signs), exam: since.exam }];
}
