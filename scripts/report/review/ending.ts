// What the page says once the user has been through the queue.
import type { CorrectedRate } from '../../evals/results/calibration.ts';
import type { ReviewQueue, ReviewSummary } from '../../review/types.ts';
import { floorToHundred } from '../figures.ts';
import { paragraph } from '../html/elements.ts';
import { describeAgreement } from '../judged.ts';
import { type Content, type Markup, markup } from '../markup.ts';

const replies = (amount: number): string => `${amount} ${amount === 1 ? 'reply' : 'replies'}`;

function renderRate(corrected: CorrectedRate): Content {
  const { rate, low, high } = corrected;
  return [
    markup`<h2>Right on about ${floorToHundred(rate)} in 100 new tasks</h2>`,
    paragraph(`Very likely between ${floorToHundred(low)} and ${floorToHundred(high)}.`, 'lead'),
    paragraph(`A model judged the exam, and this figure is corrected by your marks. ${describeAgreement(corrected)}.`),
  ];
}

const NEXT_STEPS: Record<ReviewQueue['kind'], (name: string) => string> = {
  exam: (name) => `For the verdict, ask Claude to validate ${name}, or run \`agentspawn validate ${name}\`.`,
  practice: (name) => `The judge learns from these marks and notes the next time that ${name} is validated.`,
  suite: (name) =>
    `Your marks count the next time that ${name} is validated. Overruling a failure needs your reason in the note.`,
  real: (name) => `\`agentspawn status ${name}\` shows these marks beside the exam's rate.`,
};

export function renderEnding({ name, kind }: ReviewQueue, summary: ReviewSummary): Markup {
  const { total, sample, marked, good, remaining, corrected } = summary;
  if (total === 0) return markup`<h2>There is nothing to mark</h2>`;
  const tally = marked > 0 && paragraph(`You marked ${replies(marked)}: ${good} good, ${marked - good} bad.`);
  const next = paragraph(NEXT_STEPS[kind](name), 'muted');
  if (remaining > 0) {
    const rest =
      kind === 'exam'
        ? paragraph(`The rate comes once all ${sample} are marked. Leaving out the hard ones would bend it.`)
        : marked > 0 && next;
    return markup`<h2>${replies(remaining)} still to mark</h2>${tally}${rest}`;
  }
  const beyond = total > sample && paragraph(`Marks beyond the first ${sample} do not change the rate.`, 'muted');
  return markup`${corrected ? renderRate(corrected) : markup`<h2>All marked. Thank you.</h2>`}${tally}${next}${beyond}`;
}
