import { childProcess } from '../workspace/lazy.ts';

/** What git printed, or nothing if it failed. */
export function git(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = childProcess().spawnSync('git', args, { cwd, encoding: 'utf8', timeout: 10_000 });
  return status === 0 ? stdout.trim() : undefined;
}

/** Starts a process that outlives the hook, without a terminal to prompt on. */
export function detach(command: string, args: string[], cwd: string, env: NodeJS.ProcessEnv = {}): void {
  childProcess()
    .spawn(command, args, { cwd, env: { ...process.env, ...env }, detached: true, stdio: 'ignore' })
    .on('error', () => undefined)
    .unref();
}
