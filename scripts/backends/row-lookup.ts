// The past rows for an agent's shared processes, from one server that runs the agent's own program. A forked subagent
// does not pass the hook on the Agent tool, and a conversation's hook would start Node for each row.
import { join } from 'node:path';
import { JSONRPCClient, type JSONRPCRequest } from 'json-rpc-2.0';
import { READ_TOOLS } from '../formats/tools.ts';
import { answerHook } from '../lookup/hook.ts';
import { LOOKUP_CALL, LOOKUP_FAILED, LOOKUP_SERVER, LOOKUP_TOOL, OWN_LOOKUP } from '../lookup/names.ts';
import { parseObject, readObject } from '../workspace/records.ts';
import type { Turn } from './backend.ts';
import { finish, type Running, start } from './process.ts';
import { listHookCommands } from './reuse-rules.ts';

const TIMEOUT_MS = 60_000;
/** The part of a lookup's hook that starts its program. */
const PROGRAM = /\((command -v node .*) hook \S+ \|\| exit 2\) \|\| /s;

interface Server {
  command: string;
  args: string[];
}

/** A prompt as it is sent, and what a conversation's hook would answer to it. */
export interface PreparedRow {
  prompt: string;
  hookAnswer?: object;
}

export const getsRows = ({ lookupHook }: Turn): boolean => lookupHook === 'first-task' || lookupHook === 'each-task';

/** A conversation's hook comes with the turn, or in a trial with the folder. */
function findPromptHook({ permission, cwd, hooks }: Turn): string | undefined {
  const installed = permission === 'trial' ? readObject(join(cwd, '.claude/settings.json')).hooks : undefined;
  const groups = [hooks, installed].map((events) => Object(events).UserPromptSubmit ?? []);
  const found = listHookCommands(groups).filter((command) => PROGRAM.test(String(command)));
  return found.length === 1 ? String(found[0]) : undefined;
}

export function findLookupServer(turn: Turn): Server | undefined {
  if (turn.definition) return turn.definition.mcpServers?.map((entry) => Object(entry)[LOOKUP_SERVER]).find(Boolean);
  const [, program] = PROGRAM.exec(findPromptHook(turn) ?? '') ?? [];
  return program ? { command: 'sh', args: ['-c', `${program} serve`] } : undefined;
}

/** Whether this is the command of the hook that adds past rows to the agent's tasks. */
export function addsRowsFor({ definition, agent }: Turn, command: unknown): boolean {
  const mark = definition ? `"subagent_type":"${agent}"` : ' hook ';
  return [LOOKUP_FAILED, mark].every((part) => String(command).includes(part));
}

/** The turn of a process that asks us for its past rows, and what it must be told at its start. */
export function relayLookup(turn: Turn): { turn: Turn; env?: NodeJS.ProcessEnv; greeting?: object } {
  const { definition, hooks, mcpServers } = turn;
  if (!getsRows(turn)) return { turn };
  if (definition) {
    // An inline server would be started for each row. With the parent's, and its tool listed, the request is the same.
    const tools = [...(definition.tools ?? READ_TOOLS), LOOKUP_CALL];
    return {
      turn: {
        ...turn,
        definition: { ...definition, mcpServers: undefined, tools },
        mcpServers: { ...mcpServers, [LOOKUP_SERVER]: { type: 'sdk', name: LOOKUP_SERVER } },
      },
      greeting: { sdkMcpServers: [LOOKUP_SERVER] },
    };
  }
  // The hook is silenced but stays, so that the CLI tells whether the settings would let it run.
  const own = findPromptHook(turn);
  const silence = (_: string, value: unknown): unknown => (own && value === own ? `exit 0; ${own}` : value);
  return {
    turn: { ...turn, hooks: hooks && JSON.parse(JSON.stringify(hooks, silence)) },
    env: { [OWN_LOOKUP]: '1' },
    greeting: { hooks: { UserPromptSubmit: [{ hookCallbackIds: [LOOKUP_SERVER] }] } },
  };
}

export class RowLookup {
  private readonly running: Running;
  private readonly client = new JSONRPCClient((request) => this.running.write(`${JSON.stringify(request)}\n`));
  /** Another must then take its place, as when it has printed all that one process may. */
  hasEnded = false;

  constructor({ command, args }: Server, { cwd, env }: Turn) {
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

  /** Nothing if the lookup fails, which a fresh process then reports. */
  async addRows({ prompt, definition, agent = '' }: Turn): Promise<PreparedRow | undefined> {
    const result = await this.ask('tools/call', { name: LOOKUP_TOOL, arguments: { text: prompt } }).catch(() => null);
    if (!result || Object(result).isError) return undefined;
    const event = definition
      ? { hook_event_name: 'PreToolUse', tool_name: 'Agent', tool_input: { subagent_type: agent, prompt } }
      : { hook_event_name: 'UserPromptSubmit', prompt };
    const hookAnswer = answerHook(event, agent, () => Object(result).content[0].text);
    return definition ? { prompt: Object(hookAnswer).hookSpecificOutput.updatedInput.prompt } : { prompt, hookAnswer };
  }

  /** Answers a message of a CLI's under its own id, since all of them count from the same number. */
  async relay({ id, method, params }: JSONRPCRequest): Promise<object> {
    const answer = await (id === undefined ? Promise.resolve({}) : this.ask(method, params)).then(
      (result) => ({ result }),
      ({ code, message }) => ({ error: { code, message } }),
    );
    return { jsonrpc: '2.0', id: id ?? 0, ...answer };
  }

  close(): Promise<void> {
    return finish(this.running);
  }

  private async ask(method: string, params: unknown): Promise<unknown> {
    return this.client.timeout(TIMEOUT_MS).request(method, params);
  }
}
