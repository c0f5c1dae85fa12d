import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { faultsIn } from '../formats/schema.ts';
import { checkCall } from '../runner/call.ts';
import { findEntry } from '../runner/catalog.ts';
import { entriesFor } from '../runner/entries.ts';
import { createRunner } from '../runner/runner.ts';
import type { Settings } from '../runner/settings.ts';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { resolveFrom } from '../workspace/paths.ts';
import type { Log } from './log.ts';
import inputSchema from './run-agent.json';
import { LIST_AGENTS, summarizeAgents } from './tool.ts';

interface Arguments {
  agent: string;
  prompt: string;
  cwd: string;
  extra_args?: string[];
  session_id?: string;
}

export type Answerer = (args: unknown, signal: AbortSignal) => Promise<CallToolResult>;

function readArguments(args: unknown): Arguments {
  const faults = faultsIn(inputSchema, args);
  if (faults) throw new Failure('usage', `The arguments are wrong: ${faults}.`);
  const { cwd } = args as Arguments;
  if (/^$|\0|(^|[/\\])\.\.($|[/\\])/.test(cwd.trim()))
    throw new Failure('usage', 'cwd must be the path of a folder, without "..". Give an absolute one.');
  return args as Arguments;
}

/** Some clients show their model only the text and others only the structure, so each holds everything. */
function toToolResult(content: { status: string; session_id?: string; [key: string]: unknown }): CallToolResult {
  const text = JSON.stringify(content, null, 2);
  return {
    content: [{ type: 'text', text }],
    structuredContent: JSON.parse(text),
    isError: content.status !== 'success',
    ...(content.session_id ? { _meta: { session_id: content.session_id } } : {}),
  };
}

export function createAnswerer(settings: Settings, log: Log): Answerer {
  const run = createRunner(settings);
  const { enabled } = settings.sessions;
  return async (args, signal) => {
    const request_id = `run_agent_${Date.now()}_${randomUUID().slice(0, 8)}`;
    try {
      if ((args as Partial<Arguments>).agent === LIST_AGENTS)
        return toToolResult({ status: 'success', agents: summarizeAgents(entriesFor(settings)) });
      const { agent, prompt, cwd, extra_args, session_id = enabled ? randomUUID() : undefined } = readArguments(args);
      const call = {
        prompt: prompt.trim(),
        cwd: resolveFrom(process.cwd(), cwd.trim()),
        session: session_id,
        extraArgs: extra_args,
      };
      checkCall(call);
      log('debug', 'A call came in.', { request_id, agent });
      const entry = findEntry(entriesFor(settings), agent.trim());
      const reply = await run(entry, enabled ? call : { ...call, session: undefined }, signal);
      const { result, ...facts } = reply;
      log(reply.cause ? 'warn' : 'info', reply.cause ? result : 'An agent answered.', { request_id, ...facts });
      return toToolResult({ ...reply, session_id, request_id });
    } catch (error) {
      log('warn', errorMessage(error), { request_id });
      return toToolResult({
        status: 'error',
        error: errorMessage(error),
        ...(error instanceof Failure ? error.details : {}),
      });
    }
  };
}
