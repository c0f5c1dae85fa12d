// The user may overrule the judge on a `judge:` check of the suite. A check that code decides is never overruled.
import { hashValue } from '../../workspace/hash.ts';
import type { CaseCheck, Ruling, Trial, TrialContext } from '../types.ts';

/** A statement may be about a call, so a ruling belongs to those too, and not only to the words of the reply. */
export function nameJudgedReply({ case: id, turns }: Trial, check: string): string {
  const content = turns.map(({ prompt, texts, reply, calls, changes }) => [prompt, texts, reply, calls, changes]);
  return `id-${hashValue([id, check, content]).slice(0, 16)}`;
}

/** A trial whose record is gone, or on another machine, has no reply to be known by, so its id stands in. */
export function findRuling({ testCase, trial }: TrialContext, { id, kind }: CaseCheck): Ruling | undefined {
  if (kind !== 'judge' || testCase.split !== 'suite') return undefined;
  const own = testCase.rulings?.filter(({ check }) => check === id) ?? [];
  if (own.length === 0) return undefined;
  const reply = nameJudgedReply(trial, id);
  return own.find((ruling) => ruling.id === reply || ruling.trial === trial.id);
}

/** A failure is lifted only with a reason. A pass is taken away without one too, since that cannot flatter. */
export function isBinding({ passed, reason }: Pick<Ruling, 'passed' | 'reason'>): boolean {
  return !passed || reason !== '';
}
