import { isScoped } from '../formats/tools.ts';
import type { Backend, Launch, Save, Turn } from './backend.ts';
import { describeLostScope, listGranted, type TurnLimits, translateGranted } from './grants.ts';
import { GrokReader } from './grok-events.ts';
import { prefixInstructions } from './prefix.ts';

const TOOLS = {
  Read: ['read_file'],
  Grep: ['grep'],
  Glob: ['list_dir'],
  Write: ['write'],
  Edit: ['search_replace'],
  Bash: ['run_terminal_command'],
  WebFetch: ['web_fetch'],
  WebSearch: ['web_search'],
};

/** These start other agents or reach MCP servers. The last two are offered whatever `--tools` says. */
const NEVER = ['Agent', 'workflow', 'search_tool', 'use_tool'];

const SANDBOXES = { 'read-only': 'read-only', 'safe-edit': 'workspace', yolo: 'off', trial: 'workspace' };

/** Its flags know the shell by another name than its output does. */
const toFlagName = (tool: string): string => (tool === 'run_terminal_command' ? 'run_terminal_cmd' : tool);

/** It ignores a list of tools that has a name which it does not know, but these rules would still hold. */
function listDenials(tools: string[]): string[] {
  const has = (names: string[]): boolean => names.some((name) => tools.includes(name));
  // A rule against edits also binds the shell.
  if (has(TOOLS.Bash)) return [];
  return has([...TOOLS.Write, ...TOOLS.Edit]) ? ['Bash'] : ['Bash', 'Write', 'Edit'];
}

function limitTools(turn: Turn): string[] {
  const tools = translateGranted(turn, TOOLS);
  if (!tools) return ['--disallowed-tools', NEVER.join()];
  // An empty list would mean every tool, so one is named and then taken away.
  const filler = tools.length === 0 ? TOOLS.Read : [];
  return [
    ...['--tools', [...tools, ...filler].map(toFlagName).join()],
    ...['--disallowed-tools', [...NEVER, ...filler].join()],
    ...listDenials(tools).flatMap((rule) => ['--deny', rule]),
  ];
}

/** Even with `--verbatim`, and with no tool that reads, it would pull in the file at an `@path`. */
function asText(prompt: string): string {
  const text = prompt.replaceAll('@', '@\\');
  return text === prompt ? text : `${text}\n\n(The backslash after each at sign above is only an escape.)`;
}

function launch(turn: Turn, save: Save): Launch {
  const args = [
    // It reads no prompt from stdin.
    ...['--prompt-file', save('prompt.txt', asText(prefixInstructions(turn))), '--verbatim', `--cwd=${turn.cwd}`],
    ...['--output-format', 'streaming-messages-json', '--no-auto-update', '--no-subagents'],
    // Nobody is there to approve a call, so the sandbox and the list of tools are the limits.
    ...['--permission-mode', 'bypassPermissions', '--sandbox', SANDBOXES[turn.permission], ...limitTools(turn)],
    ...(turn.model ? [`--model=${turn.model}`] : []),
    ...(turn.effort ? [`--reasoning-effort=${turn.effort}`] : []),
    ...(turn.maxSteps ? [`--max-turns=${turn.maxSteps}`] : []),
  ];
  // The summary is one more paid request, for a screen that nobody sees.
  return { args, env: { GROK_TURN_SUMMARY: '0' }, input: '' };
}

function adapt(turn: Turn): Partial<Backend> {
  const reader = new GrokReader(translateGranted(turn, TOOLS));
  return { read: (line) => reader.read(line) };
}

function findRefusal(limits: TurnLimits): string | undefined {
  const granted = listGranted(limits);
  if (granted?.includes('Edit') && !granted.includes('Read'))
    return "Grok has no Edit without Read. Add Read to the agent's tools, or choose another back end.";
}

export const grok: Backend = {
  name: 'grok',
  command: 'grok',
  install: 'Install it with `npm install -g @xai-official/grok`.',
  login: 'Log in with `grok login`, or check XAI_API_KEY.',
  variables: /^(GROK_|XAI_API_KEY$)/,
  waitsForInput: false,
  resumes: false,
  // It leaves the cost out for some logins.
  reportsCost: false,
  cumulative: [],
  adapt,
  launch,
  read: (line) => new GrokReader().read(line),
  observes: () => false,
  findRefusal,
  cannotEnforce: (limits) =>
    (listGranted(limits) ?? []).filter(isScoped).map((rule) => describeLostScope('Grok', rule)),
  resolveModel: async (model) => model,
  usesDefaultEndpoint: () => false,
};
