import type { Grade, JudgeReason, Vote } from '../types.ts';

const VOTES = 3;

/** A first vote that passes decides. One that fails gets two more, and the majority decides. */
export function tallyVotes(votes: Vote[]): Pick<Grade, 'status' | 'votes'> & JudgeReason {
  const isDecided = votes[0]?.pass || votes.length >= VOTES;
  const passes = votes.filter(({ pass }) => pass).length * 2 > votes.length;
  const { reason, quote, quoteFound } = votes.find(({ pass }) => pass === passes) as Vote;
  return { status: isDecided ? (passes ? 'passed' : 'failed') : 'open', votes, reason, quote, quoteFound };
}

/** The latest grade of a vote on this check that has begun and is not yet decided. */
export function findOpenVote(grades: Grade[], check: string): Grade | undefined {
  const own = grades.filter((grade) => grade.check === check && grade.votes);
  const isOvertaken = ({ judge, votes = [] }: Grade): boolean =>
    own.some((other) => other.judge?.asked === judge?.asked && (other.votes?.length ?? 0) > votes.length);
  return own.find((grade) => grade.status === 'open' && !isOvertaken(grade));
}
