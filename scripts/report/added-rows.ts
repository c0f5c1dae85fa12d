// What is said of replies that are older than some of the past rows.
import { PRACTICE } from '../dataset/examples.ts';
import type { FindingParams, VoteCounts } from '../evals/findings.ts';
import { count } from '../workspace/text.ts';

const describeVotes = ({ total, before, after }: VoteCounts): string =>
  `the vote of the most similar past rows was right on ${before} of ${count(total, 'exam row')} when they were answered, and with today's rows it is right on ${after}`;

export function describeAddedRows({
  replies,
  total,
  added,
  installed,
  vote,
}: FindingParams['exam-rows-added']): string {
  const rows = count(installed, 'row');
  const since =
    added > 0
      ? `up to ${added} of the ${rows} that \`lookup\` installs were added`
      : `the ${rows} that \`lookup\` installs were rearranged`;
  const check = vote
    ? `As a check with no model, ${describeVotes(vote)}.`
    : 'What that does to the agent is not measured.';
  return `${replies} of the exam's ${total} replies came before ${since}. ${check}`;
}

export function describeWorseRows({ agent, goal, isWorse, ...vote }: FindingParams['exam-rows-worse']): string {
  const harm = isWorse ? 'That is clearly worse' : `A loss of that size would miss the goal of ${goal}%`;
  return `Practice rows were added since the exam: ${describeVotes(vote)}. ${harm}, so the earlier replies do not speak for this agent. Correct or delete the added rows in ${PRACTICE}. If they are right, say in the agent's prompt what has changed: \`agentspawn validate ${agent}\` then takes the exam again with all the rows, and lists it as another attempt.`;
}
