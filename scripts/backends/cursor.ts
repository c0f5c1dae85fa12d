// Written from Cursor's documentation. It has never been run against the real CLI.
import { type Backend, type Event, isReadOnly, type Launch, NO_USAGE, type Turn } from './backend.ts';
import { selectSharedKey } from './environment.ts';
import { prefixInstructions } from './prefix.ts';
import { readUnknownLine } from './unknown-events.ts';

interface Line {
  type?: string;
  subtype?: string;
  session_id?: string;
  model?: string;
  message?: { content?: { text?: string }[] };
  call_id: string;
  tool_call?: Record<string, { args?: unknown; result?: unknown }>;
  is_error?: boolean;
  result?: string;
}

function read(value: object): Event[] {
  const { type, subtype, session_id, model, message, call_id: id, tool_call, is_error, result } = value as Line;
  if (subtype === 'init' && session_id) return [{ type: 'start', session: session_id, model }];
  if (type === 'assistant')
    return (message?.content ?? []).flatMap((block): Event[] =>
      block.text === undefined ? readUnknownLine(block) : [{ type: 'text', text: block.text }],
    );
  if (type === 'result') {
    const fault = is_error ? ({ cause: 'failed', message: result ?? 'The run failed.' } as const) : undefined;
    const end: Event = { type: 'end', usage: NO_USAGE, reply: result, fault };
    return result === '' && !fault ? [{ type: 'text', text: '' }, end] : [end];
  }
  if (!tool_call) return readUnknownLine(value);
  return Object.entries(tool_call)
    .filter(([, call]) => typeof call === 'object' && call !== null)
    .map(([name, call]) =>
      subtype === 'started'
        ? { type: 'call', id, name, input: call.args }
        : { type: 'result', id, output: JSON.stringify(call.result ?? '') },
    );
}

const SANDBOX = ['--sandbox', 'enabled'];

function chooseMode(turn: Turn): string[] {
  if (isReadOnly(turn)) return ['--mode', 'ask', ...SANDBOX];
  const { permission, tools } = turn;
  const mayRunAnything = tools ? tools.includes('Bash') && permission !== 'safe-edit' : permission === 'yolo';
  if (mayRunAnything) return ['--force'];
  return permission === 'safe-edit' ? SANDBOX : [];
}

function launch(turn: Turn): Launch {
  const { instructions, prompt, model, resume, settings, env } = turn;
  const args = [
    ...['-p', '--output-format', 'stream-json', '--trust', ...chooseMode(turn)],
    ...(model ? ['--model', model] : []),
    ...(resume ? ['--resume', resume.session] : []),
  ];
  return {
    args,
    env: {
      CURSOR_API_KEY: env.CURSOR_API_KEY || selectSharedKey('cursor', env),
      CURSOR_CONFIG_DIR: settings ?? env.CURSOR_CONFIG_DIR,
    },
    input: instructions && !resume ? prefixInstructions(turn) : prompt,
  };
}

export const cursor: Backend = {
  name: 'cursor',
  command: 'cursor-agent',
  install: 'Install it from https://cursor.com/cli.',
  login: 'Log in with `cursor-agent login`, or check CURSOR_API_KEY.',
  variables: /^(CURSOR_(API_KEY|CONFIG_DIR)|CLI_API_KEY)$/,
  waitsForInput: false,
  resumes: false,
  reportsCost: false,
  cumulative: [],
  launch,
  read,
  // A check must not pass on a guess at the names of its tools.
  observes: () => false,
  cannotEnforce: ({ tools, permission }) => [
    ...(tools ? ['Cursor has no list of tools: they only choose its mode.'] : []),
    ...(permission === 'read-only' ? ['Cursor keeps its own MCP servers, and its read-only mode is untested.'] : []),
    ...(permission === 'trial' ? ["Cursor also loads the user's own rules and MCP servers."] : []),
  ],
  resolveModel: async (model) => model,
  usesDefaultEndpoint: () => true,
};
