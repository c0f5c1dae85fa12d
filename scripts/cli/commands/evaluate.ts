import { openWorkspace } from '../../index.ts';
import type { EvaluationParams, Printable } from '../../public/workspace.ts';
import { type Answer, toAnswer } from '../answer.ts';
import { withProgress } from '../progress.ts';
import { interruption } from '../signals.ts';

/** The flags of these commands are the options of the library's methods. */
export function evaluate(
  method: 'validate' | 'compare' | 'tune',
  name: string,
  flags: EvaluationParams,
): Promise<Answer> {
  const work: (name: string, options: EvaluationParams) => Promise<Printable<object>> = openWorkspace('.')[method];
  return withProgress(async (progress) =>
    toAnswer(await work(name, { ...flags, ...progress, signal: interruption() })),
  );
}
