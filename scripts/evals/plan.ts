import type { Case, Trigger } from '../formats/suite.ts';
import { TIERS } from '../formats/tiers.ts';
import { Failure } from '../workspace/failure.ts';
import { troubleIn } from './cases.ts';
import { pendingCommands } from './commands.ts';
import { gradeOf, judgementOf } from './grade.ts';
import type { Played } from './scenes.ts';
import { loadTrials, type Trial } from './store.ts';
import { type Arm, runKey, type Subject } from './subject.ts';
import { triggerKey, triggersOf } from './triggers.ts';

export interface Selection {
  cases?: string[];
  trials?: number;
  baseline: boolean;
  fresh: boolean;
  judgeModel?: string;
}

/** Without a `trial`, a case is run and then graded. With one, only its missing grades are fetched. */
export type Job =
  | { kind: 'case'; arm: Arm; testCase: Case; trial?: Trial; needsJudge: boolean }
  | { kind: 'trigger'; trigger: Trigger };

export function plannedTrials({ suite, brief }: Subject): number {
  return suite.trials ?? TIERS[brief.tier].trials;
}

export function callsOf(job: Job): { agent: number; baseline: number; judge: number; trigger: number } {
  const calls = { agent: 0, baseline: 0, judge: 0, trigger: 0 };
  if (job.kind === 'trigger') return { ...calls, trigger: 1 };
  return { ...calls, [job.arm]: job.trial ? 0 : job.testCase.turns.length, judge: Number(job.needsJudge) };
}

/** Another judge may overturn a good grade but never a bad one, or changing judges would be a way to roll again. */
function needsJudge(played: Played, wanted: string | undefined): boolean {
  const judgement = judgementOf(played);
  if (!judgement) return true;
  if (!wanted || wanted === judgement.asked) return false;
  return troubleIn({ ...gradeOf(played), played }) === 0;
}

function jobsFor(subject: Subject, arm: Arm, testCase: Case, wanted: number, selection: Selection): Job[] {
  const stored = loadTrials(subject, runKey(subject, arm, testCase));
  const regrades = stored.flatMap((trial): Job[] => {
    const played = { subject, arm, testCase, trial };
    const job = { kind: 'case', arm, testCase, trial, needsJudge: needsJudge(played, selection.judgeModel) } as const;
    return job.needsJudge || pendingCommands(played).length > 0 ? [job] : [];
  });
  const missing = selection.fresh ? wanted : Math.max(0, wanted - stored.length);
  return [
    ...regrades,
    ...Array.from({ length: missing }, (): Job => ({ kind: 'case', arm, testCase, needsJudge: true })),
  ];
}

function selectCases({ suite }: Subject, ids: string[] | undefined): Case[] {
  const unknown = ids?.find((id) => suite.cases.every((testCase) => testCase.id !== id));
  if (unknown)
    throw new Failure(
      'usage',
      `The suite has no case "${unknown}". Name one of: ${suite.cases.map(({ id }) => id).join(', ')}.`,
    );
  return suite.cases.filter(({ id }) => ids?.includes(id) ?? true);
}

/** Only the work that no stored trial has done. What decides the verdict comes first, in case the budget runs out. */
export function planJobs(subject: Subject, selection: Selection): Job[] {
  const cases = selectCases(subject, selection.cases);
  const compared = selection.baseline ? cases.filter(({ kind }) => kind === 'representative') : [];
  const triggers = selection.cases ? [] : triggersOf(subject);
  return [
    ...cases.flatMap((testCase) =>
      jobsFor(subject, 'agent', testCase, selection.trials ?? plannedTrials(subject), selection),
    ),
    ...compared.flatMap((testCase) => jobsFor(subject, 'baseline', testCase, 1, selection)),
    ...triggers
      .filter((trigger) => selection.fresh || loadTrials(subject, triggerKey(subject, trigger)).length === 0)
      .map((trigger): Job => ({ kind: 'trigger', trigger })),
  ];
}
