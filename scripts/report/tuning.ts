import type { Round, Tuning } from '../evals/tune/tune.ts';
import type { TuneResult } from '../public/results.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { describeCost, describeShare } from './figures.ts';
import { explainFinding } from './findings.ts';

export const NO_MISSES = 'It is right on every row that the proposer may read, so there is nothing more to learn from.';

export function describeRound({ round, why, rejection }: Round): string {
  return `Round ${round}: ${rejection ? `rejected. ${explainFinding(rejection)}` : 'kept.'} The proposal: ${clip(oneLine(why), 200)}`;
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
  name: string,
  tuning: Tuning,
  report: string,
  applied?: Applied,
): { json: TuneResult; text: string } {
  const { before, after, rounds, diff, hasNoMisses, error, calls, usage, costKnown } = tuning;
  const next = applied
    ? [`Applied. Validate it next. The earlier text is kept in:`, ...applied.backups]
    : [`The source is unchanged. \`agentspawn tune ${name} --apply\` writes this, and calls no model again.`];
  const lines = [
    `${name}: ${describeOutcome(tuning)}`,
    ...rounds.map((round) => `- ${describeRound(round)}`),
    ...(hasNoMisses ? [NO_MISSES] : []),
    ...(diff ? [diff.trimEnd(), ...next] : []),
    `Cost: ${costKnown ? '' : 'unknown. '}${describeCost(usage, costKnown)} in ${count(calls, 'call')} now`,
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
