import type { Round, Tuning } from '../evals/tune/tune.ts';
import type { Brief } from '../formats/brief.ts';
import type { TuneResult } from '../public/results.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { describeShare, describeSpent, roundToHundred } from './figures.ts';
import { explainFinding } from './findings.ts';

export const NO_MISSES = 'It is right on every row that the proposer may read, so there is nothing more to learn from.';

export function describeRound({ round, why, rejection }: Round): string {
  return `Round ${round}: ${rejection ? `rejected. ${explainFinding(rejection)}` : 'kept.'} The proposal: ${clip(oneLine(why), 200)}`;
}

/** What to do next. `describeOutcome` has the exact figures. */
export function adviseOnTuning({ before = 0, after = 0, rounds, error }: Tuning, goal?: number): string {
  if (error) return 'Tuning stopped early. Run the same command to go on.';
  if (rounds.every(({ rejection }) => rejection)) return 'No better wording was found, so keep the agent as it is.';
  return `Better wording was found: about ${roundToHundred(after, goal)} in 100 are right in practice, up from ${roundToHundred(before, goal)}.`;
}

export function describeModels({ models, proposerModel }: Tuning): string {
  return `The agent ran on ${models.join(', ') || "the CLI's default model"}, and the proposer of the edits was ${proposerModel}.`;
}

export function describeOutcome({ before = 0, after = 0, decidingRows, rounds, error, judged }: Tuning): string {
  const kept = rounds.filter(({ rejection }) => !rejection).length;
  const rows = `the ${count(decidingRows, 'practice row')} that the proposer never saw${judged ? ', as a model judged them' : ''}`;
  const gain = `${count(kept, 'edit')} kept: from ${describeShare(before)} to ${describeShare(after)} on ${rows}. Those rows chose the edits, so only the exam can say what the gain is on new work.`;
  if (error)
    return `Tuning did not finish. ${error} The same command resumes from there.${kept > 0 ? ` So far, ${gain}` : ''}`;
  return kept > 0
    ? gain
    : `No improvement found in ${count(rounds.length, 'round')}. The agent is right on ${describeShare(before)} of ${rows}.`;
}

export interface Applied {
  /** The copies of the files as they were. */
  backups: string[];
}

export function describeTuning(
  { name, goal }: Pick<Brief, 'name' | 'goal'>,
  tuning: Tuning,
  report: string,
  applied?: Applied,
): { json: TuneResult; text: string } {
  const { before, after, rounds, diff, hasNoMisses, error, calls, usage, costKnown } = tuning;
  const next = applied
    ? [`Applied. Validate it next. The earlier text is kept in:`, ...applied.backups]
    : [`The source is unchanged. \`agentspawn tune ${name} --apply\` writes this, and calls no model again.`];
  const lines = [
    `${name}: ${adviseOnTuning(tuning, goal)}`,
    describeOutcome(tuning),
    ...rounds.map((round) => `- ${describeRound(round)}`),
    ...(hasNoMisses ? [NO_MISSES] : []),
    ...(diff ? [diff.trimEnd(), ...next] : []),
    describeModels(tuning),
    `${describeSpent(usage, costKnown, calls)} now`,
    `Report: ${report}`,
  ];
  const json = {
    name,
    before,
    after,
    judged: tuning.judged,
    diff,
    error,
    calls,
    report,
    kept: rounds.filter(({ rejection }) => !rejection),
    rejected: rounds.flatMap((round) => (round.rejection ? { ...round, reason: explainFinding(round.rejection) } : [])),
    applied: Boolean(applied),
    backups: applied?.backups ?? [],
    cost: { known: costKnown, spent: usage },
  };
  return { json, text: lines.join('\n') };
}
