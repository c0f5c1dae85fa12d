import { openWorkspace } from '../../index.ts';
import type { EvaluationParams, Printable } from '../../public/workspace.ts';
import { type ExitKind, Failure } from '../../workspace/failure.ts';
import { type Answer, toAnswer } from '../answer.ts';
import { withProgress } from '../progress.ts';
import { interruption } from '../signals.ts';

type Method = 'validate' | 'compare' | 'tune';

type Work = (options: EvaluationParams) => Promise<Printable<object, ExitKind>>;

function chooseWork(method: Method, name: string | undefined, all?: boolean): Work {
  const workspace = openWorkspace('.');
  if (name === undefined && all) return method === 'validate' ? workspace.validateAll : workspace.compareAll;
  if (name === undefined || all)
    throw new Failure(
      'usage',
      `Give ${method} either an agent's name or --all. \`agentspawn status\` lists the agents.`,
    );
  const work: (name: string, options: EvaluationParams) => Promise<Printable<object>> = workspace[method];
  return (options) => work(name, options);
}

/** The flags of these commands are the options of the library's methods. */
export function evaluate(
  method: Method,
  name: string | undefined,
  { all, ...flags }: EvaluationParams & { all?: boolean },
): Promise<Answer> {
  const work = chooseWork(method, name, all);
  return withProgress(async (progress) => toAnswer(await work({ ...flags, ...progress, signal: interruption() })));
}
