// An exam from git history, in words.
import type { CommitFacts, TaskCost } from '../evals/exam/commits.ts';
import type { ExamResult } from '../evals/exam/summary.ts';
import type { PlainCli } from '../evals/types.ts';
import { HOST_TITLES, type Host } from '../workspace/hosts.ts';
import { count } from '../workspace/text.ts';
import { describeOdds, dollars, groupDigits } from './figures.ts';

export function nameBaseline(host: Host, plain?: PlainCli): string {
  if (!plain) return 'a short prompt';
  return plain === 'as-it-comes' ? `plain ${HOST_TITLES[host]}` : `${HOST_TITLES[host]} without the file`;
}

export function describeFixes({ passed, total, baseline }: ExamResult, facts: CommitFacts): string {
  const own = `Fixes ${passed} of ${count(total, 'past bug')} that it never saw`;
  if (!baseline) return `${own}; the baseline was not run`;
  const part = baseline.total < total ? ` of the ${baseline.total} for which it has a result` : '';
  return `${own}; ${nameBaseline(facts.host, facts.baseline)} fixes ${baseline.passed}${part}`;
}

export function describePairedTest({ baseline }: ExamResult): string[] {
  if (!baseline) return [];
  const { wins, losses, p, conclusion } = baseline;
  const outcome = conclusion === 'unclear' ? 'is no clear difference' : `makes it clearly ${conclusion}`;
  return [`It alone fixes ${wins} and the baseline alone ${losses}, which ${outcome}${describeOdds(p)}`];
}

function describeTime(seconds: number): string {
  return seconds < 120 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : `${(seconds / 60).toFixed(1)} min`;
}

function describeTask({ costUsd, tokens, seconds }: TaskCost): string {
  const price = costUsd === undefined ? `${groupDigits(tokens)} tokens` : dollars(costUsd);
  return seconds === undefined ? price : `${price} and ${describeTime(seconds)}`;
}

export function describeTaskCosts({ perTask }: ExamResult, { host, baseline }: CommitFacts): string[] {
  if (!perTask?.agent) return [];
  const other = perTask.baseline ? `; with ${nameBaseline(host, baseline)}, ${describeTask(perTask.baseline)}` : '';
  return [`A task costs ${describeTask(perTask.agent)}${other}`];
}

/** The two ways in which "never saw" may be less than it sounds. */
export function describeForeknowledge({ builderRead: { files, fixes } }: CommitFacts): string[] {
  return [
    fixes > 0
      ? `The builder read ${count(files, 'file')} as ${files === 1 ? 'it stands' : 'they stand'} after ${fixes} of the held-out fixes, so the rate may be too high`
      : 'No conversation on record shows the builder a file as it stands after these fixes',
    'If the repository is public, the model may know its later commits from training, on either side',
  ];
}
