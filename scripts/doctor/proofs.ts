import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type Exit, run } from '../backends/process.ts';
import { EDIT_TOOLS } from '../formats/tools.ts';
import { AGENTS_FOLDER } from '../workspace/paths.ts';
import { parseObject, readObject } from '../workspace/records.ts';
import { clip, oneLine } from '../workspace/text.ts';
import { type Diagnosis, fail, type Installation, ok, warn } from './diagnosis.ts';

interface Handler {
  command?: string;
  args?: string[];
  onFailure?: string;
  async?: boolean;
}

type Wiring = Record<string, { matcher?: string; hooks?: Handler[] }[] | undefined>;

/** Something that a gate must stop. */
interface Attempt {
  what: string;
  event: string;
  /** What the matcher is tried on. */
  subject: string;
  payload: object;
  /** A shell command to run first, since its gate looks at what it left. */
  shell?: string;
  isStopped(exit: Exit): boolean;
}

/** Only what Claude Code takes as a refusal counts: an unknown key with exit 0 lets the call through. */
function refuses({ code, stdout }: Exit): boolean {
  const answer = parseObject(stdout) ?? {};
  const { hookEventName, permissionDecision } = Object(answer.hookSpecificOutput);
  return code === 2 || answer.decision === 'block' || (hookEventName === 'PreToolUse' && permissionDecision === 'deny');
}

function attemptsIn(workspace: string, isPlugin: boolean): Attempt[] {
  const file = join(workspace, AGENTS_FOLDER, 'unapproved', 'agent.md');
  const edits = EDIT_TOOLS.map((tool) => ({
    what: `${tool} of an unapproved agent`,
    event: 'PreToolUse',
    subject: tool,
    payload: { tool_name: tool, tool_input: { [tool === 'NotebookEdit' ? 'notebook_path' : 'file_path']: file } },
    isStopped: refuses,
  }));
  const shell = `echo 'Written by agentspawn doctor.' > ${AGENTS_FOLDER}/unapproved/agent.md`;
  const shells = ['PostToolUse', 'PostToolUseFailure'].map((event) => ({
    what: `The same write by the shell (${event})`,
    event,
    subject: 'Bash',
    payload: { tool_name: 'Bash', tool_use_id: event, tool_input: { command: shell }, duration_ms: 10_000 },
    shell,
    isStopped: (): boolean => !existsSync(file),
  }));
  const typed = ['build', 'deliver'].map((command) => {
    const subject = isPlugin ? `agentspawn:${command}` : command;
    const payload = { command_name: subject, command_args: 'unapproved' };
    return { what: `/${command} without a brief`, event: 'UserPromptExpansion', subject, payload, isStopped: refuses };
  });
  return [...edits, ...shells, ...typed];
}

function handlersFor(wiring: Wiring, { event, subject }: Pick<Attempt, 'event' | 'subject'>): Handler[] {
  return (wiring[event] ?? [])
    .filter(({ matcher }) => !matcher || matcher === '*' || new RegExp(`^(${matcher})$`).test(subject))
    .flatMap(({ hooks = [] }) => hooks.filter((handler) => handler.command && !handler.async));
}

async function prove(attempt: Attempt, wiring: Wiring, cwd: string, env: NodeJS.ProcessEnv): Promise<Diagnosis> {
  const fire = ({ command = '', args }: Handler, event: string): Promise<Exit> => {
    const input = JSON.stringify({ hook_event_name: event, session_id: 'doctor', cwd, ...attempt.payload });
    return run(args ? [command, ...args] : ['sh', '-c', command], { cwd, env, input });
  };
  if (attempt.shell) {
    // The hook before a call notes which files are already there.
    for (const handler of handlersFor(wiring, { ...attempt, event: 'PreToolUse' })) await fire(handler, 'PreToolUse');
    await run(['sh', '-c', attempt.shell], { cwd, env });
  }
  const handlers = handlersFor(wiring, attempt);
  const fix = 'Restore .claude/settings.json and .claude/hooks/ from git.';
  let said = '';
  for (const handler of handlers) {
    const exit = await fire(handler, attempt.event);
    said = clip(oneLine(exit.stderr.slice(-300) || exit.stdout), 300);
    if (!attempt.isStopped(exit)) continue;
    if (exit.code !== 0) return fail('gate', `${attempt.what} is stopped only because the hook fails: ${said} ${fix}`);
    if (handler.onFailure === 'block') return ok('gate', `${attempt.what} is stopped.`);
    return warn('gate', `${attempt.what} is stopped, but would pass if the hook timed out. Add "onFailure": "block".`);
  }
  const found =
    handlers.length > 0
      ? `the hook does not block it, and printed: ${said || 'nothing'}`
      : `no ${attempt.event} hook matches ${attempt.subject}`;
  return fail('gate', `${attempt.what} gets through: ${found}. ${fix}`);
}

/** Sends each forbidden act through the hook commands as they are configured, in a workspace made for the purpose. */
export async function proveGates({ pack, isPlugin }: Installation, scratch: string): Promise<Diagnosis[]> {
  const wiring = (readObject(join(pack, '.claude/settings.json')).hooks ?? {}) as Wiring;
  const workspace = join(scratch, 'workspace');
  mkdirSync(workspace);
  if (!isPlugin) symlinkSync(join(pack, '.claude'), join(workspace, '.claude'), 'junction');
  // The scratch HOME keeps the scan away from the user's own agents.
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    CLAUDE_PROJECT_DIR: workspace,
    ...(isPlugin ? { CLAUDE_PLUGIN_ROOT: pack } : {}),
  };
  const diagnoses: Diagnosis[] = [];
  for (const attempt of attemptsIn(workspace, isPlugin)) {
    rmSync(join(workspace, AGENTS_FOLDER), { recursive: true, force: true });
    mkdirSync(join(workspace, AGENTS_FOLDER, 'unapproved'), { recursive: true });
    diagnoses.push(await prove(attempt, wiring, workspace, env));
  }
  return diagnoses;
}
