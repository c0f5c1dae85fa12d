import { text } from 'node:stream/consumers';
import { openWorkspace } from '../../index.ts';
import type { RunParams } from '../../public/workspace.ts';
import { Failure } from '../../workspace/failure.ts';
import { type Answer, note, noteOnce, toAnswer } from '../answer.ts';
import { interruption } from '../signals.ts';
import type { EachOptions } from './run-each.ts';

type Options = RunParams & Omit<EachOptions, 'each'> & { each?: string };

export async function run(agent: string, words: string | undefined, options: Options): Promise<Answer> {
  const { each, backend, permission, model, cwd, session, timeout } = options;
  if (each && words === undefined) return (await import('./run-each.ts')).runEach(agent, { ...options, each });
  if (each || words === undefined || options.prompt || options.out || options.files)
    throw new Failure('usage', 'Give either one prompt after the agent, or --each with --out.');
  const prompt = words === '-' ? await text(process.stdin) : words;
  const flags = { backend, permission, model, cwd, session, timeout };
  const control = { signal: interruption(), onNotice: noteOnce, onWait: note };
  return toAnswer(await openWorkspace('.').run(agent, prompt, { ...flags, ...control }));
}
