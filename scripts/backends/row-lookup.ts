// A subagent's past rows are added by a hook on the Agent tool, which a forked subagent does not pass. So they are
// asked of the agent's own program, through one server for all its rows.
import { JSONRPCClient } from 'json-rpc-2.0';
import type { SubagentDefinition } from '../formats/agent-options.ts';
import { answerHook } from '../lookup/hook.ts';
import { LOOKUP_CALL, LOOKUP_FAILED, LOOKUP_SERVER, LOOKUP_TOOL } from '../lookup/names.ts';
import { parseObject } from '../workspace/records.ts';
import type { Turn } from './backend.ts';
import { type Running, start } from './process.ts';

const TIMEOUT_MS = 60_000;

export function findLookupServer({
  mcpServers = [],
}: SubagentDefinition): { command: string; args: string[] } | undefined {
  return mcpServers.map((entry) => Object(entry)[LOOKUP_SERVER]).find(Boolean);
}

/** Whether this is the command of the hook that adds past rows to that subagent's tasks. */
export function addsRowsFor(agent: string | undefined, command: unknown): boolean {
  return [LOOKUP_FAILED, `"subagent_type":"${agent}"`].every((part) => String(command).includes(part));
}

/** An inline server would be started for each row. With the parent's, and its tool listed, the request is the same. */
export function shareLookupServer(definition: SubagentDefinition): SubagentDefinition {
  if (!findLookupServer(definition)) return definition;
  return { ...definition, mcpServers: undefined, tools: definition.tools && [...definition.tools, LOOKUP_CALL] };
}

export class RowLookup {
  private readonly running: Running;
  private readonly client = new JSONRPCClient((request) => this.running.write(`${JSON.stringify(request)}\n`));
  /** Another must then take its place, as when it has printed all that one process may. */
  hasEnded = false;

  constructor({ command, args }: { command: string; args: string[] }, { cwd, env }: Turn) {
    this.running = start([command, ...args], {
      cwd,
      env: { ...env, CLAUDE_PROJECT_DIR: cwd },
      onLine: (line, stream) => stream === 'stdout' && this.client.receive(Object(parseObject(line))),
    });
    void this.running.exit.then(() => {
      this.hasEnded = true;
      this.client.rejectAllPendingRequests('The server has ended.');
    });
  }

  /** The task as the hook would hand it on. Nothing if the lookup fails, which a fresh process then reports. */
  async addRows({ prompt, agent = '' }: Turn): Promise<string | undefined> {
    const call = this.client
      .timeout(TIMEOUT_MS)
      .request('tools/call', { name: LOOKUP_TOOL, arguments: { text: prompt } });
    const result = await Promise.resolve(call).catch(() => undefined);
    if (!result || result.isError) return undefined;
    const event = { hook_event_name: 'PreToolUse', tool_name: 'Agent', tool_input: { subagent_type: agent, prompt } };
    return Object(answerHook(event, agent, () => result.content[0].text)).hookSpecificOutput?.updatedInput?.prompt;
  }

  async close(): Promise<void> {
    this.running.closeInput();
    await this.running.stop();
  }
}
