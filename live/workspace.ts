// Approves, validates and delivers a copy of an agent, away from the user's own files and login.
import { cpSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Exit, start } from '../scripts/backends/process.ts';
import { EXIT, Failure } from '../scripts/workspace/failure.ts';
import { isInside } from '../scripts/workspace/paths.ts';

const PROGRAM = fileURLToPath(new URL('../bin/agentspawn', import.meta.url));
/** The baseline would read Claude Code's whole system prompt. A second trial starts up while the first is answered. */
const VALIDATE_FLAGS = ['--no-baseline', '--concurrency', '2'];

export type Variables = Record<string, string>;

/** What points Claude Code at the server. The model's name keeps its trials apart from another model's. */
export function buildVariables(url: string, file: string): Variables {
  return {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'dummy',
    ANTHROPIC_MODEL: basename(file).replace(/\.gguf$/i, ''),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  };
}

export function buildEnvironment(root: string, variables: Variables, { PATH }: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { PATH, HOME: join(root, 'home'), TMPDIR: join(root, 'tmp'), LANG: 'C.UTF-8', ...variables };
}

/** A brief with `target: project` can name any folder. */
export function findFilesOutside(root: string, steps: { file: string }[]): string[] {
  return steps.map(({ file }) => file).filter((file) => !isInside(root, file));
}

function createWorkspace(root: string, agent: string): string {
  const workspace = join(root, 'workspace');
  for (const dir of ['home', 'tmp']) mkdirSync(join(root, dir));
  cpSync(agent, join(workspace, 'generated-agents', basename(agent)), {
    recursive: true,
    filter: (path) => path !== join(agent, '.agentspawn'),
  });
  return workspace;
}

/** Returns the exit code of the first command that fails, or else 0. */
export async function validateAndDeliver(
  root: string,
  agent: string,
  variables: Variables,
  signal: AbortSignal,
): Promise<number> {
  const name = basename(agent);
  const options = { cwd: createWorkspace(root, agent), env: buildEnvironment(root, variables, process.env) };

  async function call(args: string[], onLine?: (line: string) => void): Promise<Exit> {
    signal.throwIfAborted();
    const running = start([process.execPath, PROGRAM, ...args], { ...options, onLine });
    signal.addEventListener('abort', () => running.stop());
    running.closeInput();
    const exit = await running.exit;
    signal.throwIfAborted();
    return exit;
  }

  async function show(...args: string[]): Promise<number> {
    console.log(`\n$ agentspawn ${args.join(' ')}`);
    return (await call(args, (line) => console.log(line))).code ?? EXIT.unfinished;
  }

  const failed = (await show('approve', name)) || (await show('validate', name, ...VALIDATE_FLAGS));
  if (failed) return failed;
  const { steps, error } = JSON.parse((await call(['deliver', name, '--dry-run', '--json'])).stdout);
  if (error) throw new Failure('no', error);
  const [outside] = findFilesOutside(root, steps);
  if (outside) throw new Failure('no', `Not delivered, since ${outside} is outside the scratch folder.`);
  return show('deliver', name);
}
