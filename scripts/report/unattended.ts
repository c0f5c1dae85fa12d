// What an agent can do without a person, in the same words in every view.
import { FEWEST_ROWS } from '../dataset/examples.ts';
import type { UnattendedFigures } from '../evals/exam/unattended.ts';
import type { FindingParams } from '../evals/findings.ts';
import type { Rate } from '../evals/results/statistics.ts';
import { count } from '../workspace/text.ts';
import { floorToHundred } from './figures.ts';
import { MODEL_JUDGED } from './judged.ts';

/** A group has a rate only if it is large enough to be an exam. */
export const hasRate = ({ total }: Rate): boolean => total >= FEWEST_ROWS;

const describeRange = ({ low, high }: Rate, unit: string): string =>
  `very likely ${floorToHundred(low)}${unit} to ${floorToHundred(high)}${unit}`;

const describePercent = (rate: Rate): string => `${floorToHundred(rate.passed / rate.total)}%`;

function describeHandled({ share, ...right }: UnattendedFigures['unattended']): string {
  if (right.total === 0) return 'It handled no row by itself';
  if (!hasRate(right))
    return `It handled only ${share.passed} of ${count(share.total, 'row')} by itself, too few to say how often it is right on those`;
  const amount = `${floorToHundred(share.passed / share.total)} in 100 by itself (${describeRange(share, '')})`;
  return `It can handle ${amount}, and is right on ${describePercent(right)} of those (${describeRange(right, '%')})`;
}

function describeFlagged(flagged: Rate): string {
  const { passed, total } = flagged;
  if (total === 0) return 'No row of the exam needed a person';
  if (!hasRate(flagged)) return `${count(total, 'row')} needed a person, and it was right on ${passed} of those`;
  return `The rest need a person: it is right on ${describePercent(flagged)} of those (${describeRange(flagged, '%')})`;
}

function describeVote(vote: UnattendedFigures['vote']): string {
  const alone = `With no model, copying the answer of the most similar past rows is right on ${vote.passed} of ${vote.total}`;
  const lead = vote.conclusion === 'better' ? ', so the agent is clearly better' : '';
  return `${alone} (${describePercent(vote)}, ${describeRange(vote, '%')})${lead}`;
}

const WHERE = 'Only agentspawn run and the MCP server mark the tasks that need a person; a conversation does not';

/** Nothing, for an agent without these figures or an exam that has hardly begun. */
export function describeUnattended(exam: Partial<UnattendedFigures> & { judged?: boolean } = {}): string | undefined {
  const { unattended, flagged, vote, judged } = exam;
  if (!unattended || !flagged || !vote || !hasRate(vote)) return undefined;
  return `${[describeHandled(unattended), describeFlagged(flagged), describeVote(vote), WHERE].join('. ')}.${judged ? ` ${MODEL_JUDGED}` : ''}`;
}

export function describeVoteLevel({ wins, losses, isWorse, moreRows }: FindingParams['exam-vote-level']): string {
  const copying = 'copying the answer of the most similar past rows';
  const tally = `where they differed, the agent was right on ${count(wins, 'row')} and copying on ${losses}`;
  if (isWorse) return `The agent does worse than ${copying} (${tally}), so no model may be needed.`;
  if (!moreRows) return `The agent does no better than ${copying} (${tally}), so no model may be needed.`;
  if (wins <= losses)
    return `On these rows the agent did no better than ${copying} (${tally}), so no model may be needed. They are too few to be sure: about ${moreRows} more would tell.`;
  return `There are too few rows to tell whether the agent beats ${copying} (${tally}). If it does not, no model may be needed: about ${moreRows} more rows would tell.`;
}
