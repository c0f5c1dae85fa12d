// Who judged an exam, and how far the user agrees, in the same words in every view.
import type { ExamResult } from '../evals/exam/summary.ts';
import type { FindingParams } from '../evals/findings.ts';
import type { Agreement, CorrectedRate } from '../evals/results/calibration.ts';
import { count } from '../workspace/text.ts';
import { describeShare } from './figures.ts';

/** For figures that no mark corrects, such as those of practice rows. */
export const MODEL_JUDGED = 'A model judged the replies, and no marks correct these figures.';

export function describeAgreement({ marks, agreed, tooLenient, tooHarsh }: Agreement): string {
  if (agreed === marks) return `The judge agreed with ${agreed} of ${count(marks, 'mark')}`;
  const lean = tooLenient === tooHarsh ? 'leans neither way' : `leans ${tooLenient > tooHarsh ? 'lenient' : 'harsh'}`;
  return `The judge agreed with ${agreed} of ${count(marks, 'mark')}, and ${lean}: it passed ${tooLenient} marked bad, and failed ${tooHarsh} marked good`;
}

export function describeCorrectedRate({ rate, low, high }: CorrectedRate): string {
  return `right on about ${describeShare(rate)} of new work, corrected by your marks (very likely ${describeShare(low)} to ${describeShare(high)})`;
}

/** To follow the judge's own figures. */
export function describeJudging({ judged, calibration, review, baseline }: ExamResult): string[] {
  if (!judged) return [];
  if (calibration)
    return [
      describeAgreement(calibration),
      ...(review?.later ? [`Later marks change no figure. ${describeAgreement(review.later)}`] : []),
      ...(baseline ? ["The baseline is compared on the judge's grades alone"] : []),
    ];
  if (!review?.soFar)
    return ['A model judged the replies, and no marks have checked it: `agentspawn review` does that'];
  return [
    `A model judged the replies, and its rate is corrected once all ${review.sample} of the sample are marked`,
    `${describeAgreement(review.soFar)}, so far`,
  ];
}

export function describeUnmarked(params: FindingParams['exam-unmarked']): string {
  const { agent, marked, sample, why, isElsewhere } = params;
  const reason = {
    brief: 'The brief asks for `review:`',
    contradicted: 'A reply that the judge passed was marked bad',
    reopened: 'Marks have corrected this rate before',
    lenient: 'Earlier, the judge passed a reply that the user marked bad',
  }[why];
  const where = isElsewhere ? ' Some replies are on the machine that took the exam, so it has to be done there.' : '';
  return `${reason}, so the verdict waits for the user's marks: ${marked} of the sample of ${sample} are marked. The user runs \`agentspawn review ${agent}\`; then validate again, which calls no model.${where}`;
}

export function describeCorrectedShortfall({ share, goal, isInterval }: FindingParams['exam-corrected']): string {
  return isInterval
    ? `At Tier 3 the interval of the rate corrected by your marks must start at the goal of ${goal}% or above, and it starts at ${describeShare(share)}. A larger \`review:\` or more held-out rows would narrow it.`
    : `Corrected by your marks, the exam is below the goal of ${goal}%: it is ${describeShare(share)}.`;
}
