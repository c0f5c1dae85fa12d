import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Permission } from '../../backends/backend.ts';
import { describeWait, RetryPolicy } from '../../backends/retry-policy.ts';
import { checkCall } from '../../runner/call.ts';
import { findRunnable } from '../../runner/entries.ts';
import { createRunner } from '../../runner/runner.ts';
import { readSettings } from '../../runner/settings.ts';
import { Failure } from '../../workspace/failure.ts';
import { type Answer, note } from '../answer.ts';
import { interruption } from '../signals.ts';
import type { EachOptions } from './run-each.ts';

interface Options extends Omit<EachOptions, 'each'> {
  each?: string;
  permission?: Permission;
  timeout?: number;
  session?: string;
}

export async function run(agent: string, words: string | undefined, options: Options): Promise<Answer> {
  const settings = readSettings(process.env);
  settings.permission = options.permission ?? settings.permission;
  settings.timeoutMs = options.timeout ? options.timeout * 1000 : settings.timeoutMs;
  const entry = findRunnable(agent, settings, resolve(options.cwd));
  const { each } = options;
  if (each && words === undefined)
    return (await import('./run-each.ts')).runEach(entry, settings, { ...options, each });
  if (each || words === undefined || options.prompt || options.out)
    throw new Failure('usage', 'Give either one prompt after the agent, or --each with --prompt and --out.');
  const call = {
    prompt: words === '-' ? await text(process.stdin) : words,
    cwd: resolve(options.cwd),
    session: options.session,
    retries: new RetryPolicy((cause, ms) => note(describeWait(cause, ms))),
  };
  checkCall(call);

  const reply = await createRunner(settings, options)(entry, call, interruption());
  for (const warning of reply.warnings ?? []) note(`Warning: ${warning}`);
  if (reply.cause) throw new Failure(reply.cause === 'missing-folder' ? 'usage' : 'unfinished', reply.result, reply);
  return { json: reply, text: reply.result };
}
