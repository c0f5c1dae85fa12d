// Written from what others have published of `agy`. It has never been run against the real CLI.
import { classifyError } from './api-errors.ts';
import { type Backend, type Event, isReadOnly, type Launch, type Turn } from './backend.ts';
import type { TurnLimits } from './grants.ts';
import { prefixInstructions } from './prefix.ts';
import { readUnknownLine } from './unknown-events.ts';

interface Step {
  step_index?: number;
  step_type?: string;
  state?: string;
  text_delta?: string;
  tool_name?: string;
  tool_info?: { parameters?: unknown; output?: string; error?: { message?: string } };
}

interface Result {
  status?: string;
  response?: string;
  error?: string;
  usage?: { input_tokens?: number; output_tokens?: number };
}

/** The fields that we read from a line of `--output-format stream-json`. */
interface Line {
  event?: string;
  conversation_id?: string;
  init?: { model?: string };
  step_update?: Step;
  result?: Result;
}

function parseStep({ step_index, step_type, state, text_delta, tool_name = 'tool', tool_info = {} }: Step): Event[] {
  const id = String(step_index);
  if (step_type === 'agent_response' && text_delta) return [{ type: 'text', text: text_delta, messageId: id }];
  if (step_type !== 'tool') return [];
  // A quick call shows only once, when it is done. Calls with one id count as one.
  const call: Event = { type: 'call', id, name: tool_name, input: tool_info.parameters };
  if (state === 'ACTIVE') return [call];
  const error = tool_info.error?.message ?? '';
  return [call, { type: 'result', id, output: tool_info.output ?? error, denied: /denied/i.test(error) }];
}

function parseResult({ status, response, error, usage = {} }: Result): Event[] {
  const { input_tokens: inputTokens = 0, output_tokens: outputTokens = 0 } = usage;
  const fault =
    status === 'SUCCESS' ? undefined : classifyError(error || response || `The run ended with the status ${status}.`);
  return [{ type: 'end', usage: { inputTokens, outputTokens, costUsd: 0 }, reply: response, fault }];
}

function read(value: object): Event[] {
  const { event, conversation_id: session = '', init, step_update, result } = value as Line;
  if (event === 'init') return [{ type: 'start', session, model: init?.model }];
  if (event === 'step_update' && step_update) return parseStep(step_update);
  if (event === 'result' && result) return parseResult(result);
  return readUnknownLine({ ...value, type: event });
}

function adapt(): Partial<Backend> {
  let hasSpoken = false;
  return {
    read: (line) =>
      read(line).flatMap((event): Event[] => {
        hasSpoken ||= event.type === 'text';
        if (event.type !== 'end') return [event];
        // Its response may join all that the model said, so that is the reply only when no message was shown.
        const { reply, ...end } = event;
        return hasSpoken || reply === undefined || end.fault ? [end] : [{ type: 'text', text: reply }, end];
      }),
  };
}

function launch(turn: Turn): Launch {
  const args = [
    // It would give up after five minutes, whatever our own time limit is.
    ...['--input-format', 'stream-json', '--output-format', 'stream-json', '--print-timeout', '600h'],
    ...(turn.permission === 'yolo' ? ['--dangerously-skip-permissions'] : ['--mode', 'accept-edits', '--sandbox']),
    ...[turn.cwd, ...(turn.readable ?? [])].flatMap((folder) => ['--add-dir', folder]),
    ...(turn.model ? ['--model', turn.model] : []),
    ...(turn.effort ? ['--effort', turn.effort] : []),
  ];
  return { args, input: `${JSON.stringify({ event: 'user', message: { content: prefixInstructions(turn) } })}\n` };
}

/** Its plan mode is reported to stop the editing tools, but not a shell command that writes. */
function findRefusal(limits: TurnLimits): string | undefined {
  if (!isReadOnly(limits)) return undefined;
  const asker = limits.permission === 'read-only' ? 'this run is read-only' : "none of the agent's tools may write";
  return `Antigravity cannot be kept from writing, and ${asker}. Choose another back end.`;
}

export const antigravity: Backend = {
  name: 'antigravity',
  command: 'agy',
  install: 'Install the Antigravity CLI from https://antigravity.google.',
  login: 'Start `agy` once in a terminal, and log in.',
  variables: /^AGY_/,
  waitsForInput: false,
  resumes: false,
  reportsCost: false,
  cumulative: [],
  adapt,
  launch,
  read,
  observes: () => false,
  findRefusal,
  cannotEnforce: ({ tools, permission }) => [
    ...(tools ? ["Antigravity has no list of tools, so the agent has all of Antigravity's."] : []),
    ...(permission === 'safe-edit' ? ['Antigravity keeps its own MCP servers, and its sandbox is untested.'] : []),
  ],
  resolveModel: async (model) => model,
  usesDefaultEndpoint: () => true,
};
