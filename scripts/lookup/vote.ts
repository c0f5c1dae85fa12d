// Whether a task needs a person. The exam and real use both ask here, so this never learns the right answer.
import { foldLabel, readLabel } from '../checks/label.ts';
import { openLookup } from './search.ts';
import { listTaskTexts, type Task } from './task-texts.ts';
import { LOOKUP_FILES, type Lookup, type Match, type PastRow } from './types.ts';

const VOTERS = 5;
/** A row's weight is this power of its similarity, so one close row outweighs several distant ones. */
const POWER = 4;
/** Sums of the same weights can differ in their last digits. */
const TIE = 1e-9;

export interface RowVote {
  /** What the nearest rows say. Absent when no row is similar, or two labels tie. */
  label?: string;
  /** Those that the rows have, which are all that a reply can be seen to name. */
  labels: string[];
}

export type TakeVote = (task: Task) => RowVote;

const listAnswers = ({ answer = '', alsoRight = [] }: PastRow): string[] => [answer.trim(), ...alsoRight];

/** A row with several right answers votes for each. */
export function countVotes(matches: Match[]): string | undefined {
  const totals = new Map<string, { label: string; weight: number }>();
  for (const match of matches.slice(0, VOTERS)) {
    for (const label of listAnswers(match)) {
      const total = totals.get(foldLabel(label)) ?? { label, weight: 0 };
      total.weight += match.similarity ** POWER;
      if (foldLabel(label)) totals.set(foldLabel(label), total);
    }
  }
  const [first, second] = [...totals.values()].sort((a, b) => b.weight - a.weight);
  return first && first.weight > (second?.weight ?? 0) * (1 + TIE) ? first.label : undefined;
}

function listLabels(rows: Buffer | undefined): string[] {
  const lines = String(rows)
    .split('\n')
    .filter((line) => line.trim());
  return [...new Set(lines.flatMap((line) => listAnswers(JSON.parse(line))))].filter(Boolean);
}

export function voteOn(lookup: Lookup, task: Task, skipped?: number[]): string | undefined {
  // Nothing says which text is the input, so it is taken to be the one that is most like a past input.
  const [nearest = []] = listTaskTexts(task)
    .map((text) => lookup.search(text, VOTERS, skipped))
    .sort((a, b) => (b[0]?.similarity ?? 0) - (a[0]?.similarity ?? 0));
  return countVotes(nearest);
}

/** `read` gives a file of the lookup's folder. Free-text answers have no vote. */
export function openVoting(read: (name: string) => Buffer | undefined): TakeVote | undefined {
  const lookup = openLookup(read);
  if (!lookup.hasLabels) return undefined;
  const labels = listLabels(read(LOOKUP_FILES.rows));
  return (task) => ({ label: voteOn(lookup, task), labels });
}

export function isVoteFor({ label }: Pick<RowVote, 'label'>, answer: string | undefined): boolean {
  return label !== undefined && answer !== undefined && foldLabel(label) === foldLabel(answer);
}

/** Only an answer that agrees with the vote goes without one. A run that ended in an error has no `reply`. */
export function needsPerson(vote: RowVote, reply: string | undefined): boolean {
  return reply === undefined || !isVoteFor(vote, readLabel(reply, vote.labels));
}
