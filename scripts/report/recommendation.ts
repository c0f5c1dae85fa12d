// Which version to use, from a comparison.
import type { VariantResult } from '../evals/compare/summary.ts';
import { CURRENT, TESTED } from '../evals/compare/versions.ts';
import { count } from '../workspace/text.ts';

/** A smaller saving could be the chance length of a few replies. */
const LEAST_SAVING = 0.2;

const passShare = ({ passed, total }: VariantResult): number => passed / total;

function recommendOther(best: VariantResult, current: VariantResult): string {
  if (best.label === TESTED)
    return `It did clearly better on ${best.model} than it does on ${current.model}. Fix it, or name the earlier model in its brief.`;
  if (best.alonePassesSuite === 'current')
    return `Do not switch yet: ${best.label} is clearly better overall, but it fails test cases that ${CURRENT} passes, so it would not ship.`;
  return `${praise(best)}${best.failsSuite ? ' But it fails test cases, so it would not ship yet.' : ''}`;
}

function praise(best: VariantResult): string {
  const { fixed = [], broken = [], gatesFixed = [] } = best.difference ?? {};
  if (gatesFixed.length > 0) return `Use ${best.label}: it keeps a rule that ${CURRENT} breaks.`;
  const changes = `: it gets ${count(fixed.length, 'task')} right that ${CURRENT} misses, and loses ${broken.length}`;
  return `Use ${best.label}. It is clearly better than ${CURRENT}${fixed.length > broken.length ? changes : ', by its scores'}.`;
}

/** "No clear difference" is not "as good", unless there were enough tasks to show a small one. */
function describeOther(other: VariantResult, current: VariantResult): string[] {
  const { label, difference, costKnown, costPerTask } = other;
  if (!difference || difference.total === 0) return [];
  if (difference.conclusion === 'worse') return [`Do not use ${label}, which is clearly worse.`];
  if (other.alonePassesSuite === 'current')
    return [`Do not use ${label}: it fails test cases that ${CURRENT} passes, so it would not ship.`];
  if (difference.gatesFixed.length > 0) return [`Both ${CURRENT} and ${label} break a rule that they must keep.`];
  const saving = costKnown && current.costKnown ? 1 - costPerTask / current.costPerTask : 0;
  if (!(saving >= LEAST_SAVING)) return [];
  const cheaper = `${label} costs ${Math.floor(saving * 100 + 1e-6)}% less`;
  return difference.moreRows === 0
    ? [`But ${cheaper} and does about as well, so it is worth validating.`]
    : [`Though ${cheaper}, these tasks are too few to show that it is as good.`];
}

/** A few test cases can never show a clear difference, but a version that fails one cannot be kept. */
function adviseOnFailingSuite({ label, model }: VariantResult, current: VariantResult): string {
  return label === TESTED
    ? `On ${current.model}, it fails test cases that it passed on ${model}, so it would not ship. Fix it, or name the earlier model in its brief.`
    : `Fix ${CURRENT}, or validate ${label}: ${CURRENT} fails test cases that ${label} passes, so it would not ship.`;
}

/** No run can add to the results on an earlier model, and `validate` leaves it none for the practice rows. */
export function describeUnpaired(results: VariantResult[]): string[] {
  return results
    .filter(({ label, unpairedMisses }) => label === TESTED && unpairedMisses > 0)
    .map(
      ({ model, unpairedMisses }) =>
        `It now misses ${count(unpairedMisses, 'task')} that ${model} never took, so it may have got worse unseen. Validate it to compare the exams, or compare with that model by name.`,
    );
}

/** The first result is the current version's. */
export function recommendVersion([current, ...others]: VariantResult[]): string {
  if (!current || others.every(({ difference }) => !difference?.total))
    return 'No version can be recommended: no task has a result on both sides.';
  const isPartial = [current, ...others].some(({ missing }) => missing > 0);
  const [best] = others
    .filter(({ difference }) => difference?.conclusion === 'better')
    .sort((a, b) => passShare(b) - passShare(a) || a.costPerTask - b.costPerTask);
  const passing = others.find(({ alonePassesSuite }) => alonePassesSuite === 'variant');
  const unpaired = describeUnpaired(others);
  const stay = current.failsSuite
    ? [`Fix ${CURRENT}: it fails test cases, so it would not ship, and no other version is clearly better.`]
    : unpaired.length > 0
      ? []
      : [`Keep ${CURRENT}: no other version is clearly better.`];
  const keep = passing ? [adviseOnFailingSuite(passing, current)] : stay;
  return [
    ...(best
      ? [recommendOther(best, current)]
      : [...keep, ...unpaired, ...others.flatMap((other) => describeOther(other, current))]),
    ...(isPartial ? ['Some tasks have no result yet, so this may change.'] : []),
  ].join(' ');
}
