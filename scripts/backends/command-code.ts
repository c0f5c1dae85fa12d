import { isScoped } from '../formats/tools.ts';
import { fillTemplate } from '../workspace/templates.ts';
import { type Backend, type Cause, isReadOnly, type Launch, type Save, type Turn } from './backend.ts';
import { CommandCodeReader } from './command-code-events.ts';
import { describeLostScope, listGranted, listOpenShell, type TurnLimits, translateGranted } from './grants.ts';

const TOOLS = {
  Read: ['read_file'],
  Grep: ['grep'],
  Glob: ['glob', 'read_directory'],
  Write: ['write_file'],
  Edit: ['edit_file'],
  Bash: ['shell_command', 'shell_output', 'kill_shell'],
  WebFetch: ['web_fetch'],
  WebSearch: ['web_search'],
  Skill: ['activate_skill'],
};

const EXIT_CAUSES: Record<number, Cause> = { 3: 'login', 5: 'limit', 6: 'unreachable', 7: 'overloaded', 10: 'limit' };

/** Without `--yolo`, a headless run writes nothing in any mode. */
function chooseMode(turn: Turn): string[] {
  // It also ignores `--add-dir`, so only this mode reads an agent's docs. The mod then holds the limits alone.
  if (turn.permission === 'yolo' || turn.readable?.length) return ['--yolo'];
  return isReadOnly(turn) ? ['--permission-mode', 'plan'] : ['--yolo', '--permission-mode', 'auto-accept'];
}

/** It has no flag for a list of tools or a system prompt, but a mod can set both. */
function saveMod(turn: Turn, save: Save): string {
  const { instructions, permission, cwd } = turn;
  const tools = translateGranted(turn, TOOLS);
  save('limits.json', JSON.stringify({ instructions, tools, folder: permission === 'yolo' ? undefined : cwd }));
  return save('agentspawn.mjs', fillTemplate('command-code-mod.mjs', {}));
}

function launch(turn: Turn, save: Save): Launch {
  const args = [
    ...['--output-format', 'json', '--trust', '--no-session', '--skip-onboarding', '--no-auto-update'],
    ...[...chooseMode(turn), '--mod', saveMod(turn, save)],
    ...(turn.model ? [`--model=${turn.model}`] : []),
    ...(turn.effort ? [`--effort=${turn.effort}`] : []),
    ...(turn.maxSteps ? [`--max-turns=${turn.maxSteps}`] : []),
    '--print',
  ];
  return { args, input: turn.prompt };
}

function adapt(): Partial<Backend> {
  const reader = new CommandCodeReader();
  return { read: (line) => reader.read(line) };
}

function cannotEnforce(limits: TurnLimits): string[] {
  const readsAnywhere = limits.permission !== 'yolo' && limits.readable?.length;
  return [
    ...(listGranted(limits) ?? []).filter(isScoped).map((rule) => describeLostScope('Command Code', rule)),
    ...listOpenShell('Command Code', limits),
    ...(readsAnywhere
      ? ["Command Code reads the agent's own files only with --yolo, so the agent can read any file of yours."]
      : []),
  ];
}

export const commandCode: Backend = {
  name: 'command-code',
  command: 'command-code',
  install: 'Install it with `npm install -g command-code`. It needs Node.js 22.',
  login: 'Log in with `command-code login`, or check COMMAND_CODE_API_KEY.',
  variables: /^(COMMAND_?CODE_|CMD_(LOCAL_ONLY|ZDR)$)/,
  waitsForInput: false,
  resumes: false,
  reportsCost: false,
  cumulative: [],
  adapt,
  launch,
  read: (line) => new CommandCodeReader().read(line),
  classifyExit: (code) => EXIT_CAUSES[code ?? 0],
  observes: () => false,
  cannotEnforce,
  resolveModel: async (model) => model,
  usesDefaultEndpoint: () => false,
};
