// Where the user overruled the judge in a run of the suite.
import { type Finding, finding, findingIf } from '../findings.ts';
import type { CaseResult } from '../policy/cases.ts';
import { findRuling, isBinding } from '../policy/rulings.ts';
import type { Ruling } from '../types.ts';

/** One for each check of each trial that it changed. */
export function listAppliedRulings(cases: CaseResult[]): (Ruling & { text: string; gate?: string })[] {
  const applied = cases
    .flatMap(({ allTrials }) => allTrials)
    .flatMap(({ trial, checks }) =>
      checks.flatMap(({ overruled, text, gate }) => (overruled ? { ...overruled, trial: trial.id, text, gate } : [])),
    );
  const distinct = new Map(applied.map((ruling) => [`${ruling.case} ${ruling.check} ${ruling.trial}`, ruling]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, ruling]) => ruling);
}

function lacksReason({ testCase, allTrials }: CaseResult): boolean {
  return allTrials.some((result) =>
    testCase.checks.some((check) => {
      const ruling = findRuling(result, check);
      return (
        ruling && !isBinding(ruling) && result.checks.some(({ id, status }) => id === check.id && status === 'failed')
      );
    }),
  );
}

export function listRulingWarnings(agent: string, all: CaseResult[]): Finding[] {
  const cases = all.filter(({ testCase }) => testCase.rulings);
  const byReply = new Map(listAppliedRulings(cases).map((ruling) => [ruling.id, ruling]));
  const unreasoned = cases.filter(lacksReason).map(({ id }) => id);
  return [
    ...[...byReply.values()].map(({ case: id, text, gate, passed, reason }) =>
      finding('overruled', { case: id, check: text, gate, passed, reason }),
    ),
    ...findingIf(unreasoned.length, 'overruled-without-reason', { agent, cases: unreasoned }),
  ];
}
