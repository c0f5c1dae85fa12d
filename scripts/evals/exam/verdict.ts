import { FEWEST_ROWS } from '../../dataset/examples.ts';
import type { Tier } from '../../formats/tiers.ts';
import type { Verdict } from '../../workspace/evidence.ts';
import { clip, count, oneLine } from '../../workspace/text.ts';
import { wilson } from '../results/statistics.ts';
import type { ExamResult } from './summary.ts';
import { describeShare } from './wording.ts';

/** At Tier 3 the lower end of the interval must reach the goal. */
export function meetsGoal(passed: number, total: number, goal: number, tier: Tier): boolean {
  return tier === 3 ? wilson(passed, total).low * 100 >= goal : passed * 100 >= total * goal;
}

function listBrokenGates({ broken, brokenRows }: ExamResult): string[] {
  const quote = (text: string): string => JSON.stringify(clip(oneLine(text), 500));
  return [
    ...broken.map(
      ({ gate, check, input, reply }) =>
        `A held-out row broke gate ${gate} (${check}), so it is shown and now counts as seen. Input: ${quote(input)}. Reply: ${quote(reply)}.`,
    ),
    ...(brokenRows > broken.length
      ? [
          broken.length > 0
            ? `${count(brokenRows - broken.length, 'more row')} broke a gate, and stay hidden.`
            : `${count(brokenRows, 'held-out row')} broke a gate.`,
        ]
      : []),
  ];
}

/** Rows that have no result are given the benefit of the doubt. Rows that were answered, and seen later, are not let off. */
function findShortfall(exam: ExamResult, tier: Tier): string[] {
  const { passed, total, missing, goal, low, withSeen } = exam;
  const fallsShort = (right: number, all: number): boolean =>
    all + missing >= FEWEST_ROWS && all > 0 && !meetsGoal(right + missing, all + missing, goal, tier);
  if (fallsShort(passed, total)) {
    const isOnlyInterval = meetsGoal(passed, total, goal, 1);
    return [
      isOnlyInterval
        ? `At Tier 3 the exam's interval must start at the goal of ${goal}% or above, and it starts at ${describeShare(low)}. More held-out rows would narrow it.`
        : `The exam is below the goal of ${goal}%: ${passed} of ${total} unseen rows are right${missing > 0 ? `, so the ${missing} that have no result yet cannot reach it` : ''}.`,
    ];
  }
  return fallsShort(withSeen.passed, withSeen.total)
    ? [
        `This version was right on ${withSeen.passed} of ${withSeen.total} rows before some were seen, which is below the goal of ${goal}%.`,
      ]
    : [];
}

export function decideExam(exam: ExamResult, tier: Tier, name: string): { verdict: Verdict; reasons: string[] } {
  const { total, missing, seen, goal, causes } = exam;
  const against = [...listBrokenGates(exam), ...findShortfall(exam, tier)];
  if (against.length > 0) return { verdict: 'no-ship', reasons: against };
  if (total + missing < FEWEST_ROWS) {
    const found = `The exam has ${count(total + missing, 'unseen row')}${seen > 0 ? ` (${seen} more are seen)` : ''}, and needs ${FEWEST_ROWS}.`;
    const fix = `Add rows with \`agentspawn examples ${name} <table> --input <column> --label <column>\`, or have a model write some with \`agentspawn examples ${name} --write 50\`.`;
    return { verdict: 'incomplete', reasons: [`${found} ${fix}`] };
  }
  if (missing === 0) return { verdict: 'ship', reasons: [`The exam meets the goal of ${goal}%.`] };
  const why =
    causes.length > 0
      ? `: ${causes.join('; ')}`
      : '. The exam is taken once the whole suite has passed, in a run without --case or --no-exam';
  return { verdict: 'incomplete', reasons: [`No result for ${count(missing, 'exam row')}${why}.`] };
}
