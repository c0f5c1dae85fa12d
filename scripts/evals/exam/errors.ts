// What went wrong in an exam, by kind alone: an API or a judge may quote the row in its error.
import type { Cause } from '../../backends/backend.ts';
import { groupBy } from '../../dataset/groups.ts';
import { errorCode, Failure } from '../../workspace/failure.ts';
import type { MissingCause } from '../findings.ts';
import type { CaseResult } from '../policy/cases.ts';
import { mayCount } from '../policy/errors.ts';
import { isCurrent } from '../policy/grades.ts';
import { isUsable } from '../policy/trials.ts';
import type { Run } from '../types.ts';
import type { ExamResult } from './summary.ts';

/** The system's own message could name a file that the agent called after a row. */
export function hideRows(error: unknown): never {
  if (error instanceof Failure || !errorCode(error)) throw error;
  throw new Failure(
    'unfinished',
    `The exam stopped on the error ${errorCode(error)}. Finished rows are kept: run it again.`,
  );
}

export function listMissingCauses({ stoppedBy, errors }: Run, results: CaseResult[]): MissingCause[] {
  const open = results
    .filter(({ status }) => status === 'incomplete')
    .flatMap(({ trials }) => trials.flatMap(({ checks }) => checks.filter(({ status }) => status === 'open')));
  const causes: MissingCause[] = [
    ...(stoppedBy ? [{ cause: stoppedBy }] : errors.map(({ cause }) => ({ cause }))),
    ...open.map(({ text, error }) => ({ check: text, error })),
  ];
  return [...new Map(causes.map((cause) => [JSON.stringify(cause), cause])).values()];
}

/** A rate over the replies that came says nothing of the calls that failed first, and in real use those would be errors. */
export function countRetries(results: CaseResult[]): ExamResult['retried'] {
  const causes = results
    .filter(({ trials }) => trials.some(isUsable))
    .flatMap(({ allTrials }) => allTrials.filter(isCurrent))
    .flatMap(({ trial: { error } }) => (error && mayCount(error) ? error.cause : []));
  return [...groupBy(causes, String).values()].map((same) => ({ cause: same[0] as Cause, tries: same.length }));
}
