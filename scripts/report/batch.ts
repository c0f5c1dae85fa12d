import type { BatchResult } from '../batch/batch.ts';
import { shortPath } from '../workspace/paths.ts';
import { count } from '../workspace/text.ts';
import { describeSpent } from './figures.ts';

function describeFlags({ rows, answered, needsPerson }: BatchResult): string[] {
  if (needsPerson === undefined) return [];
  const unanswered = answered < rows ? `, with the ${rows - answered} that got no answer` : '';
  return [
    `${count(needsPerson, 'row')} ${needsPerson === 1 ? 'needs' : 'need'} a person${unanswered}: see the column needs_person.`,
  ];
}

/** What `run --each` prints. */
export function describeBatch(result: BatchResult, out: string, costKnown: boolean): string {
  const { rows, answered, failed, notRun, calls, usage, stopped, partial, discarded } = result;
  const unanswered = `${failed} failed and ${notRun} did not run. ${stopped ? `${stopped} ` : ''}The same command retries only those rows.`;
  return [
    `Answered ${answered} of ${count(rows, 'row')}, in ${partial ? shortPath(partial) : out}.`,
    ...(partial ? [`${out} is unchanged, and holds the answers of an earlier run.`] : []),
    ...(answered < rows ? [unanswered] : []),
    ...describeFlags(result),
    ...(discarded
      ? [
          `The agent wrote files for ${count(discarded, 'row')}, and those are not kept. Have it give its work in the reply.`,
        ]
      : []),
    describeSpent(usage, costKnown, calls),
  ].join('\n');
}
