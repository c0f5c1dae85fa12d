import { describeWait, RetryPolicy } from '../backends/retry-policy.ts';
import type { RunResult } from '../public/results.ts';
import type { RunParams } from '../public/workspace.ts';
import { checkCall } from '../runner/call.ts';
import { findRunnable } from '../runner/entries.ts';
import { createRunner } from '../runner/runner.ts';
import { readRunSettings } from '../runner/settings.ts';
import { Failure } from '../workspace/failure.ts';
import { requireText } from '../workspace/options.ts';
import { resolveHere } from '../workspace/paths.ts';
import type { Checked, Views } from './call.ts';

export async function run(agent: string, prompt: string, options: Checked<RunParams>): Promise<Views<RunResult>> {
  requireText("The agent's name", agent);
  requireText('The prompt', prompt);
  const { session, signal, onNotice, onWait } = options;
  const settings = readRunSettings(options);
  const cwd = resolveHere(options.cwd ?? '.');
  const entry = findRunnable(agent, settings, cwd);
  const call = { prompt, cwd, session, retries: new RetryPolicy((cause, ms) => onWait(describeWait(cause, ms))) };
  checkCall(call);

  const reply = await createRunner(settings, options)(entry, call, signal);
  for (const warning of reply.warnings ?? []) onNotice(`Warning: ${warning}`);
  if (reply.cause) throw new Failure(reply.cause === 'missing-folder' ? 'usage' : 'unfinished', reply.result, reply);
  return { json: reply, text: reply.result };
}
